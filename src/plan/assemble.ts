import { isAction } from '../kinds/index.js';
import { hasIdentity, nameKey, placeKey } from '../kinds/keys.js';
import { groupBy } from '../model/collections.js';
import type { AnyPlan, AwsStep, Entry, StateStep } from '../model/plan.js';
import type { ScannedState } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import { awsStep, pulumiStep } from './aws-step.js';
import { planConfiguration } from './configuration-entries.js';
import { failedGuard } from './guards.js';
import { holdBack, type Intent, type PlanContext } from './intent.js';
import { withObstacles } from './obstacles.js';
import { stateStep } from './state-step.js';

function isViaPulumi({ location }: ScannedState, { via }: PlanContext): boolean {
  return via === 'pulumi' && location.type === 'pulumi-cli';
}

/** Pulumi's refresh copies the live values of every resource that it updates, so such a copy is not held back. */
function withoutRefreshed(intents: readonly Intent[]): Intent[] {
  const refreshed = new Set(intents.filter(isFree).map(({ subject }) => subject));
  return intents.filter((intent) => isFree(intent) || !intent.copiesLive || !refreshed.has(intent.subject));
}

function isFree({ obstacles }: Intent): boolean {
  return obstacles.length === 0;
}

/** Each live resource's AWS repairs as one write, made by the first of the resources that share it. */
function writesBySubject(accepted: readonly Intent[], context: PlanContext): Map<Subject, AwsStep | null> {
  const toAws = context.via === 'state' ? [] : accepted.filter(({ target }) => target === 'aws');
  const shared = groupBy(toAws, ({ subject }) =>
    isAction(subject) && hasIdentity(subject) ? placeKey(subject.place) + nameKey(subject) : subject,
  );
  return new Map(
    Array.from(shared.values(), (intents) => [
      intents[0].subject,
      awsStep(intents[0].subject, intents, context),
    ]),
  );
}

/** A write whose guard fails already would only be refused by `apply`. */
function withFailedGuards(intents: readonly Intent[], context: PlanContext): Intent[] {
  const writeOf = writesBySubject(intents.filter(isFree), context);
  return intents.map((intent) => {
    const write = intent.target === 'aws' && isFree(intent) && writeOf.get(intent.subject);
    const failure = write && failedGuard(write, context.now);
    return failure ? { ...intent, obstacles: [{ reason: failure.message, flag: null }] } : intent;
  });
}

function stepsFor(
  state: ScannedState,
  intents: readonly Intent[],
  writeOf: ReadonlyMap<Subject, AwsStep | null>,
  context: PlanContext,
): StateStep[] {
  const viaPulumi = isViaPulumi(state, context);
  const route = viaPulumi || context.via === 'state' ? 'apply' : 'aws';
  const bySubject = [...groupBy(intents, ({ subject }) => subject)];
  const writes = bySubject.flatMap(([subject]) => writeOf.get(subject) ?? []);
  const patches = bySubject.flatMap(([subject, own]) => stateStep(subject, own, route, context) ?? []);
  const steps = [...writes, ...patches];
  return viaPulumi && steps.length > 0 ? [pulumiStep(patches, writes, context)] : steps;
}

/** Turns intents into steps, and lists each one that it leaves out. */
export function assemble(
  wanted: readonly Intent[],
  states: readonly ScannedState[],
  context: PlanContext,
): Pick<AnyPlan, 'entries' | 'heldBack'> {
  const wantedIn = groupBy(wanted, ({ subject }) => subject.source);
  const intents = states.flatMap((state) => {
    const own = wantedIn.get(state.source)?.map((intent) => withObstacles(intent, state, context)) ?? [];
    return isViaPulumi(state, context) ? withoutRefreshed(own) : own;
  });
  const edits = wanted.filter(({ target }) => target === 'configuration');
  const others = withFailedGuards(
    intents.filter(({ target }) => target !== 'configuration'),
    context,
  );
  const accepted = others.filter(isFree);
  const heldBack = others.filter((intent) => !isFree(intent)).map((intent) => holdBack(intent));

  const writeOf = writesBySubject(accepted, context);
  const bySource = groupBy(accepted, ({ subject }) => subject.source);
  const { output } = context;
  const entries = states.flatMap((state): Entry[] => {
    const { source, tool, location, hash } = state;
    const steps = stepsFor(state, bySource.get(source) ?? [], writeOf, context);
    if (steps.length === 0) return [];
    return [{ type: 'state', source, tool, location, hash, ...(output !== undefined && { output }), steps }];
  });

  const configuration = planConfiguration(edits, context.edits, context);
  return {
    entries: [...entries, ...configuration.entries],
    heldBack: [...heldBack, ...configuration.heldBack],
  };
}
