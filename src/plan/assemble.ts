import { isAction } from '../kinds/index.js';
import { hasIdentity, nameKey, placeKey } from '../kinds/keys.js';
import { groupBy } from '../model/collections.js';
import type { AwsStep, Entry, HeldBack, Plan, StateStep } from '../model/plan.js';
import type { ScannedState } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import { awsStep } from './aws-step.js';
import type { PlanContext } from './choices.js';
import { planConfiguration } from './configuration-entries.js';
import { obstaclesTo } from './obstacles.js';
import { holdBack, type Proposal, type Weighed } from './proposal.js';
import { pulumiStep } from './pulumi-step.js';
import { stateStep } from './state-step.js';

function isViaPulumi({ location }: ScannedState, { via }: PlanContext): boolean {
  return via === 'pulumi' && location.type === 'pulumi-cli';
}

/** Pulumi's refresh copies the live values of every resource that it repairs, so that repair is not held back. */
function withoutRefreshed(weighed: readonly Weighed[]): Weighed[] {
  const refreshed = new Set(
    weighed.filter(({ obstacles }) => obstacles.length === 0).map(({ proposal }) => proposal.subject),
  );
  return weighed.filter(
    ({ proposal: { rule, subject }, obstacles }) =>
      rule !== 'drifted-action' || obstacles.length === 0 || !refreshed.has(subject),
  );
}

function weigh(state: ScannedState, context: PlanContext): Weighed[] {
  const subjects = new Map(state.subjects.map((subject) => [subject.address, subject]));
  const weighed = state.findings.flatMap(({ rule, address, repairs }) => {
    const subject = subjects.get(address);
    if (!subject) return [];
    return repairs.map((repair) => {
      const proposal = { ...repair, rule, subject };
      return { proposal, obstacles: obstaclesTo(proposal, state, context) };
    });
  });
  return isViaPulumi(state, context) ? withoutRefreshed(weighed) : weighed;
}

/** Whoever reviews a plan must see why a repair had to be allowed. */
function withOptInNoted(proposal: Proposal): Proposal {
  const { optIn, notes = [] } = proposal;
  return optIn === undefined ? proposal : { ...proposal, notes: [`Opt-in: ${optIn}`, ...notes] };
}

/** Each live resource's AWS repairs as one write, made by the first of the resources that share it. */
function writesBySubject(accepted: readonly Proposal[], context: PlanContext): Map<Subject, AwsStep | null> {
  const toAws = context.via === 'state' ? [] : accepted.filter(({ target }) => target === 'aws');
  const shared = groupBy(toAws, ({ subject }) =>
    isAction(subject) && hasIdentity(subject) ? placeKey(subject.place) + nameKey(subject) : subject,
  );
  return new Map(
    Array.from(shared.values(), (proposals) => [
      proposals[0].subject,
      awsStep(proposals[0].subject, proposals, context),
    ]),
  );
}

function stepsFor(
  state: ScannedState,
  proposals: readonly Proposal[],
  writeOf: ReadonlyMap<Subject, AwsStep | null>,
  context: PlanContext,
): StateStep[] {
  const viaPulumi = isViaPulumi(state, context);
  const route = viaPulumi || context.via === 'state' ? 'apply' : 'aws';
  const bySubject = [...groupBy(proposals, ({ subject }) => subject)];
  const writes = bySubject.flatMap(([subject]) => writeOf.get(subject) ?? []);
  const patches = bySubject.flatMap(([subject, own]) => stateStep(subject, own, route, context) ?? []);
  const steps = [...writes, ...patches];
  return viaPulumi && steps.length > 0 ? [pulumiStep(patches, writes, context)] : steps;
}

/** Turns findings into steps, and lists each repair that it leaves out. */
export function assemble(
  states: readonly ScannedState[],
  context: PlanContext,
): Pick<Plan, 'entries' | 'heldBack'> {
  const accepted: Proposal[] = [];
  const heldBack: HeldBack[] = [];
  const edits: Weighed[] = [];
  for (const { proposal, obstacles } of states.flatMap((state) => weigh(state, context))) {
    if (proposal.target === 'configuration') edits.push({ proposal, obstacles });
    else if (obstacles.length > 0) heldBack.push(holdBack(proposal, obstacles));
    else accepted.push(withOptInNoted(proposal));
  }

  const writeOf = writesBySubject(accepted, context);
  const bySource = groupBy(accepted, ({ subject }) => subject.source);
  const { output } = context;
  const entries = states.flatMap((state): Entry[] => {
    const { source, tool, location, hash } = state;
    const steps = stepsFor(state, bySource.get(source) ?? [], writeOf, context);
    if (steps.length === 0) return [];
    return [{ type: 'state', source, tool, location, hash, ...(output !== undefined && { output }), steps }];
  });

  const configuration = planConfiguration(
    edits,
    states.flatMap(({ subjects }) => subjects),
  );
  return {
    entries: [...entries, ...configuration.entries],
    heldBack: [...heldBack, ...configuration.heldBack],
  };
}
