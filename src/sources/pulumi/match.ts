// Guesses which configuration value sets a field where the program cannot be traced: by the value, its key and its neighbours.
import { formatPosition } from '../../model/block.js';
import { cached, unique } from '../../model/collections.js';
import { declaredValue, type Declared } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import { listOf } from '../../model/text.js';
import { SIZE_FIELDS, type Field, type FieldValues, type Value } from '../../model/values.js';
import { attributeOf, isUnset, toValue } from '../../state/attributes.js';
import type { StackConfig } from './config.js';
import { untraced, type Literal, type Traced } from './traced.js';
import { parseUrn } from '../../model/urn.js';

const KEY_WORDS: Partial<Record<Field, readonly string[]>> = {
  schedule: ['cron', 'recurrence', 'schedule', 'expression'],
  timeZone: ['zone', 'timezone', 'tz'],
  startTime: ['start', 'from'],
  endTime: ['end', 'until'],
  minSize: ['min', 'minimum'],
  maxSize: ['max', 'maximum'],
  desiredCapacity: ['desired'],
};
const ANY_SIZE = ['size', 'capacity', 'count', 'instances', 'replicas', 'tasks'];
const PROVIDER_KEY = /^(aws|aws-native|pulumi):/;

interface MatchContext {
  readonly literal: Literal;
  /** `words` come from every key on the setting's path, and `key` from the last key only. */
  readonly words: readonly string[];
  readonly key: readonly string[];
  /** The scalar values of the objects that enclose the setting. */
  readonly siblings: readonly unknown[];
}

/** `openMinSize` and `open-min-size` give `open`, `min` and `size`. */
function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}

function settingsIn(value: Traced, around: Omit<MatchContext, 'literal'>): MatchContext[] {
  if (value.type !== 'collection') return value.type === 'literal' ? [{ ...around, literal: value }] : [];
  const own = [...value.members.values()].flatMap((member) =>
    member.type === 'literal' ? member.value : [],
  );
  const siblings = [...around.siblings, ...own];
  return [...value.members].flatMap(([name, member]) => {
    const key = value.isList ? around.key : wordsOf(name);
    return settingsIn(member, { words: [...around.words, ...key], key, siblings });
  });
}

/** The value that was last deployed, then the one that a migration has put in the state since. */
function knownValues(subject: Subject, field: Field): Value[] {
  const stored: FieldValues = subject.stored ?? {};
  return [declaredValue(subject.declared as Declared<FieldValues>, field) ?? null, stored[field] ?? null];
}

/** How well a key fits a field. For the minimum size: 2 for `minSize`, 1 for `size`, 0 for `foo`, and -1 for `maxSize`. */
function keyFit(setting: MatchContext, field: Field): number {
  const isSize = SIZE_FIELDS.some((size) => size === field);
  const words = isSize ? setting.words : setting.key;
  const names = (one: Field): boolean => words.some((word) => KEY_WORDS[one]?.includes(word));
  if (names(field)) return 2;
  if (!isSize) return 0;
  return SIZE_FIELDS.some(names) ? -1 : Number(words.some((word) => ANY_SIZE.includes(word)));
}

interface Traits {
  readonly names: readonly unknown[];
  readonly words: readonly string[];
  readonly expressions: readonly Value[];
}

function traitsOf(subject: Subject): Traits {
  const names = unique([parseUrn(subject.address).name, ...Object.values(subject.identity ?? {})]);
  const expressions = knownValues(subject, 'schedule').filter((value) => value !== null);
  return { names, words: unique(names.flatMap(wordsOf)), expressions };
}

/** Scores the words of a resource's name in a setting's keys, and the resource's names or expression beside the setting. */
function closeness({ words, siblings }: MatchContext, resource: Traits): number {
  const isBeside = (value: unknown): boolean => siblings.includes(value);
  const beside = resource.names.filter(isBeside).length + Number(resource.expressions.some(isBeside));
  return resource.words.filter((word) => words.includes(word)).length + 2 * beside;
}

/**
 * Gives the setting that a field most likely comes from, or `undefined` if no setting has its value. `subjects` are of one stack.
 */
export function matcher(
  config: StackConfig,
  subjects: readonly Subject[],
): (subject: Subject, field: Field) => Traced | undefined {
  const settings = config
    .keys()
    .filter((key) => !PROVIDER_KEY.test(key))
    .flatMap((name) => {
      const key = wordsOf(name.slice(name.indexOf(':')));
      return settingsIn(config.get(name), { words: key, key, siblings: [] });
    });
  const resources = subjects.map(traitsOf);
  const closest = new Map<MatchContext, number>();
  const closestTo = (setting: MatchContext): number =>
    cached(closest, setting, () => Math.max(...resources.map((other) => closeness(setting, other))));

  return (subject, field) => {
    const type = attributeOf(subject.kind, field)?.type ?? 'text';
    const [values, resource] = [knownValues(subject, field), traitsOf(subject)];
    const ranked = settings.flatMap((setting) => {
      const { value } = setting.literal;
      const age = isUnset(value) ? -1 : values.indexOf(toValue(type, value) ?? NaN);
      if (age === -1) return [];
      const [fit, near] = [keyFit(setting, field), closeness(setting, resource)];
      // Many settings have the same zone or size, so the key or a neighbour must match too. For an
      // expression, the value is enough.
      const isOwn = near > 0 ? fit >= 0 : fit > 0 && closestTo(setting) === 0;
      const evidence = [fit > 0, near === closestTo(setting), near, fit, age === 0];
      const rank = evidence.reduce<number>((sum, clue) => sum * 100 + Number(clue), 0);
      return isOwn || field === 'schedule' ? { literal: setting.literal, rank } : [];
    });
    const best = Math.max(...ranked.map(({ rank }) => rank));
    const candidates = unique(ranked.filter(({ rank }) => rank === best).map(({ literal }) => literal));
    const [first, second] = candidates;
    if (!first || !second) return first && { ...first, isGuess: true };
    const places = listOf(unique(candidates.map(({ at }) => formatPosition(at))));
    const reason = `could come from any of ${candidates.length} values, at ${places}. Make the change by hand.`;
    return { ...untraced(subject.programPosition ?? first.at, reason), candidates };
  };
}
