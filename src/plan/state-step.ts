import { effectiveTiming, sendsStoredStart } from '../kinds/effective.js';
import { erasedByPut, isAction, windowOf } from '../kinds/index.js';
import type { PatchStateStep } from '../model/plan.js';
import { liveValues, type Subject } from '../model/subject.js';
import {
  touches,
  withChanges,
  type Field,
  type FieldChange,
  type FieldValues,
  type Value,
} from '../model/values.js';
import { isOccurrence, nextOccurrence } from '../schedule/occurrences.js';
import { sameValue } from '../schedule/same-value.js';
import { liveRef, mergeChanges, mergeGuards, rulesAndNotes, type Intent } from '../change/intent.js';
import { patchGuards } from '../steps/guards.js';
import type { PlanContext } from './context.js';

/** Who fixes AWS: schedfix with its own write, or the next Terraform or Pulumi apply once the state is patched. */
type Route = 'aws' | 'apply';

/** The values that state should hold. */
type StateValues = Partial<Record<Field, Value>>;

function outcomeOf(changes: readonly FieldChange[]): StateValues {
  return withChanges({}, changes);
}

/** Under `--start-time next`, a cleared start becomes the next run of what the next apply sends. */
function chosenStart({ subject, changes }: Intent, { startTime, now }: PlanContext): StateValues {
  if (startTime !== 'next' || !isAction(subject) || !touches(changes, 'startTime')) return {};
  const timing = effectiveTiming(subject);
  const next = windowOf(subject.kind).defaultStart(() => nextOccurrence(subject.kind, timing, now));
  return next !== null && (timing.endTime === null || next < timing.endTime) ? { startTime: next } : {};
}

/** Clears a stored start that the repair makes wrong: the next apply would resend it, and cause a run off the cron schedule. */
function outdatedStart({ subject, changes }: Intent, { now }: PlanContext): StateValues {
  if (!isAction(subject) || !subject.stored || !sendsStoredStart(subject)) return {};
  const [start, live] = [windowOf(subject.kind).runAtStart(subject.stored), liveValues(subject.live)];
  if (!start || start <= now || !live || !touches(changes, 'startTime', 'timeZone')) return {};
  return isOccurrence(subject.kind, withChanges(live, changes), start) === false ? { startTime: null } : {};
}

function wantedBy(intent: Intent, route: Route, context: PlanContext): StateValues {
  const { subject, target, changes } = intent;
  if (target === 'state') return { ...outcomeOf(changes), ...chosenStart(intent, context) };

  const restored = changes.filter(({ to }) => to !== null);
  if (route === 'aws') return { ...outdatedStart(intent, context), ...outcomeOf(restored) };
  // An old provider sends only what differs, and AWS deletes a start or an end that is not sent, so clear both.
  const isWindow = touches(restored, ...erasedByPut(subject.kind));
  return {
    ...(isWindow && { startTime: null, endTime: null }),
    // Storing what AWS really has makes the next apply see a difference, and send the declared value.
    ...outcomeOf(restored.map((change) => ({ ...change, to: change.from }))),
    ...outdatedStart(intent, context),
  };
}

/** An AWS write carries its own notes. Where there is none, the patch carries them. */
function patchNotes({ target, notes = [] }: Intent, route: Route, { via }: PlanContext): readonly string[] {
  if (target === 'state') return notes;
  if (route === 'aws') return [];
  return via === 'state'
    ? [...notes, 'AWS stays wrong until your next apply, which restores the value only if it is declared.']
    : notes;
}

/** Everything that one resource's repairs change in state, as a single patch. */
export function stateStep(
  subject: Subject,
  intents: readonly Intent[],
  route: Route,
  context: PlanContext,
): PatchStateStep | null {
  const before: FieldValues = subject.stored ?? {};
  const wishes = intents.map((intent) => ({ intent, wanted: wantedBy(intent, route, context) }));
  // Copying a live value into state must not overwrite a stored value that an AWS repair needs.
  const forAws = wishes.filter(({ intent }) => intent.target === 'aws');
  const isReserved = (field: Field): boolean => forAws.some(({ wanted }) => field in wanted);

  const parts = wishes.flatMap(({ intent, wanted }): Intent[] => {
    const changes = (Object.entries(wanted) as [Field, Value][])
      .filter(([field]) => intent.target === 'aws' || !isReserved(field))
      .map(([field, to]) => ({ field, from: before[field] ?? null, to }))
      .filter(({ field, from, to }) => !sameValue(field, from, to));
    return changes.length > 0 ? [{ ...intent, changes, notes: patchNotes(intent, route, context) }] : [];
  });
  if (parts.length === 0) return null;

  const copiesLive = context.liveMode === 'aws' && parts.some((part) => part.copiesLive);
  const changes = mergeChanges(parts.flatMap((part) => part.changes));
  // Under `--via state` this patch triggers the next apply's write to AWS, so the patch takes over that write's time guards.
  const inherited = context.via === 'state' ? forAws.flatMap(({ intent }) => intent.guards) : [];
  return {
    type: 'patch-state',
    address: subject.address,
    kind: subject.kind,
    ...rulesAndNotes(parts),
    before,
    changes,
    guards: mergeGuards([
      ...patchGuards(subject.kind, changes, context.now),
      ...inherited.filter(({ type }) => type === 'time-ahead'),
    ]),
    ...(copiesLive && isAction(subject) && { copiedFrom: liveRef(subject) }),
  };
}
