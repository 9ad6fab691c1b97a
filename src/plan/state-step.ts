import type { PatchStateStep } from '../model/plan.js';
import { isAction, type ActionKind } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import { withChanges, type AnyValues, type Field, type FieldChange, type Value } from '../model/values.js';
import { effectiveTiming } from '../rules/shared/effective.js';
import { declaredStart } from '../rules/shared/start.js';
import { isOccurrence, nextOccurrence } from '../schedule/occurrences.js';
import { sameValue } from '../schedule/same-value.js';
import type { PlanContext } from './choices.js';
import { liveRef } from './live-ref.js';
import { mergeChanges, rulesAndNotes, type Proposal } from './proposal.js';

function storedValues({ stored }: Subject): Partial<AnyValues> {
  return stored ?? {};
}

function store(subject: Subject, field: Field, to: Value): FieldChange[] {
  const from = storedValues(subject)[field] ?? null;
  return sameValue(field, from, to) ? [] : [{ field, from, to }];
}

/** Under `--start-time next`, a cleared start becomes the next run of what the next apply sends. */
function withStartChoice(
  subject: Subject,
  change: FieldChange,
  { startTime, now }: PlanContext,
): FieldChange {
  if (startTime !== 'next' || subject.kind !== 'group-schedule' || change.field !== 'startTime')
    return change;
  const timing = effectiveTiming(subject);
  const next = nextOccurrence(subject.kind, timing, now);
  return next !== null && (timing.endTime === null || next < timing.endTime)
    ? { ...change, to: next }
    : change;
}

/** A stored start that the write makes wrong would bring its off-cron run back with the next apply. */
function outdatedStart(
  subject: Subject,
  changes: readonly FieldChange[],
  { now }: PlanContext,
): FieldChange[] {
  if (subject.kind !== 'group-schedule' || declaredStart(subject) !== null) return [];
  const [start, live] = [subject.stored?.startTime, liveValues(subject.live)];
  if (!start || start <= now || !live || changes.every(({ field }) => field === 'endTime')) return [];
  return isOccurrence(subject.kind, withChanges(live, changes), start) === false
    ? store(subject, 'startTime', null)
    : [];
}

/** What state needs so that it agrees with AWS once `proposal` is written there. */
function followingAws({ subject, changes }: Proposal, context: PlanContext): Proposal['changes'] {
  const restored = changes
    .filter(({ to }) => to !== null)
    .flatMap(({ field, to }) => store(subject, field, to));
  return [...restored, ...outdatedStart(subject, changes, context)];
}

/** Storing what AWS really has makes the next apply see a difference, and send the declared value. */
function inPlaceOfAws({ subject, changes }: Proposal, context: PlanContext): Proposal['changes'] {
  const live = liveValues<Partial<AnyValues>>(subject.live) ?? {};
  const fields = changes.filter(({ to }) => to !== null).map(({ field }) => field);
  // An old provider sends only what differs, and AWS deletes the half of a window that is not sent.
  const isWindow =
    subject.kind === 'target-action' && fields.some((field) => field === 'startTime' || field === 'endTime');
  const window = isWindow
    ? (['startTime', 'endTime'] as const).flatMap((field) => store(subject, field, null))
    : [];
  return [
    ...window,
    ...fields.flatMap((field) => store(subject, field, live[field] ?? null)),
    ...outdatedStart(subject, changes, context),
  ];
}

/** How the faults in AWS are cured: by a write of ours, or by the owner's tool once state is patched. */
export type Route = 'aws' | 'apply';

function stateSide(proposal: Proposal, route: Route, context: PlanContext): Proposal {
  const { subject, target, changes, notes = [] } = proposal;
  if (target === 'state')
    return { ...proposal, changes: changes.map((change) => withStartChoice(subject, change, context)) };
  if (route === 'aws') return { ...proposal, changes: followingAws(proposal, context), notes: [] };
  const warning =
    context.via === 'state'
      ? ['AWS stays wrong until your next apply, which restores the value only if it is declared.']
      : [];
  return { ...proposal, changes: inPlaceOfAws(proposal, context), notes: [...notes, ...warning] };
}

/** Everything that one resource's repairs change in state, as a single patch. */
export function stateStep(
  subject: Subject,
  proposals: readonly Proposal[],
  route: Route,
  context: PlanContext,
): PatchStateStep | null {
  const sides = proposals
    .map((proposal) => stateSide(proposal, route, context))
    .filter(({ changes }) => changes.length > 0);
  if (sides.length === 0) return null;
  const copiesLive =
    context.liveMode === 'aws' &&
    sides.some(({ rule }) => rule === 'nulled-in-state' || rule === 'drifted-action');
  return {
    type: 'patch-state',
    address: subject.address,
    kind: subject.kind,
    ...rulesAndNotes(sides),
    before: storedValues(subject),
    changes: mergeChanges(sides.flatMap(({ changes }) => changes)),
    ...(copiesLive && isAction(subject) && { copiedFrom: liveRef<ActionKind>(subject) }),
  };
}
