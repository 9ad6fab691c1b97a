// Cuts whole resources out of a state, and puts them back. No other byte changes but the serial.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import type { State, StateEdit } from '../model/state.js';
import { listOf } from '../model/text.js';
import { encodeSpliced, type Splice } from './encoding.js';
import { deploymentOf, providerReference, referencesOf } from './formats/pulumi.js';
import { JsonList, listContent, type ListPlace, type PlacedText } from './json/list.js';
import { parseJson, type JsonNode } from './json/node.js';
import { nextSerial, patchState, storedObject } from './patch.js';
import { parseState, readState, type ParsedState } from './read.js';

/** One resource's record as a state held it. It belongs in a backup, and never in a plan or a journal. */
export interface Excerpt extends PlacedText {
  readonly address: string;
  /** In Terraform: the entry that held the instance, as the text on either side of its instances. */
  readonly entry?: {
    readonly key: string;
    readonly head: string;
    readonly tail: string;
    readonly place: ListPlace;
  };
}

/** All that one write does to a state. It removes resources or restores them, and never both. */
export interface Rewrite {
  readonly edits: readonly StateEdit[];
  readonly removed?: readonly string[];
  readonly restored?: readonly Excerpt[];
}

interface ExcerptRange {
  readonly splices: readonly Splice[];
  readonly excerpts: readonly Excerpt[];
}

/** The addresses to remove, by where their stored values start. */
type Marks = ReadonlyMap<number, string>;

function keyBy(...names: string[]): (item: JsonNode) => string {
  return (item) => JSON.stringify(names.map((name) => item.get(name)?.value() ?? null));
}

const entryKey = keyBy('module', 'mode', 'type', 'name');
const instanceKey = keyBy('index_key', 'deposed');
const pulumiKey = keyBy('urn', 'delete');

export function whyNotRemovable({ format }: Pick<State, 'format'>): string | undefined {
  return format === 'terraform-v3'
    ? 'schedfix removes nothing from a state of format 3. Remove the action from the configuration, and apply.'
    : undefined;
}

function resourceList({ state, root }: ParsedState): JsonList {
  const isPulumi = state.tool === 'pulumi';
  const node = (isPulumi && root ? deploymentOf(root) : root)?.get('resources');
  if (state.readOnly) throw new SchedfixError(state.readOnly.code, state.readOnly.message);
  if (node?.isArray) return new JsonList(node, isPulumi ? pulumiKey : entryKey);
  throw new SchedfixError('state-changed', whyNotRemovable(state) ?? 'The state has no list of resources.');
}

function instancesOf(entry: JsonNode): JsonList {
  const node = entry.get('instances');
  if (node?.isArray) return new JsonList(node, instanceKey);
  throw new SchedfixError('corrupt-state', 'One of its resources has no list of instances.');
}

/** The items that hold marked resources, in the order written. */
function markedIn({ items }: JsonList, marks: Marks): Map<JsonNode, string> {
  const all = [...marks];
  return new Map(
    items.flatMap((item) => {
      const address = all.find(([at]) => item.start <= at && at < item.end)?.[1];
      return address === undefined ? [] : [[item, address] as const];
    }),
  );
}

function cutItems(list: JsonList, marks: Marks): ExcerptRange {
  const marked = markedIn(list, marks);
  const removed = new Set(marked.keys());
  return {
    splices: list.without(removed),
    excerpts: Array.from(marked, ([item, address]) => ({
      address,
      text: item.text(),
      place: list.placeOf(item, removed),
    })),
  };
}

/** An entry goes with its last instance. Other resources' `dependencies` stay, as after `terraform state rm`. */
function cutInstances(entries: JsonList, marks: Marks): ExcerptRange {
  const cuts = Array.from(markedIn(entries, marks).keys(), (entry) => {
    const instances = instancesOf(entry);
    return { entry, instances, ...cutItems(instances, marks) };
  });
  const emptied = new Set(
    cuts.flatMap(({ entry, instances, excerpts }) =>
      excerpts.length === instances.items.length ? entry : [],
    ),
  );
  return {
    splices: [
      ...entries.without(emptied),
      ...cuts.flatMap(({ entry, splices }) => (emptied.has(entry) ? [] : splices)),
    ],
    excerpts: cuts.flatMap(({ entry, instances: { node }, excerpts }) => {
      const around = {
        key: entryKey(entry),
        head: entry.bytes().toString('utf8', 0, node.start + 1 - entry.start),
        tail: entry.bytes().toString('utf8', node.end - 1 - entry.start),
        place: entries.placeOf(entry, emptied),
      };
      return excerpts.map((excerpt) => ({ ...excerpt, entry: around }));
    }),
  };
}

