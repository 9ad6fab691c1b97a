import { Rejection } from '../kinds/cron-field.js';
import { actionSpec } from '../kinds/index.js';
import type { Dialect } from '../kinds/kind.js';
import type { Expression } from '../model/expression.js';
import type { ActionKind } from '../model/resource.js';
import { memo } from './memo.js';

const parsed = memo<Expression>(4000);

/** Reads an expression in the dialect of its service. A `reason` may quote the untrusted text. */
export function parseExpression(kind: ActionKind, text: string): Expression {
  const { dialect } = actionSpec(kind);
  if (text.length > dialect.maxLength)
    return { type: 'invalid', reason: `AWS takes at most ${dialect.maxLength} characters.` };
  return parsed(`${kind} ${text}`, () => {
    const expression = parse(dialect, text.trim());
    const mixUp = expression.type === 'invalid' && dialect.findMixUp(text.trim());
    if (!mixUp) return expression;
    const { diagnosis, spelling } = mixUp;
    const advice =
      spelling !== null && parse(dialect, spelling).type === 'cron' ? ` Write "${spelling}".` : '';
    return { type: 'invalid', reason: `${expression.reason} ${diagnosis}${advice}` };
  });
}

function parse(dialect: Dialect, text: string): Expression {
  try {
    return dialect.parse(text);
  } catch (error) {
    if (error instanceof Rejection) return { type: error.type, reason: error.message };
    throw error;
  }
}
