import { holdBack } from '../change/hold-back.js';
import { isAction } from '../kinds/index.js';
import { hasIdentity, nameKey, placeKey } from '../kinds/keys.js';
import { groupBy } from '../model/collections.js';
import type { AwsStep, Plan, StateEntry, StateStep } from '../model/plan.js';
import type { ScannedState } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import { awsStep, pulumiStep } from './aws-step.js';
import { planConfiguration } from './configuration-entries.js';
import { isFree, type Intent } from '../change/intent.js';
import type { PlanContext } from './context.js';
import { judgeIntents } from './objections.js';
import { withObstacles } from './obstacles.js';
import { allOrNone, deleteStep, removeStep, withRemovalUnits } from './removal.js';
import { stateStep } from './state-step.js';

function isViaPulumi({ location }: ScannedState, { via }: PlanContext): boolean {
  return via === 'pulumi' && location.type === 'pulumi-cli';
}

/** Pulumi's refresh copies the live values of every resource that it updates, so such a copy is not held back. */
function withoutRefreshed(intents: readonly Intent[]): Intent[] {
  const refreshed = new Set(intents.filter(isFree).map(({ subject }) => subject));
  return intents.filter((intent) => isFree(intent) || !intent.copiesLive || !refreshed.has(intent.subject));
}

/** Groups the AWS repairs by live resource. If several resources manage one action, the first of them makes the single write. */
function writesBySubject(accepted: readonly Intent[], context: PlanContext): Map<Subject, readonly Intent[]> {
  const toAws = context.via === 'state' ? [] : accepted.filter(({ target }) => target === 'aws');
  const shared = groupBy(toAws, ({ subject }) =>
    isAction(subject) && hasIdentity(subject) ? placeKey(subject.place) + nameKey(subject) : subject,
  );
  return new Map(Array.from(shared.values(), (intents) => [intents[0].subject, intents]));
}

/** Holding back some writes changes what the rest add up to, so the rest are judged again until no objection is left. */
function withObjections(intents: readonly Intent[], context: PlanContext): readonly Intent[] {
  const writes = intents.filter(
    (intent) => intent.target === 'aws' && isFree(intent) && context.via !== 'state',
  );
  const judged = judgeIntents(writes, context);
  if ([...judged.values()].every(isFree)) return intents.map((intent) => judged.get(intent) ?? intent);
  const objectedTo = new Map([...judged].filter(([, verdict]) => !isFree(verdict)));
  return withObjections(
    intents.map((intent) => objectedTo.get(intent) ?? intent),
    context,
  );
}

function stepsFor(
  state: ScannedState,
  intents: readonly Intent[],
  writeOf: ReadonlyMap<Subject, readonly Intent[]>,
  context: PlanContext,
): StateStep[] {
  const viaPulumi = isViaPulumi(state, context);
  const route = viaPulumi || context.via === 'state' ? 'apply' : 'aws';
  const all = [...groupBy(intents, ({ subject }) => subject)];
  const bySubject = all.filter(([, own]) => !own.some(({ removes }) => removes));
  const removed = all.flatMap(([subject, own]) =>
    isAction(subject) && own.some(({ removes }) => removes)
      ? { subject, own, shared: writeOf.get(subject) }
      : [],
  );
  const writes = bySubject.flatMap(([subject]): AwsStep | [] => {
    const shared = writeOf.get(subject);
    return (shared && awsStep(subject, shared, context)) ?? [];
  });
  const patches = bySubject.flatMap(([subject, own]) => stateStep(subject, own, route, context) ?? []);
  if (viaPulumi) return writes.length + patches.length > 0 ? [pulumiStep(patches, writes, context)] : [];
  // Deletions go first, so that a role which may not delete is refused before it has written anything.
  return [
    ...removed.flatMap(({ subject, shared }) => (shared && deleteStep(subject, shared, context)) ?? []),
    ...writes,
    ...removed.flatMap(({ subject, own }) => removeStep(subject, own, context) ?? []),
    ...patches,
  ];
}

/** The plan entries for the intents that have no obstacle. */
export function stateEntries(
  accepted: readonly Intent[],
  states: readonly ScannedState[],
  context: PlanContext,
): StateEntry[] {
  const writeOf = writesBySubject(accepted, context);
  const bySource = groupBy(accepted, ({ subject }) => subject.source);
  const { output } = context;
  return states.flatMap((state): StateEntry[] => {
    const { source, tool, location, hash } = state;
    const steps = stepsFor(state, bySource.get(source) ?? [], writeOf, context);
    if (steps.length === 0) return [];
    return [{ type: 'state', source, tool, location, hash, ...(output !== undefined && { output }), steps }];
  });
}

/** Turns repairs into steps, and lists each one that it leaves out. */
export function assemble(
  wanted: readonly Intent[],
  states: readonly ScannedState[],
  context: PlanContext,
): Pick<Plan, 'entries' | 'heldBack'> {
  const isEdit = ({ target }: Intent): boolean => target === 'configuration';
  const wantedIn = groupBy(wanted, ({ subject }) => subject.source);
  const routed = states.flatMap((state) => {
    const own = wantedIn.get(state.source)?.map((intent) => withObstacles(intent, state, context)) ?? [];
    return isViaPulumi(state, context) ? withoutRefreshed(own) : own;
  });
  const judged = withObjections(
    routed.filter((intent) => !isEdit(intent)),
    context,
  );
  const { intents, edits } = allOrNone([...judged, ...wanted.filter(isEdit)], context);
  const writes = intents.filter((intent) => !isEdit(intent));
  const configuration = planConfiguration(intents.filter(isEdit), edits, context);
  return {
    entries: withRemovalUnits(
      [...stateEntries(writes.filter(isFree), states, context), ...configuration.entries],
      edits,
    ),
    heldBack: [
      ...writes.flatMap((intent) => (isFree(intent) ? [] : holdBack(intent))),
      ...configuration.heldBack,
    ],
  };
}
