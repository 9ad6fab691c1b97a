// Keeps a migration's record in step with its units: a unit's actions are in the record while its writes stand.
import { rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../model/collections.js';
import type { RecordChange, RecordedAction, RecordEdit } from '../model/record.js';
import { readText } from '../settings/read-text.js';
import { formatRecord, parseRecord } from '../settings/record.js';
import type { OpenRun } from './run.js';
import { writeFileSafely } from './write-file.js';

/** One unit's part of the record. Both functions may be called again, and leave other actions alone. */
export interface RecordPart {
  readonly add: () => Promise<void>;
  readonly takeBack: () => Promise<void>;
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
  let known: { text: string | null; actions: readonly RecordedAction[] } = { text: null, actions: [] };

  const update = (changes: readonly RecordChange[], isAdded: boolean): Promise<void> =>
    run.alone('record', async () => {
      const text = await readText(file, cwd, 'invalid-record');
      if (text !== known.text) known = { text, actions: parseRecord(text, file) };
      const byAddress = groupBy(known.actions, ({ address }) => address);
      const find = (action?: RecordedAction): RecordedAction | undefined =>
        action && byAddress.get(action.address)?.find((one) => isDeepStrictEqual(one, action));
      const due = changes.filter(({ action }) => (isAdded ? !find(action) : find(action)));
      if (due.length === 0) return;
      const gone = new Set(due.map(({ action, replaces }) => find(isAdded ? replaces : action)));
      const come = due.flatMap(({ action, replaces }) => (isAdded ? action : (replaces ?? [])));
      const actions = [...known.actions.filter((one) => !gone.has(one)), ...come];
      const next = actions.length > 0 ? formatRecord(actions) : null;
      await (next === null ? rm(resolve(cwd, file)) : writeFileSafely(file, resolve(cwd, file), next));
      known = { text: next, actions };
    });

  const byUnit = groupBy(edit.changes, ({ unit }) => unit);
  return (unit) => {
    const changes = byUnit.get(unit);
    return changes && { add: () => update(changes, true), takeBack: () => update(changes, false) };
  };
}
