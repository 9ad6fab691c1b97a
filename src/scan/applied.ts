// What the runs in the data folder mean for the scanned actions, and for sources that the scan cannot see.
import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { findUp } from '../hcl/find-up.js';
import { dataFileName, type DataFolder } from '../journal/data-folder.js';
import { keptPlan, lastApplied, type PastRun } from '../journal/runs.js';
import { editKey, programKey, changesNotRolledBack, type WrittenTo } from '../journal/applied.js';
import { isAction } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import { stepId } from '../model/edits.js';
import { isWithin } from '../model/paths.js';
import { isPreviewed, wantedBy } from '../model/plan.js';
import type { Wanted } from '../model/proof.js';
import type { RecordedAction } from '../model/record.js';
import type { Declared, Resource } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import type { EditedValue } from '../model/applied.js';
import type { Subject } from '../model/subject.js';
import { count, shellWord } from '../model/text.js';
import type { FieldChange, FieldValues } from '../model/values.js';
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

/** One value that a run's edit was to give, and whether its file has that edit now. */
interface PlannedValue extends FieldChange, Pick<Wanted, 'source' | 'address'> {
  readonly file: string;
  readonly isMade: boolean;
  /** The run itself made the edit, and previews proved it. */
  readonly isProved: boolean;
}

/** The values whose edit a file has, or has the old text of. `null` where the files are out of reach. */
async function plannedValues(
  folder: DataFolder,
  { run, journals, progress }: PastRun,
  cwd: string,
): Promise<PlannedValue[] | null> {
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
  const { stepsMadeIn } = await import('../sources/edit.js');
  const values: PlannedValue[] = [];
  for (const entry of present) {
    const standings = await stepsMadeIn(entry, base);
    const standingBy = new Map(entry.steps.map((step, index) => [stepId(step), standings[index]]));
    const file = relative(cwd, resolve(base, entry.source));
    const { writes = [], isUnproved } = progress.get(entry.source) ?? {};
    const isProved = isPreviewed(entry) && writes.length > 0 && !isUnproved;
    for (const { source, address, changes, step = '' } of wantedBy(entry)) {
      const is = standingBy.get(step) ?? 'changed';
      if (is !== 'changed')
        values.push(
          ...changes.map((change) => ({ ...change, source, address, file, isMade: is === 'made', isProved })),
        );
    }
  }
  return values;
}

/** What the files that runs edited give a Pulumi resource now. An edit may have been discarded, or have come after the stack's last write. */
async function valuesInPrograms(
  folder: DataFolder,
  runs: readonly PastRun[],
  cwd: string,
): Promise<Map<string, EditedValue>> {
  const hasProof = ({ journals }: PastRun): boolean =>
    journals.some(({ records }) => records.some(({ type }) => type === 'proved'));
  const values = new Map<string, EditedValue>();
  for (const past of runs.filter(hasProof).reverse()) {
    const planned = (await plannedValues(folder, past, cwd).catch(() => null)) ?? [];
    // A template's new text may take several steps, and is lacking if any of them is.
    const proved = planned
      .filter(({ isProved }) => isProved)
      .sort((left, right) => Number(right.isMade) - Number(left.isMade));
    for (const { address, field, file, isMade, from, to } of proved)
      values.set(programKey(address, field), { file, value: isMade ? to : from });
  }
  return values;
}

/** Tells the resources that schedfix itself has taken out of their source, as a record or a run that stands shows. */
export async function removalsBy(
  recorded: readonly RecordedAction[],
  states: readonly KnownState[],
  { folder, runs }: { readonly folder: DataFolder; readonly runs: readonly PastRun[] },
): Promise<(subject: Subject) => boolean> {
  const hasEdits = ({ progress }: PastRun, source?: string): boolean =>
    [...progress].some(
      ([file, { writes }]) =>
        file === (source ?? file) && writes.some(({ type }) => type === 'configuration-write'),
    );
  const isAnyGone = states.some(({ resources }) => resources.some(({ isRemoved }) => isRemoved));
  const removals: { source: string; address: string; name?: string | null }[] = recorded.filter(
    ({ after }) => !after,
  );
  for (const past of isAnyGone ? runs.filter((one) => hasEdits(one)) : []) {
    const entries = (await keptPlan(folder, past.run).catch(() => null))?.entries ?? [];
    for (const entry of entries)
      if (entry.type === 'configuration' && hasEdits(past, entry.source))
        removals.push(...wantedBy(entry).filter(({ isDeclared }) => isDeclared === false));
  }
  const byAddress = groupBy(removals, ({ address }) => address);
  return (subject) =>
    isAction(subject) &&
    (byAddress.get(subject.address) ?? []).some(
      ({ source, name }) => source === subject.source || (Boolean(name) && name === subject.identity?.name),
    );
}

/** Where the scan cannot see a value that a migration edited, the run's own files are asked whether they have the edit. */
export async function appliedChangesIn(
  states: readonly KnownState[],
  { folder, runs }: { readonly folder: DataFolder; readonly runs: readonly PastRun[] },
  options: ScanOptions,
  cwd: string,
): Promise<{ writtenTo: WrittenTo; notices: Notice[] }> {
  const writtenTo = changesNotRolledBack(runs);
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
    const edits = await plannedValues(folder, past, cwd).catch(() => null);
    if (!edits) unchecked.push(past.run);
    for (const { source, address, field, file, isMade } of edits ?? [])
      if (!isMade) lacking.set(editKey(past.run, source, address, field), file);
  }
  const isMigratedStack = (resource: Resource): boolean =>
    resource.tool === 'pulumi' && !resource.planned && writtenTo(resource) !== undefined;
  const inPrograms = states.some(({ resources }) => resources.some(isMigratedStack))
    ? await valuesInPrograms(folder, runs, cwd)
    : undefined;
  const message = `The edits of ${count(unchecked.length, 'run')}, such as ${String(unchecked[0])}, were not checked: neither the configuration nor the edited files were found. Name the configuration with --config-dir or configDir.`;
  return {
    writtenTo: lacking.size > 0 || inPrograms ? changesNotRolledBack(runs, lacking, inPrograms) : writtenTo,
    notices: [...folderAboveNotices(options, cwd), ...(unchecked.length > 0 ? [{ message }] : [])],
  };
}
