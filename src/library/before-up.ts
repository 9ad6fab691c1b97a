import { SchedfixError } from '../model/errors.js';
import type { Target } from '../model/location.js';
import type { Previewed, PulumiStack } from '../model/pulumi-stack.js';
import type { Notice, PlanResult, RunResult } from '../model/results.js';
import type { ScannedState } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import type { Instant } from '../model/values.js';
import type { FleetScan } from '../scan/scan-fleet.js';
import { intentsBeforeUp, needsPreview } from '../rules/before-up.js';
import { checked } from './check.js';
import { apply, type RunOptions } from './runs.js';
import type { ScanOptions } from './scans.js';

export type BeforeUpOptions = Pick<RunOptions, 'cwd' | 'dataDir' | 'settings' | 'signal' | 'onEvent'>;
export type PlanBeforeUpOptions = RunOptions & Pick<ScanOptions, 'stacks'>;

/** `ok` is false if the update would undo a migration, or a pause could not be checked against the program. `heldBack` says why. */
export interface BeforeUpResult extends RunResult {
  readonly notices: readonly Notice[];
}

/** One stack that cannot be read or written stops all, since their updates are about to begin. */
function stacksOf({ states, result }: FleetScan): ScannedState[] {
  const isJudged = (source: string): boolean => states.some((state) => state.source === source);
  const stacks = states.filter(({ tool }) => tool === 'pulumi');
  const [problem] = [
    // A stack that an earlier run left half written is reported, and is not among the states.
    ...result.states.flatMap(
      ({ source, error, problems = [] }) => error ?? (isJudged(source) ? [] : problems),
    ),
    ...stacks.flatMap(({ readOnly }) => readOnly ?? []),
  ];
  if (problem) throw new SchedfixError(problem.code, problem.message);
  if (stacks.length === 0 && states.length > 0)
    throw new SchedfixError('usage', 'The targets hold no Pulumi stack. Name its project, as pulumi:DIR.');
  return stacks;
}

/** A preview runs the whole program, so only a stack with a pause or an undeployed migration gets one. */
async function updatesOf(
  stack: ScannedState,
  options: RunOptions,
  now: Instant,
): Promise<(subject: Subject) => Previewed> {
  if (!stack.subjects.some((subject) => needsPreview(subject, now))) return () => null;
  const [{ openEnvironment }, { pendingUpdates }] = await Promise.all([
    import('../environment/open.js'),
    import('../apply/pulumi/pending-updates.js'),
  ]);
  return pendingUpdates(stack, await (await openEnvironment(options)).of(stack.source), options.onEvent);
}

function refreshNotices({ source, subjects }: ScannedState): Notice[] {
  if (!subjects.some(({ project }) => project?.refreshes)) return [];
  const message = `The project of ${source} sets options.refresh: always, which brings the starts back. Remove that, or run "pulumi up --refresh=false".`;
  return [{ message }];
}

/** The plan that `beforeUp` carries out, for each stack among the targets. It writes nothing. */
export async function planBeforeUp(options: PlanBeforeUpOptions): Promise<PlanResult> {
  const own = { ...(await checked(options)), offline: true };
  const [{ scanForPlan, toPlanResult }, { assemble }] = await Promise.all([
    import('../planner/scan-for-plan.js'),
    import('../plan/assemble.js'),
  ]);
  const { fleetScan, context } = await scanForPlan(own);
  const stacks = stacksOf(fleetScan);
  const intents = [];
  for (const stack of stacks) {
    const updateOf = await updatesOf(stack, own, context.now);
    intents.push(
      ...stack.subjects.flatMap((subject) => intentsBeforeUp(subject, updateOf(subject), context.now)),
    );
  }
  // An owed edit is held back for a reason of its own, and no --write-config would release it.
  const content = assemble(intents, stacks, { ...context, edits: [], writeConfig: true });
  const planned = toPlanResult(fleetScan, { origin: { type: 'repair' }, ...content }, own);
  return { ...planned, findings: [], notices: stacks.flatMap(refreshNotices) };
}

/** Without `run`, the result of a plan that is not applied. */
export function beforeUpResult(
  { plan: { heldBack }, states, notices }: PlanResult,
  run?: RunResult,
): BeforeUpResult {
  const failed = new Map(
    run?.states.filter(({ status }) => status !== 'ok').map((state) => [state.source, state]),
  );
  return {
    ...(run ?? { schemaVersion: 1, run: null, findings: [], changes: [], outcomes: [] }),
    ok: run?.ok !== false && heldBack.length === 0,
    states: states.map((state) => ({ ...state, ...failed.get(state.source) })),
    heldBack,
    notices,
  };
}

/**
 * Makes a stack's next update safe from the starts that AWS computed, by clearing them in the stack. A pause is kept,
 * and moved to a run of the program's recurrence. `beforeUp` calls no scaling service, and `rollback` undoes its run. The call rejects
 * if the stack could not be read or written.
 */
export async function beforeUp(
  stack: PulumiStack | Target | string,
  options: BeforeUpOptions = {},
): Promise<BeforeUpResult> {
  const { cwd, dataDir, settings, signal, onEvent } = await checked({ ...options, targets: [stack] });
  const own = { cwd, dataDir, settings, signal, onEvent, targets: [stack] };
  const planned = await planBeforeUp(own);
  const run = await apply(planned.plan, own);
  const failure = run.outcomes.find(({ error }) => error)?.error;
  if (failure) throw new SchedfixError(failure.code, failure.message);
  signal?.throwIfAborted();
  return beforeUpResult(planned, run);
}
