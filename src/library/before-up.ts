import { SchedfixError } from '../model/errors.js';
import type { Target } from '../model/location.js';
import type { PulumiStack } from '../model/pulumi-stack.js';
import type { RunResult } from '../model/results.js';
import { intentsBeforeUp } from '../rules/before-up.js';
import { checked } from './check.js';
import { apply, type RunOptions } from './runs.js';

export type BeforeUpOptions = Pick<RunOptions, 'cwd' | 'dataDir' | 'settings' | 'signal' | 'onEvent'>;

/**
 * Makes a stack's next update safe from the starts that AWS computed, by clearing them in the stack. It calls no
 * scaling service, and `rollback` undoes it. It rejects if the stack could not be read or written.
 */
export async function beforeUp(
  stack: PulumiStack | Target | string,
  options: BeforeUpOptions = {},
): Promise<RunResult> {
  const { cwd, dataDir, settings, signal, onEvent } = await checked({ ...options, targets: [stack] });
  const own = { cwd, dataDir, settings, signal, onEvent, targets: [stack], offline: true };
  const [{ surveyForPlan, toPlanResult }, { assemble }] = await Promise.all([
    import('../planner/survey.js'),
    import('../plan/assemble.js'),
  ]);
  const { surveyed, context } = await surveyForPlan(own);
  const { states, result } = surveyed;
  const obstacle =
    result.states.find(({ error }) => error)?.error ?? states.find(({ readOnly }) => readOnly)?.readOnly;
  // A stack that an earlier run left half written is reported, and is not among the states.
  const problem = obstacle ?? (states.length === 0 ? result.states[0]?.problems?.[0] : undefined);
  if (problem) throw new SchedfixError(problem.code, problem.message);

  const intents = states.flatMap(({ subjects }) =>
    subjects.flatMap((subject) => intentsBeforeUp(subject, result.now)),
  );
  const content = assemble(intents, states, { ...context, edits: [] });
  const { plan } = toPlanResult(surveyed, { origin: { type: 'repair' }, ...content }, own);
  const run = await apply(plan, own);
  const failure = run.outcomes.find(({ error }) => error)?.error;
  if (failure) throw new SchedfixError(failure.code, failure.message);
  signal?.throwIfAborted();
  return { ...run, states: result.states };
}
