// Terraform's regular expressions are RE2's, which differ from JavaScript's and never take exponential time.
import { createRequire } from 'node:module';
import type * as Re2 from 're2js';
import type { Budget } from '../budget.js';
import { asText, listOf } from '../convert.js';
import { invalid, undecided } from '../interruptions.js';
import { Mapping, Sequence, typeOf, type Evaluated } from '../value.js';
import { STRING, type Functions } from './define.js';

const MAX_PATTERN_LENGTH = 2_000;

interface Match {
  readonly start: number;
  readonly end: number;
  /** The whole match, then each group. A group that did not match is `null`. */
  readonly groups: readonly (string | null)[];
}

function compile(source: string, budget: Budget): Re2.RE2JS {
  // Evaluation is synchronous, and few configurations need this package.
  const { RE2JS, RE2JSException } = createRequire(import.meta.url)('re2js') as typeof Re2;
  if (source.length > MAX_PATTERN_LENGTH) undecided();
  try {
    const pattern = RE2JS.compile(source);
    budget.spend(100 * pattern.programSize());
    return pattern;
  } catch (error) {
    if (error instanceof RE2JSException) undecided();
    throw error;
  }
}

function* matchesOf(pattern: Re2.RE2JS, text: string, budget: Budget): Generator<Match> {
  const matcher = pattern.matcher(text);
  const search = (from: number): boolean => {
    budget.spend(10 + (pattern.programSize() * (text.length - from)) / 20);
    return from <= text.length && matcher.find(from);
  };
  for (let from = 0, previousEnd = -1; search(from);) {
    const [start, end] = [matcher.start(), matcher.end()];
    const groups = Array.from({ length: pattern.groupCount() + 1 }, (_, index) => matcher.group(index));
    // Go passes over an empty match right after another match.
    if (end > previousEnd) yield { start, end, groups };
    previousEnd = end;
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

/** A match as regex() gives it: its text, or its groups by number or by name. */
function captures(pattern: Re2.RE2JS, { groups: [whole = null, ...groups] }: Match): Evaluated {
  const names = Object.entries(pattern.namedGroups());
  if (groups.length === 0) return whole;
  if (names.length === 0) return new Sequence(groups, { kind: 'tuple', elements: groups.map(() => STRING) });
  if (names.length < groups.length) invalid();
  return new Mapping(new Map(names.map(([name, index]) => [name, groups[index - 1] ?? null])));
}

function replaceMatches(text: string, source: string, replacement: string, budget: Budget): string {
  const pattern = compile(source, budget);
  const indexes = new Map(Object.entries(pattern.namedGroups()));
  let result = '';
  let position = 0;
  for (const { start, end, groups } of matchesOf(pattern, text, budget)) {
    budget.allow(result.length + replacement.length * (1 + end - start));
    const filled = replacement.replace(/\$(?:\$|\w+|\{\w+\})/g, (reference) => {
      const name = reference.replace(/[${}]/g, '');
      if (!name) return '$';
      return groups[/^(0|[1-9]\d*)$/.test(name) ? Number(name) : (indexes.get(name) ?? -1)] ?? '';
    });
    result += text.slice(position, start) + filled;
    position = end;
  }
  return result + text.slice(position);
}

export const PATTERN_FUNCTIONS: Functions = {
  regex(source, text) {
    const pattern = compile(asText(source), this.budget);
    const [first] = matchesOf(pattern, asText(text), this.budget);
    return first ? captures(pattern, first) : invalid();
  },
  regexall(source, text) {
    const pattern = compile(asText(source), this.budget);
    const matches = [...matchesOf(pattern, asText(text), this.budget)];
    const blank = { start: 0, end: 0, groups: Array<string>(pattern.groupCount() + 1).fill('') };
    return listOf(
      matches.map((match) => captures(pattern, match)),
      typeOf(captures(pattern, blank)),
    );
  },
  replace(value, search, by) {
    const [text, wanted, replacement] = [asText(value), asText(search), asText(by)];
    if (/^\/.*\/$/s.test(wanted)) return replaceMatches(text, wanted.slice(1, -1), replacement, this.budget);
    const parts = wanted ? text.split(wanted) : ['', ...Array.from(text), ''];
    this.budget.allow(parts.length * replacement.length);
    return parts.join(replacement);
  },
};
