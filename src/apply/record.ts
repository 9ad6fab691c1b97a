// Keeps a migration's record in sync with its units: a unit's actions are in the record until its writes are undone.
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../model/collections.js';
import type { RecordChange, RecordedAction, RecordEdit } from '../model/record.js';
import { readText } from '../settings/read-text.js';
import { formatRecord, keyOf, parseRecord } from '../settings/record.js';
import type { OpenRun } from './run.js';
import { updateSharedFile } from './write-file.js';

/** One unit's part of the record. Both functions may be called again, and leave other actions alone. */
export interface RecordPart {
  readonly add: () => Promise<void>;
  readonly takeBack: () => Promise<void>;
}

interface Swap {
  readonly change: RecordChange;
  readonly isAdded: boolean;
}

/** Gives each unit its part of the record, or `undefined` if it has none. */
export function recordParts(
  run: OpenRun,
  edit: RecordEdit | undefined,
): (unit: string) => RecordPart | undefined {
  if (!edit) return () => undefined;
  const { file } = edit;
  const { cwd } = run.env;
  // A fleet's record is large, and is parsed again only when another process has written to it.
  let known: { text: string | null; byKey: ReadonlyMap<string, RecordedAction> } = {
    text: null,
    byKey: new Map(),
  };

  const has = (action: RecordedAction): boolean => isDeepStrictEqual(known.byKey.get(keyOf(action)), action);

  async function stillDue(swaps: readonly Swap[]): Promise<Swap[]> {
    const text = await readText(file, cwd, 'invalid-record');
    if (text !== known.text)
      known = { text, byKey: new Map(parseRecord(text, file).map((action) => [keyOf(action), action])) };
    return swaps.filter(({ change, isAdded }) => has(change.action) !== isAdded);
  }

  async function write(swaps: readonly Swap[]): Promise<void> {
    if ((await stillDue(swaps)).length === 0) return;
    // The shards of a run can share a checkout.
    await updateSharedFile(file, resolve(cwd, file), async () => {
      const due = await stillDue(swaps);
      const gone = due.flatMap(({ change, isAdded }) => (isAdded ? (change.replaces ?? []) : change.action));
      const come = due.flatMap(({ change, isAdded }) => (isAdded ? change.action : (change.replaces ?? [])));
      const byKey = new Map(known.byKey);
      for (const action of gone.filter(has)) byKey.delete(keyOf(action));
      for (const action of come) byKey.set(keyOf(action), action);
      known = { text: byKey.size > 0 ? formatRecord(byKey) : null, byKey };
      return known.text;
    });
  }

  // Units that come while the file is being written share the next write.
  const waiting: Swap[] = [];
  let nextWrite: Promise<void> | undefined;
  function update(changes: readonly RecordChange[], isAdded: boolean): Promise<void> {
    waiting.push(...changes.map((change) => ({ change, isAdded })));
    return (nextWrite ??= run.alone('record', () => {
      nextWrite = undefined;
      return write(waiting.splice(0));
    }));
  }

  const byUnit = groupBy(edit.changes, ({ unit }) => unit);
  return (unit) => {
    const changes = byUnit.get(unit);
    return changes && { add: () => update(changes, true), takeBack: () => update(changes, false) };
  };
}
