import { declaredValue } from '../model/resource.js';
import { count } from '../model/text.js';
import type { Instant } from '../model/values.js';
import { parseExpression } from '../schedule/expression.js';
import { nextOccurrence } from '../schedule/occurrences.js';
import { sameValue } from '../schedule/same-value.js';
import { retimingRisk, type RetimingRisk } from '../schedule/retiming.js';
import { afterPut } from '../schedule/start.js';
import { findZone, offsetMinutes } from '../schedule/zone.js';
import { defineRule } from './rule.js';
import { mayRunAgain } from './shared/lifetime.js';
import { lossOf, restore } from './shared/restore.js';
import { toolWords } from './shared/words.js';

function describeShift(zone: string, at: Instant): string {
  const offset = offsetMinutes(zone, at);
  if (offset === 0)
    return 'Its next run is on time, but its runs will shift whenever that zone differs from UTC.';
  const [hours, minutes] = [Math.floor(Math.abs(offset) / 60), Math.abs(offset) % 60];
  const span = [hours && count(hours, 'hour'), minutes && count(minutes, 'minute')].filter(Boolean).join(' ');
  return `Its clock has shifted, so a run that is set for a time of day comes ${span} ${offset > 0 ? 'late' : 'early'}.`;
}

function describeRisk({ effect, safeFrom }: RetimingRisk): string {
  return `Changing the zone now would ${effect} a run.${safeFrom ? ` It is safe from ${safeFrom}.` : ''}`;
}

export default defineRule({
  id: 'lost-timezone',
  title: 'AWS has lost a time zone',
  severity: 'error',
  kinds: ['group-schedule', 'target-action'],
  blamesProvider: true,
  needs: 'live',
  judge(action, { now }) {
    const loss = lossOf(action, 'timeZone');
    if (!loss?.live.schedule || parseExpression(action.kind, loss.live.schedule).type === 'rate') return null;
    const { kind } = action;
    const timeZone = loss.intent.value;
    // A zone that AWS refuses was never there to lose.
    if (!findZone(timeZone)) return null;
    if (!mayRunAgain(kind, loss.live, now) && !mayRunAgain(kind, { ...loss.live, timeZone }, now))
      return null;

    const message = `AWS runs this action in UTC, though it should run in ${timeZone}.`;
    // After a failed apply, say, the zone belongs to an expression that AWS never took.
    const meantFor =
      (action.tool === 'pulumi' ? declaredValue(action.declared, 'schedule') : null) ??
      action.stored?.schedule ??
      null;
    if (!sameValue('schedule', meantFor, loss.live.schedule))
      return {
        field: 'timeZone',
        message,
        consequence: `AWS has another expression too, "${loss.live.schedule}", whose runs would move if the zone came back alone.`,
        advice: `Refresh and ${toolWords(action).apply}, which sends the zone together with its expression.`,
      };

    // A lost start comes back in the same write, and no run comes before it.
    const startTime =
      loss.live.startTime ?? (kind === 'target-action' ? action.stored?.startTime : null) ?? null;
    const before = { ...loss.live, startTime };
    const risk = retimingRisk(kind, before, { ...afterPut(kind, before, [], now), timeZone }, now);
    // Daylight saving may have changed the offset by then.
    const nextRun = nextOccurrence(
      kind,
      { ...loss.live, timeZone },
      startTime && startTime > now ? startTime : now,
    );
    return {
      field: 'timeZone',
      message,
      consequence: describeShift(timeZone, nextRun ?? now),
      repairs: [
        restore(action, loss, now, 'Put the zone back in AWS.', risk ? describeRisk(risk) : undefined),
      ],
    };
  },
});
