// Strings that a program builds, such as `0 ${hour} * * *`, and which of their parts to edit to get a new string.
import type { Position } from '../../model/block.js';
import { groupBy } from '../../model/collections.js';
import type { Value } from '../../model/values.js';
import { fromTheEnd } from '../editor.js';
import { splitAlike } from '../split.js';
import { computed, homeKey, literal, type Fragment, type Literal, type Traced } from './traced.js';

/** Longer than any name or expression. A text that doubles in a loop stops here. */
const MAX_LENGTH = 1000;

export interface NewValue {
  readonly source: Literal;
  readonly value: Value;
}

/** `undefined` unless the value is a scalar. */
export function fragmentsOf(source: Traced): readonly Fragment[] | undefined {
  if (source.type !== 'literal') return undefined;
  return (source.home ? undefined : source.fragments) ?? [{ text: String(source.value), source, start: 0 }];
}

export function joined(at: Position, operands: readonly (readonly Fragment[] | undefined)[]): Traced {
  if (!operands.every((operand) => operand !== undefined)) return computed(at);
  const fragments = operands.flat().filter(({ text }) => text !== '');
  const text = fragments.map((fragment) => fragment.text).join('');
  return text.length > MAX_LENGTH ? computed(at) : { ...literal(at, text), fragments };
}

/** `undefined` where two uses of the value need different texts, or a number would stop being a number. */
function rewritten(
  uses: readonly [Fragment & { to: string }, ...(Fragment & { to: string })[]],
): NewValue | undefined {
  const [{ source }] = uses;
  const byStart = [...groupBy(uses, ({ start }) => start).values()];
  if (byStart.some(([first, ...others]) => others.some(({ to }) => to !== first.to))) return undefined;
  const { text } = fromTheEnd(
    String(source.value),
    byStart.map(([{ start, text: old, to }]) => ({ start, end: start + old.length, text: to })),
  );
  if (typeof source.value !== 'number') return text === '' ? undefined : { source, value: text };
  return /^(0|[1-9]\d*)$/.test(text) ? { source, value: Number(text) } : undefined;
}

/** The new value of each part of `found`, for `found` to become `to`. `undefined` unless there is exactly one solution. */
export function valuesFor(found: Literal, to: Value): NewValue[] | undefined {
  const whole = [{ source: found, value: to }];
  const { fragments, home, override } = found;
  if (!fragments || home) return whole;
  const texts =
    typeof to === 'string'
      ? splitAlike(
          fragments.map(({ text }) => text),
          to,
        )
      : undefined;
  if (!texts) return override && whole;
  const uses = fragments.map((fragment, index) => ({ ...fragment, to: texts[index] ?? '' }));
  const bySource = groupBy(uses, ({ source }) => (source.home ? homeKey(source.home) : source));
  const values = Array.from(bySource.values(), rewritten);
  return values.every((value) => value !== undefined) ? values : undefined;
}

/** The written values that `found` is made of. */
export function sourcesOf(found: Literal): Literal[] {
  return [found, ...(fragmentsOf(found) ?? []).flatMap(({ source }) => (source === found ? [] : source))];
}
