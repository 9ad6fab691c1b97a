import { environmentFor, type Environment } from '../environment/open.js';
import type { CommonOptions } from '../environment/options.js';
import { DataFolder } from '../journal/data-folder.js';
import { awsWritesIn, type PastAwsWrite, type PastRun } from '../journal/runs.js';
import {
  conditionOf,
  mayBeTorn,
  stateKey,
  unfinishedWrites,
  type UnfinishedWrite,
} from '../journal/unfinished.js';
import { refKey } from '../kinds/keys.js';
import { groupBy } from '../model/collections.js';
import type { Location } from '../model/location.js';
import type { LiveRef } from '../model/plan.js';
import type { ActionKind } from '../model/resource.js';
import { compareText } from '../model/text.js';
import type { VarOptions } from '../model/variables.js';
import type { CustomRule } from '../rules/custom.js';
import { openStore } from '../stores/open.js';

export interface LookOptions extends CommonOptions, VarOptions {
  /** The objections to override: `skipped-run`, `zero-capacity` and `unedited-source`. */
  readonly allow?: readonly string[];
  /** The caller's own rules. A write that causes a new error under any of them is refused. */
  readonly customRules?: readonly CustomRule[];
  /** The opt-in kinds that those rules judge too. */
  readonly kinds?: readonly ActionKind[];
}

/** What is needed to compare a plan's steps with the current source, state and AWS. Nothing in this folder writes or locks. */
export interface LookContext {
  readonly env: Environment;
  readonly folder: DataFolder;
  readonly options: LookOptions;
  /** Every run in the data folder, the latest first. */
  readonly runs: readonly PastRun[];
  readonly unfinished: readonly UnfinishedWrite[];
  /** Every run's writes to one thing in AWS, the latest first. */
  readonly writesTo: (ref: LiveRef) => readonly PastAwsWrite[];
}

export function lookContext(
  env: Environment,
  folder: DataFolder,
  runs: readonly PastRun[],
  options: LookOptions,
): LookContext {
  let byRef: Map<string, PastAwsWrite[]> | undefined;
  const writesTo = (ref: LiveRef): PastAwsWrite[] => {
    byRef ??= groupBy(runs.flatMap(awsWritesIn), ({ step }) => refKey(step.ref));
    return (byRef.get(refKey(ref)) ?? []).toSorted((a, b) => compareText(b.at, a.at));
  };
  return { env, folder, options, runs, writesTo, unfinished: unfinishedWrites(runs, folder, env.cwd) };
}

/** A state's bytes. If a killed run left the file half written, returns the backup that the next write will restore. */
export async function wholeState(
  { env, folder, unfinished }: LookContext,
  source: string,
  location: Location,
): Promise<Buffer> {
  const { bytes } = await openStore(location, (await environmentFor(env, source, location)).stores).read();
  const key = stateKey(location, env.cwd);
  for (const write of unfinished.filter(mayBeTorn).filter((one) => one.key === key)) {
    const condition = await conditionOf(folder, write, bytes);
    if (condition.is === 'torn') return condition.backup;
  }
  return bytes;
}
