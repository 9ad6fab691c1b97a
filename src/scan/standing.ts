// What the runs in the data folder mean for the scanned actions, and for sources that the scan cannot see.
import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { findUp } from '../hcl/find-up.js';
import { dataFileName, type DataFolder } from '../journal/data-folder.js';
import { keptPlan, lastApplied, type PastRun } from '../journal/runs.js';
import { editKey, standingChanges, type WrittenTo } from '../journal/standing.js';
import { isAction } from '../kinds/index.js';
import { stepId } from '../model/edits.js';
import { isWithin } from '../model/paths.js';
import { wantedBy } from '../model/plan.js';
import type { Declared, Resource } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import { count, shellWord } from '../model/text.js';
import type { FieldValues } from '../model/values.js';
import type { KnownState } from './add-context.js';
import type { ScanOptions } from './options.js';

/** A scan from a root's own folder would miss the runs that were made from the top of its repository. */
function folderAboveNotices({ dataDir }: ScanOptions, cwd: string): Notice[] {
  const runs = dataDir === undefined ? findUp(dataFileName(undefined), dirname(cwd)) : undefined;
  const git = runs && findUp('.git', cwd);
  if (!runs || (git && !isWithin(dirname(git), runs))) return [];
  const folder = relative(cwd, dirname(runs));
  return [
    {
      message: `The runs in ${folder} were not checked for unfinished writes or owed edits. Pass --data-dir ${shellWord(folder)}.`,
    },
  ];
}

/** Each edit of a run that its file lacks, with that file. `null` where the files are out of reach. */
async function unmadeEdits(
  folder: DataFolder,
  { run, journals }: PastRun,
  cwd: string,
): Promise<[string, string][] | null> {
  const [plan, header] = [await keptPlan(folder, run), lastApplied(journals)];
  if (!plan || !header) return null;
  const entries = plan.entries.filter((entry) => entry.type === 'configuration');
  if (entries.length === 0) return [];
  const base = folder.baseOf(
    header,
    entries.map(({ source }) => ({ type: 'file', path: source })),
    cwd,
  );
  const present = entries.filter(({ source }) => existsSync(resolve(base, source)));
  if (present.length === 0) return null;
  const { standingOf } = await import('../sources/edit.js');
  const lacking: [string, string][] = [];
  for (const entry of present) {
    const standings = await standingOf(entry, base);
    const unmade = new Set(entry.steps.filter((_, index) => standings[index] === 'unmade').map(stepId));
    const file = relative(cwd, resolve(base, entry.source));
    for (const { source, address, changes, step = '' } of wantedBy(entry))
      if (unmade.has(step))
        for (const { field } of changes) lacking.push([editKey(run, source, address, field), file]);
  }
  return lacking;
}

/** Where the scan cannot see a value that a migration edited, the run's own files are asked whether they have the edit. */
export async function standingIn(
  states: readonly KnownState[],
  { folder, runs }: { readonly folder: DataFolder; readonly runs: readonly PastRun[] },
  options: ScanOptions,
  cwd: string,
): Promise<{ writtenTo: WrittenTo; notices: Notice[] }> {
  const writtenTo = standingChanges(runs);
  const unseenIn = (resource: Resource): string[] =>
    isAction(resource) && !resource.planned
      ? (writtenTo(resource) ?? [])
          .filter(
            ({ field, isRepair }) =>
              !isRepair && (resource.declared as Declared<FieldValues>)[field] === undefined,
          )
          .map(({ run }) => run)
      : [];
  const unseen = new Set(states.flatMap(({ resources }) => resources.flatMap(unseenIn)));
  const lacking = new Map<string, string>();
  const unchecked: string[] = [];
  for (const past of runs.filter(({ run }) => unseen.has(run))) {
    const edits = await unmadeEdits(folder, past, cwd).catch(() => null);
    if (!edits) unchecked.push(past.run);
    for (const [key, file] of edits ?? []) lacking.set(key, file);
  }
  const message = `The edits of ${count(unchecked.length, 'run')}, such as ${String(unchecked[0])}, were not checked: neither the configuration nor the edited files were found. Name the configuration with --config-dir or configDir.`;
  return {
    writtenTo: lacking.size > 0 ? standingChanges(runs, lacking) : writtenTo,
    notices: [...folderAboveNotices(options, cwd), ...(unchecked.length > 0 ? [{ message }] : [])],
  };
}
