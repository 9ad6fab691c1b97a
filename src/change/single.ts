// Objections that follow from one action's own values, whatever the other actions on its group or target do.
import { disorder } from '../forecast/bounds.js';
import { runsOnlyAtStart, secondBefore } from '../forecast/runs.js';
import { windowOf } from '../kinds/index.js';
import { count } from '../model/text.js';
import { SIZE_FIELDS, type ActionValues, type Instant } from '../model/values.js';
import { isRate, parseExpression } from '../schedule/expression.js';
import { countOccurrences, isOccurrence, nextOccurrence } from '../schedule/occurrences.js';
import { retimingRisk } from '../schedule/retiming.js';
import { hasValues, sameValue } from '../schedule/same-value.js';
import { isComputedStart, isRetimed, landed } from '../schedule/start.js';
import { sameZone } from '../schedule/zone.js';
import type { Update } from './change.js';
import type { Objection } from './objection.js';

function whyRefused({ kind, before, after }: Update, now: Instant): string | undefined {
  const { schedule, startTime, endTime } = after;
  const expression =
    schedule !== null && schedule !== before.schedule ? parseExpression(kind, schedule) : null;
  if (expression?.type === 'invalid') return expression.reason;
  // A Pulumi secret reads as unset on both sides.
  const loses = (has: (values: ActionValues) => boolean): boolean => has(before) && !has(after);
  if (loses((values) => values.schedule !== null || runsOnlyAtStart(kind, values)))
    return 'It would have no time to run at.';
  if (loses((values) => SIZE_FIELDS.some((field) => values[field] !== null))) return 'It would set no size.';
  const sizes = disorder(after);
  if (sizes) return `Its sizes would be out of order: ${sizes.words}.`;
  const isBackwards = startTime !== null && endTime !== null && endTime <= startTime;
  return (
    windowOf(kind).whyRefused(after, now) ??
    (isBackwards ? 'Its end would not come after its start.' : undefined)
  );
}

/** Why an update may move every run of a `rate()`. */
export function whyPhaseLost({ kind, address, before, after }: Update): string | undefined {
  const isKept = isRate(kind, after) && sameValue('schedule', before.schedule, after.schedule);
  const isAdrift = before.startTime === null && after.startTime === null && !after.disabled;
  if (!windowOf(kind).restartsRate || !isKept || !isAdrift || hasValues(before, after)) return undefined;
  return `The rate() of ${address} has no start, so an update may make it count afresh, and move every run.`;
}

function refusal(update: Update, now: Instant): Objection | undefined {
  const { kind, name, address, after } = update;
  const why = whyRefused(update, now);
  if (why) return { type: 'refusal', name, reason: `AWS would refuse the result. ${why}` };

  const { startTime, endTime } = landed(kind, after, now);
  if (startTime === null || endTime === null || startTime < endTime) return undefined;
  const reason = `No run of ${address} is left before its end at ${endTime}, so AWS would refuse the write. Delete the schedule, or give it a later end.`;
  return { type: 'refusal', name, reason, hasExpired: true };
}

/** A run that a new expression or zone makes go wrong. `kept-start`: the cause is a start left over from the old timing. */
export interface RunFault {
  readonly cause: 'kept-start' | 'clock-jump';
  readonly reason: string;
  /** For a `clock-jump`: the advice, such as when to try again. */
  readonly way?: string;
}

function whatKeptStartDoes({ kind, before, after }: Update, now: Instant): string | undefined {
  const [window, start] = [windowOf(kind), after.startTime];
  if (start === null || start !== before.startTime || start <= now) return undefined;
  const [held, isRun] = [window.runHeldFor(start), window.runAtStart(after) !== null];
  if (
    (isRun || window.mayRunAtStart) &&
    isOccurrence(kind, before, held) &&
    isOccurrence(kind, after, held) === false
  )
    return `would leave its start, ${start}, ${isRun ? 'as' : 'which AWS may count as'} one more run at the old time`;
  if (!isComputedStart(kind, before, now)) return undefined;
  const skipped = countOccurrences(kind, after, now, secondBefore(start));
  return skipped
    ? `would keep its start, ${start}, and so skip ${count(skipped, 'run')} from ${String(nextOccurrence(kind, after, now))}`
    : undefined;
}

export function runFault(update: Update, now: Instant): RunFault | undefined {
  const { kind, address, before, after } = update;
  if (!isRetimed(before, after) || after.disabled) return undefined;
  const change = `Changing the ${sameZone(before.timeZone, after.timeZone) ? 'expression' : 'zone'} of ${address}`;
  const byStart = whatKeptStartDoes(update, now);
  if (byStart) return { cause: 'kept-start', reason: `${change} ${byStart}.` };
  const risk = retimingRisk(kind, before, after, now);
  if (!risk) return undefined;
  const way =
    risk.safeFrom === null ? 'No moment in the next two days is safe.' : `Try again from ${risk.safeFrom}.`;
  return { cause: 'clock-jump', reason: `${change} now would ${risk.effect} a run.`, way };
}

export function ownObjections(update: Update, now: Instant): Objection[] {
  const refused = refusal(update, now);
  if (refused) return [refused];
  const adrift = whyPhaseLost(update);
  if (adrift) return [{ type: 'skipped-run', name: update.name, reason: adrift }];
  const fault = runFault(update, now);
  if (!fault) return [];
  return [
    { type: 'skipped-run', name: update.name, reason: [fault.reason, fault.way ?? []].flat().join(' ') },
  ];
}
