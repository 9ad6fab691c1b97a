// What to tell a user about a past run: the commands that finish it or undo it, and what it left unfinished.
import type { CommonOptions } from '../environment/options.js';
import type { Problem } from '../model/errors.js';
import { escapeGlob } from '../model/glob.js';
import { ALLOWANCES } from '../model/plan.js';
import { shellCommand } from '../model/text.js';
import { dataFileName, isInBucket } from './data-folder.js';
import type { UnfinishedWrite } from './unfinished.js';

/** The flags that a suggested command must repeat to reach the same states in the same way. */
function carriedFlags(options: CommonOptions): string[] {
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

interface ApplyChoices {
  readonly verify?: boolean;
  readonly allow?: readonly string[];
}

/** The flags of `schedfix apply` that repeat what the user chose. */
export function applyFlags({ verify, allow = [] }: ApplyChoices): string[] {
  const allowed = ALLOWANCES.filter((name) => allow.includes(name));
  return [...(verify ? ['--verify'] : []), ...allowed.flatMap((name) => ['--allow', name])];
}

/** With a data folder in S3, names the plan's copy there, since the next runner may not have `planFile`. */
export function resumeCommand(run: string, options: CommonOptions & ApplyChoices, planFile?: string): string {
  const kept = dataFileName(options.dataDir, run, 'plan.json');
  const plan = isInBucket(options.dataDir) ? kept : (planFile ?? kept);
  return shellCommand(['schedfix', 'apply', plan, ...applyFlags(options), ...carriedFlags(options)]);
}

export function undoCommand(run: string, options: CommonOptions, source?: string): string {
  const state = source === undefined ? [] : ['--state', escapeGlob(source)];
  return shellCommand(['schedfix', 'rollback', run, ...state, ...carriedFlags(options)]);
}

function backupName({ run, write }: UnfinishedWrite, { dataDir }: CommonOptions): string {
  return dataFileName(dataDir, run, write.backup ?? 'backups');
}

/** Drops the options that need not fit another run: its shard and `--allow` may differ, and its plan has its lock tables. */
export function forOtherRun(options: CommonOptions): CommonOptions & ApplyChoices {
  return { ...options, shard: undefined, lockTable: undefined, allow: undefined };
}

export function toMend(run: string, source: string, isResumable: boolean, options: CommonOptions): string {
  const flags = forOtherRun(options);
  const undo = undoCommand(run, flags, source);
  return isResumable
    ? `To mend it, finish that run or undo it: ${resumeCommand(run, flags)}  or: ${undo}`
    : `To mend it: ${undo}`;
}

/** `harm` completes "was cut off while writing SOURCE, and". */
export function cutOffProblem(unfinished: UnfinishedWrite, harm: string, options: CommonOptions): Problem {
  const { run, write, isResumable } = unfinished;
  return {
    code: 'unfinished-write',
    message: `The run ${run} was cut off while writing ${write.source}, and ${harm}. ${toMend(run, write.source, isResumable, options)}`,
  };
}

export function tornProblem(unfinished: UnfinishedWrite, options: CommonOptions): Problem {
  return cutOffProblem(unfinished, 'left the file part old and part new', options);
}

export function refreshProblem(unfinished: UnfinishedWrite, options: CommonOptions): Problem {
  return cutOffProblem(unfinished, "Pulumi's refresh may have overwritten the stack's inputs", options);
}

export function overwrittenProblem(unfinished: UnfinishedWrite, options: CommonOptions): Problem {
  const { run, write } = unfinished;
  return {
    code: 'unfinished-write',
    message:
      `The run ${run} left ${write.source} part old and part new, and something else has stored it since, so no backup can replace it. ` +
      `Compare it with ${backupName(unfinished, options)}, correct any damage, and then remove that run's folder.`,
  };
}

export function unknownNote(unfinished: UnfinishedWrite, options: CommonOptions): string {
  const { run, write } = unfinished;
  return (
    `The run ${run} was cut off while writing ${write.source}, and the file's bytes no longer show whether that did harm. ` +
    `Compare it with ${backupName(unfinished, options)}.`
  );
}
