// Finds a value in a stack's configuration without the program's help: by the value itself, its key, and what stands around it.
import { formatPosition } from '../../model/block.js';
import { cached, unique } from '../../model/collections.js';
import { declaredValue, type Declared } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import { listOf } from '../../model/text.js';
import { SIZE_FIELDS, type Field, type FieldValues, type Value } from '../../model/values.js';
import { attributeOf, isUnset, toValue } from '../../state/attributes.js';
import type { StackConfig } from './config.js';
import { untraced, type Literal, type Traced } from './traced.js';
import { partsOfUrn } from './urn.js';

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

interface Setting {
  readonly literal: Literal;
  /** The words of each key on the way, the outermost first. */
  readonly keys: readonly (readonly string[])[];
  /** The scalars of the objects around it. */
  readonly siblings: readonly unknown[];
}

/** `openMinSize` and `open-min-size` give `open`, `min` and `size`. */
function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}

function settingsIn(value: Traced, keys: Setting['keys'], siblings: Setting['siblings']): Setting[] {
  if (value.type !== 'collection')
    return value.type === 'literal' ? [{ literal: value, keys, siblings }] : [];
  const own = [...value.members.values()].flatMap((member) =>
    member.type === 'literal' ? member.value : [],
  );
  return [...value.members].flatMap(([key, member]) =>
    settingsIn(member, value.isList ? keys : [...keys, wordsOf(key)], [...siblings, ...own]),
  );
}

/** The value that was last deployed, then the one that a migration has put in the state since. */
function knownValues(subject: Subject, field: Field): Value[] {
  const stored: FieldValues = subject.stored ?? {};
  return [declaredValue(subject.declared as Declared<FieldValues>, field) ?? null, stored[field] ?? null];
}

/** 2 for a key such as `minSize`, 1 for `size`, 0 for a key that says nothing, and -1 for `maxSize`. */
function keyFit({ keys }: Setting, field: Field): number {
  const isSize = SIZE_FIELDS.some((size) => size === field);
  const words = isSize ? keys.flat() : (keys.at(-1) ?? []);
  const names = (one: Field): boolean => words.some((word) => KEY_WORDS[one]?.includes(word));
  if (names(field)) return 2;
  if (!isSize) return 0;
  return SIZE_FIELDS.some(names) ? -1 : Number(words.some((word) => ANY_SIZE.includes(word)));
}

/** How much of a resource's name is in a setting's keys, and whether its name or its expression stands beside the setting. */
function closeness({ keys, siblings }: Setting, subject: Subject): number {
  const names = [partsOfUrn(subject.address).name, ...Object.values(subject.identity ?? {})];
  const inKeys = unique(names.flatMap(wordsOf)).filter((word) => keys.flat().includes(word));
  const beside = [names, knownValues(subject, 'schedule')].map((values) =>
    values.filter((value) => value !== null && siblings.includes(value)),
  );
  return inKeys.length + 2 * (unique(beside[0] ?? []).length + Math.min(beside[1]?.length ?? 0, 1));
}

/** Gives the setting that a field most likely comes from, or `undefined` if none has its value. `subjects` are the stack's. */
export function matcher(
  config: StackConfig,
  subjects: readonly Subject[],
): (subject: Subject, field: Field) => Traced | undefined {
  const settings = config
    .keys()
    .filter((key) => !PROVIDER_KEY.test(key))
    .flatMap((key) => settingsIn(config.get(key), [wordsOf(key.slice(key.indexOf(':')))], []));
  const closest = new Map<Setting, number>();
  const closestTo = (setting: Setting): number =>
    cached(closest, setting, () => Math.max(...subjects.map((other) => closeness(setting, other))));

  return (subject, field) => {
    const type = attributeOf(subject.kind, field)?.type ?? 'text';
    const values = knownValues(subject, field);
    const ranked = settings.flatMap((setting) => {
      const { value } = setting.literal;
      const age = isUnset(value) ? -1 : values.indexOf(toValue(type, value) ?? NaN);
      if (age === -1) return [];
      const [fit, near] = [keyFit(setting, field), closeness(setting, subject)];
      // A zone or a size says little by itself, and another resource's setting is not this one's.
      const isLikely = fit > 0 || (fit === 0 && (near > 0 || field === 'schedule'));
      const isOthers = field !== 'schedule' && near < closestTo(setting) && near === 0;
      const rank =
        Number(fit > 0) * 1e6 + Number(near === closestTo(setting)) * 1e4 + near * 10 + fit * 2 - age;
      return isLikely && !isOthers ? { literal: setting.literal, rank } : [];
    });
    const best = Math.max(...ranked.map(({ rank }) => rank));
    const candidates = unique(ranked.filter(({ rank }) => rank === best).map(({ literal }) => literal));
    const [first, second] = candidates;
    if (!first || !second) return first;
    const places = listOf(unique(candidates.map(({ at }) => formatPosition(at))));
    const reason = `could come from any of ${candidates.length} values, at ${places}. Make the change by hand.`;
    return { ...untraced(subject.programPosition ?? first.at, reason), candidates };
  };
}
