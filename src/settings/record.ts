// The record of a migration, `NAME.lock.json`. It is committed, and so can come back from a merge damaged.
import { iterator, parse, type MemberNode, type ObjectNode, type ValueNode } from '@humanwhocodes/momoa';
import { z } from 'zod';
import { ACTION_KINDS } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import { formatDocument, INSTANT_FORM, parseDocument } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import type { RecordedAction } from '../model/record.js';

const [FORMAT, VERSION] = ['schedfix-record', 1];

const REMEDY =
  'Mend it, or restore it from version control. After a merge, keep each action of both sides, whole. Without its record, a shift or a scale would be made again.';

const part = z.string().nullable();
const instant = z.iso.datetime({ precision: 0, error: INSTANT_FORM }).nullable();
const size = z.int().min(0).nullable();
const values = z
  .strictObject({
    ...{ schedule: part, timeZone: part, startTime: instant, endTime: instant },
    ...{ minSize: size, maxSize: size, desiredCapacity: size },
  })
  .partial();

export const recordedAction: z.ZodType<RecordedAction> = z
  .strictObject({
    source: z.string(),
    address: z.string(),
    kind: z.enum(ACTION_KINDS),
    ...{ name: part, target: part, dimension: part, account: part, region: part, root: part },
    key: part.optional(),
    inputs: z.array(z.string()),
    steps: z.hex(),
    recordedAt: z.iso.datetime({ error: INSTANT_FORM }),
    before: values,
    after: values.nullable(),
  })
  .refine(({ before, after }) => !after || Object.keys(before).join() === Object.keys(after).join(), {
    path: ['after'],
    error: 'It must have the keys of "before"',
  });

/** A record has one action under each key. */
export function keyOf({ root, source, inputs, address, account, region }: RecordedAction): string {
  return JSON.stringify([root ?? source, inputs, address, account, region, source]);
}

function firstRepeat<T>(items: readonly T[], key: (item: T) => string): T | undefined {
  return [...groupBy(items, key).values()].find(({ length }) => length > 1)?.[1];
}

const schema = z.object({
  actions: z.array(recordedAction).superRefine((actions, context) => {
    const repeat = firstRepeat(actions, keyOf);
    if (repeat)
      context.addIssue({
        code: 'custom',
        path: [actions.indexOf(repeat)],
        message: 'This action is there twice',
      });
  }),
});

/** The line of the value at `path` or of the nearest one around it, or else of the syntax error. */
function lineOf(text: string, path: readonly PropertyKey[]): number {
  try {
    const within = (node: ValueNode, key: PropertyKey): ValueNode | undefined =>
      node.type === 'Object'
        ? node.members.find(({ name }) => name.type === 'String' && name.value === key)?.value
        : (node.type === 'Array' && node.elements[Number(key)]?.value) || undefined;
    return path.reduce<ValueNode>((node, key) => within(node, key) ?? node, parse(text).body).loc.start.line;
  } catch (error) {
    return (error as { line?: number }).line ?? text.trimEnd().split('\n').length;
  }
}

/** A merge conflict inside one action, resolved by keeping both sides, is valid JSON with repeated keys, and one side is lost. */
function repeatedKey(text: string): MemberNode | undefined {
  for (const { node } of iterator(
    parse(text),
    ({ node: { type }, phase }) => type === 'Object' && phase === 'enter',
  )) {
    const { members } = node as ObjectNode;
    const spelling = ({ name }: MemberNode): string => text.slice(name.loc.start.offset, name.loc.end.offset);
    const repeat = firstRepeat(members, spelling);
    if (repeat) return repeat;
  }
  return undefined;
}

/** Other tools name files `*.lock.json` too. */
export function isRecord(text: string): boolean {
  return text.includes(`"${FORMAT}"`);
}

/** `null` is the text of a file that does not exist. */
export function parseRecord(text: string | null, name: string): RecordedAction[] {
  if (text === null) return [];
  const code = 'invalid-record';
  const { actions } = parseDocument(text, {
    name,
    format: FORMAT,
    version: VERSION,
    code,
    schema,
    remedy: REMEDY,
    lineOf,
  });
  const repeat = repeatedKey(text);
  if (repeat)
    throw new SchedfixError(
      code,
      `${name} repeats a key at line ${repeat.loc.start.line}, so two actions have run together. ${REMEDY}`,
    );
  return actions;
}

/** Sorted by key, so that two branches which add to a record mostly merge cleanly. */
export function formatRecord(byKey: ReadonlyMap<string, RecordedAction>): string {
  const actions = [...byKey.keys()].sort().map((key) => byKey.get(key));
  return formatDocument({ format: FORMAT, version: VERSION, actions });
}
