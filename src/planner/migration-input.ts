// Prepares a migration for planning: joins its steps with its record, and with its earlier runs in the data folder.
import { basename, dirname, relative, resolve, sep } from 'node:path';
import type { CommonOptions } from '../environment/options.js';
import { DataFolder } from '../journal/data-folder.js';
import { keptPlan } from '../journal/runs.js';
import { hashOf, hasRelativeStep, type CheckedStep, type Migration } from '../migrate/choose.js';
import { MigrationRecord } from '../migrate/record.js';
import { unique } from '../model/collections.js';
import type { PlanOrigin } from '../model/plan.js';
import type { RecordedAction, RecordFile } from '../model/record.js';
import type { ScanOptions } from '../scan/options.js';
import type { FleetScan } from '../scan/scan-fleet.js';
import { folderOf, namedFiles } from '../sources/terraform/variants.js';

export interface MigrationInput {
  readonly steps: readonly CheckedStep[];
  readonly origin: Extract<PlanOrigin, { type: 'migration' }>;
  /** `null` where the steps have no file, and no record was named. */
  readonly record: RecordFile | null;
  /** The other records in its folder. */
  readonly neighbours: readonly RecordFile[];
}

/** The actions in a migration's record, and in those beside it. */
export function recordedAround({ record, neighbours }: MigrationInput): RecordedAction[] {
  return [record ?? [], neighbours].flat().flatMap(({ actions }) => actions);
}

async function runsOf(
  { steps, record }: MigrationInput,
  { states }: FleetScan,
  options: CommonOptions,
): Promise<string[]> {
  const written = states.flatMap(({ subjects }) => subjects.flatMap((subject) => subject.written ?? []));
  if (!record || written.length === 0 || !hasRelativeStep(steps)) return [];
  const folder = await DataFolder.open(options);
  const runs = [];
  for (const run of unique(written.map((change) => change.run))) {
    const { file = '', changes = [] } = (await keptPlan(folder, run))?.record ?? {};
    if (basename(file) === basename(record.file) && changes[0]?.action.steps === hashOf(steps))
      runs.push(run);
  }
  return runs;
}

export async function openMigration(
  input: MigrationInput,
  fleetScan: FleetScan,
  options: ScanOptions,
): Promise<Migration> {
  const { steps, record, neighbours } = input;
  const home = dirname(resolve(options.cwd ?? '.', record?.file ?? ''));
  // A record is committed, so its paths must be valid in every checkout and on every system.
  const fromHome = (path: string): string => relative(home, path).replaceAll(sep, '/') || '.';
  const loadings = new Map(fleetScan.states.map(({ source, loading }) => [source, loading]));
  return {
    steps,
    kinds: options.kinds ?? [],
    record: record && new MigrationRecord(record.actions),
    neighbours: new Map(neighbours.map(({ file, actions }) => [file, new MigrationRecord(actions)])),
    unread: new Set(fleetScan.result.coverage.unread.map(({ path }) => path)),
    runs: new Set(await runsOf(input, fleetScan, options)),
    rootOf(source, varFile) {
      const loading = loadings.get(source);
      if (!loading) return { root: null, inputs: [] };
      const { workspace, cwd } = loading.options;
      const files = [...namedFiles(loading.options), ...(varFile ? [varFile] : [])].map((file) =>
        fromHome(resolve(cwd, file)),
      );
      return {
        root: fromHome(folderOf(loading)),
        inputs: workspace && workspace !== 'default' ? [workspace, ...files] : files,
      };
    },
  };
}
