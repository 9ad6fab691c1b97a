// What it takes to put an action back, given how it stands in AWS now.
import { isVolatile } from '../../kinds/index.js';
import type { PutActionStep } from '../../model/plan.js';
import { touches, type ActionValues, type FieldChange, type Instant } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import {
  afterPut,
  changesTo,
  isComputedStart,
  isRetimed,
  pausedUntil,
  restarted,
  sendable,
} from '../../schedule/start.js';
import { changedSince, restored } from '../changed.js';
import type { Undo } from '../step.js';

const KEEPS_START = 'keeps its new start in AWS, which takes no start in the past.';

/** Undoes a change to a start that AWS computes. AWS refuses a past start, so one that has passed is left for AWS to recompute. */
function startUndo(
  { address, ref }: PutActionStep,
  { from: original, to: written }: FieldChange,
  live: ActionValues,
  now: Instant,
): Undo {
  const change = { field: 'startTime', from: live.startTime, to: original } as const;
  if (live.startTime === original) return { changes: [], notes: [] };
  const isComputed = isComputedStart(ref.kind, live, now);
  const hasPassed = original === null || String(original) <= now;
  if (hasPassed && written === null) return { changes: [], notes: [`${address} ${KEEPS_START}`] };
  if (hasPassed && isComputed) return { changes: [], notes: [] };
  if (isComputed || live.startTime === written)
    return { changes: [hasPassed ? { ...change, to: null } : change], notes: [] };
  throw changedSince(address, 'AWS', { ...change, from: written }, live.startTime);
}

/** Throws if the undo would pair the old expression with someone's new zone, or the reverse: nobody chose that time. */
function checkTiming(
  { address, before, changes }: PutActionStep,
  live: ActionValues,
  back: ActionValues,
): void {
  const other = (['schedule', 'timeZone'] as const).find(
    (field) => !sameValue(field, before[field], back[field]),
  );
  if (other && !touches(changes, other) && isRetimed(live, back))
    throw changedSince(address, 'AWS', { field: other, from: before[other], to: before[other] }, live[other]);
}

export function reversePut(step: PutActionStep, live: ActionValues, now: Instant): Undo {
  const { address, ref, before } = step;
  const { kind } = ref;
  const moved = step.changes.find(({ field }) => isVolatile(ref, field));
  const start = moved ? startUndo(step, moved, live, now) : { changes: [], notes: [] };
  const undone = [
    ...restored(
      address,
      step.changes.filter((change) => change !== moved),
      live,
    ),
    ...start.changes,
  ];
  const back = afterPut(kind, live, undone, now);
  checkTiming(step, live, back);

  // A start belongs to its own expression and zone: the old timing if the start is restored, else the live timing.
  const source = touches(undone, 'startTime')
    ? { ...before, startTime: back.startTime }
    : afterPut(kind, live, [], now);
  const isOwnStart = back.startTime === before.startTime && !isRetimed(before, back);
  const old = (isOwnStart ? back : restarted(kind, source, back, now)) ?? back;
  const end = sendable(kind, old, now);
  const resumes =
    pausedUntil(kind, live, now) !== null &&
    pausedUntil(kind, end, now) === null &&
    end.startTime !== live.startTime;
  return {
    changes: undone.length === 0 ? [] : changesTo(kind, live, end, now),
    notes: [
      ...start.notes,
      ...(undone.length > 0 && end.startTime !== old.startTime
        ? [
            `${address} does not get back the start ${String(old.startTime)}, since AWS takes none in the past. No run changes by that. If the source declares it, take it out there.`,
          ]
        : []),
      ...(resumes ? [`${address} resumes at its next run. Any that it has skipped are not made up.`] : []),
    ],
  };
}
