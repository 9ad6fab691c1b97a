// The objections that one action's own values give rise to, whatever its neighbours do.
import { disorder } from '../forecast/bounds.js';
import { runsOnlyAtStart } from '../forecast/runs.js';
import { windowOf } from '../kinds/index.js';
import { SIZE_FIELDS, type ActionValues, type Instant } from '../model/values.js';
import { parseExpression } from '../schedule/expression.js';
import { isOccurrence } from '../schedule/occurrences.js';
import { retimingRisk } from '../schedule/retiming.js';
import { isRetimed, landed } from '../schedule/start.js';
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

function refusal(update: Update, now: Instant): Objection | undefined {
  const { kind, name, address, after } = update;
  const why = whyRefused(update, now);
  if (why) return { type: 'refusal', name, reason: `AWS would refuse the result. ${why}` };
  const { startTime, endTime } = landed(kind, after, now);
  if (startTime === null || endTime === null || startTime < endTime) return undefined;
  const reason = `No run of ${address} is left before its end at ${endTime}, so AWS would refuse the write. Delete the schedule, or give it a later end.`;
  return { type: 'refusal', name, reason, hasExpired: true };
}

function whyRunMoves({ kind, address, before, after }: Update, now: Instant): string | undefined {
  if (!isRetimed(before, after)) return undefined;
  const change = `Changing the ${sameZone(before.timeZone, after.timeZone) ? 'expression' : 'zone'} of ${address}`;
  const start = windowOf(kind).runAtStart(after);
  if (
    start !== null &&
    start === before.startTime &&
    isOccurrence(kind, before, start) &&
    isOccurrence(kind, after, start) === false
  )
    return `${change} would leave its start, ${start}, as one more run at the old time.`;
  const risk = retimingRisk(kind, before, after, now);
  if (!risk) return undefined;
  const way =
    risk.safeFrom === null ? 'No moment in the next two days is safe.' : `Try again from ${risk.safeFrom}.`;
  return `${change} now would ${risk.effect} a run. ${way}`;
}

export function ownObjections(update: Update, now: Instant): Objection[] {
  const refused = refusal(update, now);
  if (refused) return [refused];
  const reason = whyRunMoves(update, now);
  return reason ? [{ type: 'skipped-run', name: update.name, reason }] : [];
}
