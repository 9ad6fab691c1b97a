import type { Obstacle } from '../change/hold-back.js';
import type { Intent } from '../change/intent.js';
import { hasSecretTiming, windowErasure } from '../kinds/effective.js';
import { actionSpec, erasedByPut, isAction, isVolatile } from '../kinds/index.js';
import { formatPosition, type Position } from '../model/block.js';
import { cached } from '../model/collections.js';
import type { ActionKind } from '../model/resource.js';
import { isCopy, type ScannedState } from '../model/scanned.js';
import { liveValues, type Subject } from '../model/subject.js';
import { ACTION_FIELDS, touches } from '../model/values.js';
import { intended } from '../schedule/intended.js';
import { sameValue } from '../schedule/same-value.js';
import { wouldDrop } from '../steps/changed.js';
import type { PlanContext } from './context.js';
import { removalObstacles } from './removal.js';

function agree(one: Subject<ActionKind>, other: Subject<ActionKind>): boolean {
  // A group schedule's stored start is only the run that was next when it was last read.
  const fields = ACTION_FIELDS.filter((field) => !isVolatile(one, field));
  return fields.every((field) =>
    sameValue(field, intended(one, field)?.value ?? null, intended(other, field)?.value ?? null),
  );
}

const agreements = new WeakMap<readonly Subject[], boolean>();

/** Every copy of a state asks this of the same list. */
function allAgree(managers: readonly Subject<ActionKind>[]): boolean {
  return cached(agreements, managers, () => managers.every((one) => agree(managers[0] ?? one, one)));
}

/** An old provider sends only what differs from state, and AWS deletes a start or an end that is not sent. */
function* oldProviderObstacles({ subject }: Intent): Generator<Obstacle> {
  const erasure = windowErasure(subject);
  const live = isAction(subject) ? liveValues(subject.live) : null;
  if (erasure && (live?.startTime || live?.endTime))
    yield { reason: `AWS would lose a start or an end that it still has: ${erasure}`, flag: '--via aws' };
}

/** What keeps an EventBridge schedule or rule from being written, by schedfix or through Pulumi. */
function* unattachedObstacles({ subject }: Intent, { via }: PlanContext): Generator<Obstacle> {
  if (!isAction(subject)) return;
  const { isSourceOnly, hasSecretSource } = actionSpec(subject.kind);
  const member = liveValues(subject.live)?.unknownMember;
  if (isSourceOnly) yield { reason: 'schedfix changes a rule only in its source.', flag: '--via source' };
  else if (member) yield { reason: wouldDrop(member), flag: null };
  else if (via === 'pulumi' && hasSecretSource)
    yield {
      reason: "Pulumi's update would show its target's input, and may switch it on.",
      flag: '--via aws',
    };
}

function* toAwsWrite(intent: Intent, state: ScannedState, context: PlanContext): Generator<Obstacle> {
  const { subject, changes } = intent;
  const { liveMode, via, output, managersOf } = context;
  yield* unattachedObstacles(intent, context);
  if (liveMode !== 'aws')
    yield {
      reason: 'Nothing is written to AWS under --live-from: plan again without that flag.',
      flag: null,
    };
  if (via === 'pulumi' && state.location.type !== 'pulumi-cli')
    yield { reason: '--via pulumi works only on a pulumi:DIR target.', flag: '--via aws' };
  // A window repair clears both start and end after Pulumi's refresh, so even an old provider sends both.
  if (via === 'pulumi' && !touches(changes, 'startTime', 'endTime')) yield* oldProviderObstacles(intent);
  if (via === undefined && (isCopy(state) || output !== undefined))
    yield { reason: 'This is a copy of a state, and may be old.', flag: '--via aws' };
  if (subject.accountAssumed)
    yield {
      reason: 'The resource has no ARN, so its account is a guess.',
      flag: `--account ${String(subject.place.account)}`,
    };
  if (isAction(subject) && !intent.removes && !allAgree(managersOf(subject)))
    yield { reason: 'Another resource manages the same action, and intends other values.', flag: null };
}

function* toStateRoute({ subject, changes }: Intent): Generator<Obstacle> {
  if (changes.some(({ field }) => isVolatile(subject, field)))
    yield { reason: 'No patch of state moves a start in AWS.', flag: '--via aws' };
  else if (changes.some(({ field }) => subject.ignored?.includes(field)))
    yield {
      reason: 'The next apply would not send the value, since its changes are ignored.',
      flag: '--via aws',
    };
  else if (
    isAction(subject) &&
    ACTION_FIELDS.some(
      (field) => touches(changes, field) && intended(subject, field)?.origin === 'earlier-state',
    )
  )
    yield {
      reason: 'The next apply would not send a value that only an earlier state holds.',
      flag: '--via aws',
    };
}

/** Whether an earlier `--via state` repair may have cleared this start and end, so that the next apply sends both. */
function mayAwaitApply({ subject, changes }: Intent): boolean {
  const halves = erasedByPut(subject.kind);
  if (!isAction(subject) || !touches(changes, ...halves)) return false;
  const live = liveValues(subject.live);
  return (
    halves.every((half) => subject.stored?.[half] === null) &&
    halves.some((half) => live?.[half] === null && subject.declared[half] !== 'omitted')
  );
}

function* routeObstacles(intent: Intent, state: ScannedState, context: PlanContext): Generator<Obstacle> {
  if (intent.removes) {
    yield* removalObstacles(intent.subject, state, context);
    const deletes = intent.target === 'aws' && intent.subject.live.status !== 'missing';
    if (deletes && context.via !== 'state' && context.via !== 'pulumi')
      yield* toAwsWrite(intent, state, context);
  } else if (touches(intent.changes, ...(intent.subject.secret ?? []))) {
    yield { reason: 'The value is a Pulumi secret, which schedfix never changes.', flag: null };
  } else if (hasSecretTiming(intent.subject) && (intent.target === 'aws' || context.via === 'pulumi')) {
    yield {
      reason:
        'A write to AWS is checked against the expression, zone and window, and one of them is a Pulumi secret.',
      flag: intent.target === 'aws' ? null : '--via aws',
    };
  } else if (intent.target === 'state') {
    if (context.via === 'state' && mayAwaitApply(intent))
      yield {
        reason: 'The window may have been cleared so that the next apply sends all of it.',
        flag: '--via aws',
      };
  } else if (context.via === 'state') {
    yield* toStateRoute(intent);
    yield* oldProviderObstacles(intent);
  } else {
    yield* toAwsWrite(intent, state, context);
  }
}

function beingHandedOver(block: Position): string {
  return `The removed block at ${formatPosition(block)} hands it over. Apply that first, then make the change through its new owner.`;
}

/** The intent with all of its obstacles added. */
export function withObstacles(intent: Intent, state: ScannedState, context: PlanContext): Intent {
  if (intent.target === 'configuration') return intent;
  if (state.readOnly) return { ...intent, obstacles: [{ reason: state.readOnly.message, flag: null }] };
  const { handover } = intent.subject;
  if (handover) return { ...intent, obstacles: [{ reason: beingHandedOver(handover), flag: null }] };
  return { ...intent, obstacles: [...intent.obstacles, ...routeObstacles(intent, state, context)] };
}
