import { DataFolder } from '../../apply/journal/data-folder.js';
import type { RunOptions } from '../../apply/run.js';
import type { RunResult } from '../../model/results.js';
import { shellCommand } from '../../model/text.js';

/** Without these, the next command would reach other states, or the same ones another way. */
function carriedFlags(options: RunOptions): string[] {
  const { dataDir, profile, roleName, region, settings, lockTable, shard } = options;
  const flags = {
    '--data-dir': dataDir,
    '--profile': profile,
    '--role-name': roleName,
    '--region': region,
    '--settings': settings,
    '--lock-table': lockTable,
    '--shard': shard && `${shard.index}/${shard.count}`,
  };
  return [
    ...Object.entries(flags).flatMap(([flag, value]) => (typeof value === 'string' ? [flag, value] : [])),
    ...(lockTable === false ? ['--no-lock-table'] : []),
  ];
}

export function resumeCommand(
  run: string,
  options: RunOptions,
  planFile = new DataFolder('.', options.dataDir).planFile(run),
): string {
  return shellCommand(['schedfix', 'apply', planFile, ...carriedFlags(options)]);
}

export function undoCommand(run: string, options: RunOptions): string {
  return shellCommand(['schedfix', 'rollback', run, ...carriedFlags(options)]);
}

/** The commands that finish a run, and that undo it. */
export function nextSteps(
  { run, outcomes }: Pick<RunResult, 'run' | 'outcomes'>,
  options: RunOptions,
  planFile?: string,
): [string, string][] {
  if (run === null) return [];
  const isUnfinished = outcomes.some(
    ({ status, error }) =>
      status === 'deferred' || status === 'skipped' || (error && error.code !== 'state-changed'),
  );
  const hasWritten = outcomes.some(
    ({ status }) => status === 'applied' || status === 'already-applied' || status === 'failed',
  );
  const steps: [string, string][] = [];
  if (isUnfinished) steps.push(['To go on', resumeCommand(run, options, planFile)]);
  if (hasWritten) steps.push(['To undo', undoCommand(run, options)]);
  return steps;
}