function cut(parsed: ParsedState, addresses: readonly string[]): ExcerptRange {
  const marks = new Map(addresses.map((address) => [storedObject(parsed, address).start, address]));
  const needed = parsed.state.resources.find(
    ({ address, dependents }) => dependents && addresses.includes(address),
  );
  if (needed?.dependents)
    throw new SchedfixError(
      'state-changed',
      `${needed.address} cannot be removed, since the stack refers to it in ${listOf(needed.dependents)}.`,
    );
  return (parsed.state.tool === 'pulumi' ? cutItems : cutInstances)(resourceList(parsed), marks);
}

function pasteInstances(entries: JsonList, excerpts: readonly Excerpt[]): Splice[] {
  const present = new Map(entries.items.map((entry) => [entryKey(entry), entry]));
  const splices: Splice[] = [];
  const fresh: PlacedText[] = [];
  for (const own of groupBy(excerpts, ({ entry }) => entry?.key).values()) {
    const [{ entry }] = own;
    const holder = entry && present.get(entry.key);
    if (holder) splices.push(...instancesOf(holder).with(own));
    else if (entry) fresh.push({ text: entry.head + listContent(own) + entry.tail, place: entry.place });
  }
  return [...splices, ...entries.with(fresh)];
}

/** Pulumi refuses a stack in which a resource comes before one that it refers to, and an update may have reordered it. */
function pasteResources(list: JsonList, excerpts: readonly Excerpt[]): Splice[] {
  const { items } = list;
  const indexOf = new Map(
    items.flatMap((item, index) =>
      [item.get('urn')?.string(), providerReference(item), pulumiKey(item)].map(
        (name) => [name, index] as const,
      ),
    ),
  );
  const placed = excerpts.map(({ address, text, place }) => {
    const record = parseJson(Buffer.from(text));
    const needs = [...referencesOf(record), record.get('provider')?.string() ?? []].flat();
    const lost = needs.find((name) => !indexOf.has(name));
    if (lost !== undefined)
      throw new SchedfixError(
        'state-changed',
        `${address} refers to ${lost}, which is no longer in the stack, so it was not rolled back. Put it back in the program, and update.`,
      );
    const neighbour = place.after === null ? -1 : (indexOf.get(place.after) ?? items.length - 1);
    const after = items[Math.max(neighbour, ...needs.map((name) => indexOf.get(name) ?? -1))];
    return { text, place: { ...place, after: after ? pulumiKey(after) : null } };
  });
  return list.with(placed);
}

function paste(parsed: ParsedState, excerpts: readonly Excerpt[]): ExcerptRange {
  const taken = excerpts.find(({ address }) => parsed.instances.has(address));
  if (taken) throw new SchedfixError('state-changed', `${taken.address} is in the state again. Try again.`);
  const put = parsed.state.tool === 'pulumi' ? pasteResources : pasteInstances;
  return { splices: put(resourceList(parsed), excerpts), excerpts };
}

/** The larger state must read as the smaller one with these resources, and no other difference. */
function verify(larger: State, smaller: State, addresses: readonly string[]): void {
  const gist = ({ resources, ...rest }: State, leftOut: readonly string[]): object => ({
    ...rest,
    serial: null,
    resources: resources
      .filter(({ address }) => !leftOut.includes(address))
      .map((resource) => ({ ...resource, stateLine: 0, dependents: [] })),
  });
  const isCounted = larger.resources.length === smaller.resources.length + addresses.length;
  if (isCounted && isDeepStrictEqual(gist(larger, addresses), gist(smaller, []))) return;
  throw new SchedfixError(
    'verification-failed',
    'The changed state did not read back as planned, so it was not stored. Scan it again, and make a new plan.',
  );
}

/** As `patchState`, and gives the `excerpts` that were cut out or put back. The serial goes up by one in all. */
export function rewriteState(
  original: Buffer,
  { edits, removed = [], restored = [] }: Rewrite,
): ReturnType<typeof patchState> & Pick<ExcerptRange, 'excerpts'> {
  const patched = patchState(original, edits);
  if (removed.length + restored.length === 0) return { ...patched, excerpts: [] };
  const parsed = parseState(patched.bytes);
  const { splices, excerpts } = removed.length > 0 ? cut(parsed, removed) : paste(parsed, restored);
  const serial = parsed.serial && edits.length === 0 ? [nextSerial(parsed.serial)] : [];
  const bytes = encodeSpliced(parsed.file, [...splices, ...serial]);
  if (removed.length > 0) verify(parsed.state, readState(bytes), removed);
  else
    verify(
      readState(bytes),
      parsed.state,
      restored.map(({ address }) => address),
    );
  return { ...patched, bytes, excerpts };
}

/** AWS gives an action that is created again a new ARN. */
export function withArn(excerpt: Excerpt, arn: string): Excerpt {
  const text = excerpt.text.replace(
    /("arn"\s*:\s*)"arn:(?:[^"\\]|\\.)*"/,
    (_, key: string) => key + JSON.stringify(arn),
  );
  return { ...excerpt, text };
}
