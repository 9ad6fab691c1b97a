import type { ActionKind } from '../model/resource.js';
import { Rejection } from './cron-field.js';
import { parseGroupCron } from './group-dialect.js';
import { memo } from './memo.js';
import { findMixUp } from './mix-up.js';
import { parseTargetSchedule } from './target-dialect.js';
import type { Expression } from './types.js';

/** The longest expression that each service's API takes. */
const MAX_LENGTH = { 'group-schedule': 255, 'target-action': 1600 };

const parsed = { 'group-schedule': memo<Expression>(2000), 'target-action': memo<Expression>(2000) };

/** Reads an expression in the dialect of its service. A `reason` may quote the untrusted text. */
export function parseExpression(kind: ActionKind, text: string): Expression {
  if (text.length > MAX_LENGTH[kind]) {
    return { type: 'invalid', reason: `AWS takes at most ${MAX_LENGTH[kind]} characters.` };
  }
  return parsed[kind](text, () => {
    const expression = parse(kind, text.trim());
    if (expression.type !== 'invalid') return expression;

    const mixUp = findMixUp(kind, text.trim());
    if (!mixUp) return expression;
    const { diagnosis, spelling } = mixUp;
    const advice = spelling !== null && parse(kind, spelling).type === 'cron' ? ` Write "${spelling}".` : '';
    return { type: 'invalid', reason: `${expression.reason} ${diagnosis}${advice}` };
  });
}

function parse(kind: ActionKind, text: string): Expression {
  try {
    return kind === 'group-schedule' ? parseGroupCron(text) : parseTargetSchedule(text);
  } catch (error) {
    if (error instanceof Rejection) return { type: error.type, reason: error.message };
    throw error;
  }
}
