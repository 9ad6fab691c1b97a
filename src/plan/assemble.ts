import { groupBy } from '../model/collections.js';
import { actionKey } from '../model/keys.js';
import type { AwsStep, Entry, HeldBack, PatchStateStep, Plan, StateStep } from '../model/plan.js';
import type { ScannedState } from '../model/scanned.js';
import { awsStep } from './aws-step.js';
import type { PlanContext } from './choices.js';
import { planConfiguration, type Weighed } from './configuration-entries.js';
import { obstaclesTo } from './obstacles.js';
import { holdBack, type Proposal } from './proposal.js';
import { pulumiStep } from './pulumi-step.js';
import { stateStep } from './state-step.js';

function weigh(state: ScannedState, context: PlanContext): Weighed[] {
  const subjects = new Map(state.subjects.map((subject) => [subject.address, subject]));
  return state.findings.flatMap(({ rule, address, repairs }) => {
    const subject = subjects.get(address);
    if (!subject) return [];
    return repairs.map((repair) => {
      const proposal = { ...repair, rule, subject };
      return { proposal, obstacles: obstaclesTo(proposal, state, context) };
    });
  });
}

/** An action that several resources share is written by the first of them alone. */
function claim(step: AwsStep, written: Set<string>): boolean {
  if (step.type !== 'put-action') return true;
  const key = actionKey(step.ref.scope, step.ref);
  return !written.has(key) && Boolean(written.add(key));
}

function stepsFor(
  state: ScannedState,
  proposals: readonly Proposal[],
  written: Set<string>,
  context: PlanContext,
): StateStep[] {
  const viaPulumi = context.via === 'pulumi' && state.location.type === 'pulumi-cli';
  const route = viaPulumi || context.via === 'state' ? 'apply' : 'aws';
  const writes: AwsStep[] = [];
  const patches: PatchStateStep[] = [];
  for (const [subject, own] of groupBy(proposals, (proposal) => proposal.subject)) {
    const write =
      context.via === 'state'
        ? null
        : awsStep(
            subject,
            own.filter(({ target }) => target === 'aws'),
            context,
          );
    if (write && claim(write, written)) writes.push(write);
    const patch = stateStep(subject, own, route, context);
    if (patch) patches.push(patch);
  }
  const steps = [...writes, ...patches];
  return viaPulumi && steps.length > 0 ? [pulumiStep(patches, writes, context)] : steps;
}

/** Turns findings into steps, and lists each repair that it leaves out. */
export function assemble(
  states: readonly ScannedState[],
  context: PlanContext,
): Pick<Plan, 'entries' | 'heldBack'> {
  const entries: Entry[] = [];
  const heldBack: HeldBack[] = [];
  const edits: Weighed[] = [];
  const written = new Set<string>();

  for (const state of states) {
    const accepted: Proposal[] = [];
    for (const { proposal, obstacles } of weigh(state, context)) {
      if (proposal.target === 'configuration') edits.push({ proposal, obstacles });
      else if (obstacles.length > 0) heldBack.push(holdBack(proposal, obstacles));
      else accepted.push(proposal);
    }
    const steps = stepsFor(state, accepted, written, context);
    const { source, tool, location, hash } = state;
    const { output } = context;
    if (steps.length > 0)
      entries.push({
        type: 'state',
        source,
        tool,
        location,
        hash,
        ...(output !== undefined && { output }),
        steps,
      });
  }

  const configuration = planConfiguration(
    edits,
    states.flatMap(({ subjects }) => subjects),
  );
  return {
    entries: [...entries, ...configuration.entries],
    heldBack: [...heldBack, ...configuration.heldBack],
  };
}
