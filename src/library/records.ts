// A migration's record, with those of the other migrations in its folder.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { hashOf, hasRelativeStep, type CheckedStep } from '../migrate/choose.js';
import { SchedfixError } from '../model/errors.js';
import { RECORD_SUFFIX, recordBeside, type RecordFile } from '../model/record.js';
import type { MigrationInput } from '../planner/migration-input.js';
import { readText } from '../settings/read-text.js';
import { isRecord, parseRecord } from '../settings/record.js';

export async function readRecords(
  file: string,
  steps: readonly CheckedStep[],
  cwd: string,
): Promise<Pick<MigrationInput, 'record' | 'neighbours'>> {
  const folder = dirname(file);
  const names = existsSync(resolve(cwd, folder)) ? await readdir(resolve(cwd, folder)) : [];
  const record = { file, actions: parseRecord(await readText(file, cwd, 'invalid-record'), file) };
  const neighbours: RecordFile[] = [];
  for (const name of names.filter((one) => one.endsWith(RECORD_SUFFIX) && one !== basename(file))) {
    const other = join(folder, name);
    const text = await readText(other, cwd, 'invalid-record');
    if (text !== null && isRecord(text)) neighbours.push({ file: other, actions: parseRecord(text, other) });
  }

  const [owned, hash] = [new Set(names.map(recordBeside)), hashOf(steps)];
  const isOwnOrphan = (one: RecordFile): boolean =>
    !owned.has(basename(one.file)) && one.actions.some((action) => action.steps === hash);
  const orphan = record.actions.length === 0 && hasRelativeStep(steps) && neighbours.find(isOwnOrphan);
  if (orphan)
    throw new SchedfixError(
      'invalid-record',
      `${orphan.file} is a record of these very steps, and has no migration beside it. If the migration was renamed, rename that record to ${file}. If the steps are to be made once more, move it to another folder.`,
    );
  return { record, neighbours };
}
