import { intended } from '../model/intended.js';
import { isAction, type ActionKind } from '../model/resource.js';
import { isCopy, type ScannedState } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import { ACTION_FIELDS } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import type { PlanContext } from './choices.js';
import type { Obstacle, Proposal } from './proposal.js';

function agree(one: Subject<ActionKind>, other: Subject<ActionKind>): boolean {
  // A group schedule's stored start is only the run that was next when it was last read.
  const fields = ACTION_FIELDS.filter((field) => field !== 'startTime' || one.kind === 'target-action');
  return fields.every((field) =>
    sameValue(field, intended(one, field)?.value ?? null, intended(other, field)?.value ?? null),
  );
}

function* toAwsWrite({ subject }: Proposal, state: ScannedState, context: PlanContext): Generator<Obstacle> {
  const { liveMode, via, output, fleet } = context;
  if (liveMode !== 'aws') yield { reason: 'Nothing is written to AWS under --live-from.', flag: null };
  if (via === 'pulumi' && state.location.type !== 'pulumi-cli')
    yield { reason: '--via pulumi works only on a pulumi:DIR target.', flag: '--via aws' };
  if (via === undefined && (isCopy(state) || output !== undefined))
    yield { reason: 'This is a copy of a state, and may be old.', flag: '--via aws' };
  if (subject.accountAssumed)
    yield {
      reason: 'The resource has no ARN, so its account is a guess.',
      flag: `--account ${String(subject.place.account)}`,
    };
  if (isAction(subject) && !fleet.twinsOf(subject).every((twin) => agree(subject, twin)))
    yield { reason: 'Another resource manages the same action, and intends other values.', flag: null };
}

function* toStateRoute({ subject, changes }: Proposal): Generator<Obstacle> {
  if (changes.some(({ to }) => to === null))
    yield { reason: 'No patch of state moves a start in AWS.', flag: '--via aws' };
  else if (changes.some(({ field }) => subject.ignored?.includes(field)))
    yield {
      reason: 'The next apply would not send the value, since its changes are ignored.',
      flag: '--via aws',
    };
}

/** What keeps one repair out of the plan. None means that it goes in. */
export function obstaclesTo(proposal: Proposal, state: ScannedState, context: PlanContext): Obstacle[] {
  const { rule, optIn, target } = proposal;
  const obstacles: Obstacle[] = [];
  if (optIn !== undefined && !context.allow?.includes(rule))
    obstacles.push({ reason: optIn, flag: `--allow ${rule}` });
  if (target === 'configuration') {
    if (!context.writeConfig)
      obstacles.push({ reason: 'It edits your configuration.', flag: '--write-config' });
    return obstacles;
  }
  if (state.readOnly) return [{ reason: state.readOnly.message, flag: null }];
  if (target === 'aws')
    obstacles.push(
      ...(context.via === 'state' ? toStateRoute(proposal) : toAwsWrite(proposal, state, context)),
    );
  return obstacles;
}
