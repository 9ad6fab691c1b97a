// The paths that an expression may give, as far as its text shows, and whether such a path may lead to a file.
import { posix, sep } from 'node:path';
import type { Expression, ExpressionOf, Loop } from '../../hcl/tree.js';
import { unique } from '../../model/collections.js';
import { realPath } from '../../stores/discover/found.js';

/** In a pattern, computed text that may span folders, as in `../config/GAP.yaml`. */
export const GAP = '\0';
/** Computed text within one name, as the `*` of a glob is. */
export const NAME_GAP = '\u0001';

export const [ANY_MEMBER, ANY_KEY] = [Symbol('any member'), Symbol('any key')];

/** The keys that lead from a collection to a string inside it. */
export type KeyPath = readonly (string | symbol)[];

export interface PatternScope {
  /** The patterns of a reference. For `var.files[0]`, the name is `var` and the steps are `files` and `0`. */
  readonly named: (name: string, steps: KeyPath) => string[];
  readonly textOf?: (expression: Expression) => string | undefined;
}

export const NO_NAMES: PatternScope = { named: () => [GAP] };

const [MAX_PATTERNS, MAX_LENGTH] = [256, 4096];
/** The functions whose result holds only what their operands hold. */
const PASSES_ON =
  /^(to(set|list|map|string)|try|coalesce|merge|concat|compact|distinct|sort|setunion|abspath|pathexpand)$/;

/** Every concatenation of one text from each part: `[a, b]` and `[c]` give `ac` and `bc`. */
export function joined(parts: readonly (readonly string[])[]): string[] {
  return parts.reduce<string[]>(
    (starts, ends) => {
      const texts = unique(starts.flatMap((start) => ends.map((end) => start + end)));
      return texts.length > MAX_PATTERNS || texts.some(({ length }) => length > MAX_LENGTH) ? [GAP] : texts;
    },
    [''],
  );
}

export function inLoop(scope: PatternScope, { keyName, valueName, collection }: Loop): PatternScope {
  return {
    ...scope,
    named(name, steps) {
      if (name === valueName) return patternsOf(collection, scope, [ANY_MEMBER, ...steps]);
      return name === keyName ? [GAP] : scope.named(name, steps);
    },
  };
}

export function patternsOf(expression: Expression, scope: PatternScope, steps: KeyPath = []): string[] {
  const [step, ...rest] = steps;
  const text = step === undefined ? scope.textOf?.(expression) : undefined;
  if (text !== undefined) return [text];
  const within = (parts: readonly Expression[], next = steps): string[] =>
    unique(parts.flatMap((part) => patternsOf(part, scope, next)));
  switch (expression.type) {
    case 'literal':
      return expression.value === null ? [] : [String(expression.value)];
    case 'name':
      return scope.named(expression.name, steps);
    case 'attribute':
      return within([expression.of], [expression.name, ...steps]);
    case 'index': {
      const { of, key } = expression;
      return within([of], [key.type === 'literal' ? String(key.value) : ANY_MEMBER, ...steps]);
    }
    case 'template':
      return joined(expression.parts.map((part) => within([part])));
    case 'conditional':
      return within([expression.yes, expression.no]);
    case 'tuple':
      return within(expression.items, rest);
    case 'object':
      return expression.entries.flatMap(([key, member]) => {
        if (step === ANY_KEY) return within([key], []);
        const isOther = typeof step === 'string' && key.type === 'literal' && String(key.value) !== step;
        return isOther ? [] : within([member], rest);
      });
    case 'for': {
      const { key, value } = expression;
      return patternsOf(step === ANY_KEY ? (key ?? value) : value, inLoop(scope, expression), rest);
    }
    case 'call':
      if (expression.expandsLast) return [GAP];
      return PASSES_ON.test(expression.name)
        ? within(expression.operands)
        : resultsOf(expression, (operand) => (operand ? within([operand], []) : [GAP]));
    default:
      return [GAP];
  }
}

function resultsOf(
  { name, operands }: ExpressionOf<'call'>,
  patterns: (operand: Expression | undefined) => string[],
): string[] {
  const [first, second] = operands;
  switch (name) {
    case 'format':
      return patterns(first).flatMap((form) => {
        const isPlain = !/%[^sdv]/.test(form);
        const texts = form.split(/%[^a-z]*[a-z]/);
        const filling = (index: number): string[] => (isPlain ? patterns(operands[index]) : [GAP]);
        return joined(texts.flatMap((text, index) => (index === 0 ? [[text]] : [filling(index), [text]])));
      });
    case 'join':
      return second?.type === 'tuple'
        ? joined(second.items.flatMap((item) => [patterns(first), patterns(item)]).slice(1))
        : [GAP];
    case 'dirname':
      return joined([patterns(first), ['/..']]);
    case 'find_in_parent_folders':
      return operands.flatMap((operand) => joined([[GAP], patterns(operand)]));
    case 'fileset':
      return patterns(second).map((glob) =>
        glob.replace(/\*\*|\{.*\}/g, GAP).replace(/[*?]|\[.*?\]/g, NAME_GAP),
      );
    default:
      return [GAP];
  }
}

const slashed = (path: string): string => path.split(sep).join('/');
const WILDCARDS: Readonly<Record<string, string>> = {
  [`/${GAP}/`]: '/(.*/)?',
  [GAP]: '.*',
  [NAME_GAP]: '[^/]*',
};

/**
 * Whether a pattern, taken from the folder `base`, may be the real path `target`. A gap at the start may be any folder.
 * A later gap is taken to stay under the folder that is written before that gap.
 */
export function mayLeadTo(pattern: string, base: string, target: string): boolean {
  const firstGap = pattern.replaceAll(NAME_GAP, GAP).indexOf(GAP);
  if (firstGap < 0) return realPath(base, pattern) === target;
  const cut = pattern.lastIndexOf('/', firstGap) + 1;
  const [below = '', ...afterClimbs] = pattern.slice(cut).split(/\/\.\.(?=\/|$)/);
  const whole =
    pattern.startsWith(GAP) || afterClimbs.length > 0
      ? GAP + (afterClimbs.at(-1) ?? below)
      : `${slashed(realPath(base, pattern.slice(0, cut)))}/${below}`;
  const source = posix
    .normalize(whole.replace(/\0+/g, GAP))
    .replace(/\/$/, '')
    .replace(/\/\0\/|\W/g, (sign) => WILDCARDS[sign] ?? `\\${sign}`);
  return new RegExp(`^${source}$`).test(slashed(target));
}
