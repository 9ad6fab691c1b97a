import type { Update } from '../change/change.js';
import { runFault } from '../change/single.js';
import { memberName } from '../forecast/forecast.js';
import { scheduledAction } from '../forecast/simulation.js';
import { asApplied } from '../forecast/values.js';
import { declaredStart, isIgnored } from '../kinds/effective.js';
import { windowOf } from '../kinds/index.js';
import type { Repair } from '../model/finding.js';
import { declaredValue } from '../model/resource.js';
import { liveValues, type Action, type Subject } from '../model/subject.js';
import { shellWord } from '../model/text.js';
import type { ActionValues, Instant } from '../model/values.js';
import { restoredZone } from '../schedule/intended.js';
import { isOccurrence } from '../schedule/occurrences.js';
import { firstRunFrom, pausedUntil } from '../schedule/start.js';
import { defineRule, type RuleContext, type Verdict } from './rule.js';
import { dropLiveStart } from './shared/start.js';
import { toolWords } from './shared/words.js';

/** Dropping the start of a paused schedule would lift the pause. */
function moveToRun(values: ActionValues, start: Instant, now: Instant): Repair {
  const optIn = 'Someone may have chosen this start on purpose.';
  const resumed = pausedUntil('group-schedule', values, now) && firstRunFrom('group-schedule', values, start);
  if (!resumed) return dropLiveStart(start, optIn);
  return {
    target: 'aws',
    summary: `Move the start on to the first run after it, ${resumed}, so that the schedule stays paused.`,
    changes: [{ field: 'startTime', from: start, to: resumed }],
    optIn,
  };
}

function adviceOnPlan({ tool, address }: Action): string {
  return tool === 'pulumi'
    ? 'Run "schedfix before-up", or beforeUp in an Automation API program, and preview again.'
    : `Plan with ${shellWord(`-replace=${address}`)}, so that AWS computes a new start. Or make the change with "schedfix migrate".`;
}

function startOffCron(schedule: Subject<'group-schedule'>, now: Instant): Verdict | null {
  const values = schedule.planned ? schedule.stored : liveValues(schedule.live);
  const start = values?.startTime;
  if (!values?.schedule || !start || start <= now) return null;
  if ((declaredValue(schedule.declared, 'startTime') ?? now) > now) return null;
  // Every apply sends such a start afresh, so no repair would last.
  if (schedule.fromClock?.includes('startTime') && !isIgnored(schedule, 'startTime')) return null;
  // A start that fits a lost zone is right: it is the zone that is wrong.
  const zones = [values.timeZone, restoredZone(schedule, values.timeZone)];
  if (zones.some((timeZone) => isOccurrence(schedule.kind, { ...values, timeZone }, start) !== false))
    return null;

  return {
    field: 'startTime',
    message: `The start ${schedule.planned ? `that this ${toolWords(schedule).apply} sends` : 'in AWS'}, ${start}, is no run of "${values.schedule}" in ${values.timeZone ?? 'UTC'}.`,
    consequence: 'A start is itself a run: the group will be resized then, and not before.',
    repairs: [moveToRun(values, start, now)],
  };
}

/** A planned update of an action: its values before and after the apply. */
function plannedUpdate(action: Action, { fleet }: RuleContext): Update | undefined {
  if (action.planned !== 'update') return undefined;
  const name = memberName(action);
  const stored = fleet.forecastOf(action).memberFor(action).prior?.stored;
  if (!stored) return undefined;
  const { source, address, kind } = action;
  const [before, after] = [
    scheduledAction({ kind, name }, stored),
    scheduledAction({ kind, name }, asApplied(action, stored)),
  ];
  return { source, address, kind, name, before, after };
}

/** The usual advice, a new start, would end a pause, and would not last where the configuration declares the start. */
function adviceOnStart(action: Action, update: Update | undefined, now: Instant): string {
  const until = update && pausedUntil(action.kind, update.before, now);
  const { apply, configuration } = toolWords(action);
  if (update && (until || declaredStart(action))) {
    const run = firstRunFrom(action.kind, update.after, until ?? now);
    if (run)
      return `Set the start to ${windowOf(action.kind).startFor(run)} in the ${configuration} for this ${apply}. Or make the change with "schedfix migrate", which ${until ? 'keeps the pause' : 'moves the start'}.`;
  }
  return adviceOnPlan(action);
}

export default defineRule({
  id: 'off-cron-start',
  title: 'A schedule will run once at the wrong time, or skip runs',
  severity: 'warning',
  kinds: ['group-schedule', 'target-action', 'scheduler-schedule'],
  blamesProvider: true,
  needs: 'live',
  preApply: true,
  judge(action, context) {
    const { now } = context;
    const offCron = action.kind === 'group-schedule' ? startOffCron(action, now) : null;
    if (!action.planned) return offCron;
    const update = plannedUpdate(action, context);
    if (offCron) return { ...offCron, advice: adviceOnStart(action, update, now) };
    const fault = update && runFault(update, now);
    if (!fault) return null;
    const { apply } = toolWords(action);
    const consequence = `The ${apply} succeeds, and no later plan shows it.`;
    if (fault.cause === 'clock-jump')
      return { field: 'schedule', message: fault.reason, consequence, advice: fault.way };
    // A declared start that still fits the expression is the first run that its author wants.
    const start = declaredStart(action);
    if (start && isOccurrence(action.kind, update.after, start)) return null;
    return {
      field: 'startTime',
      message: fault.reason,
      consequence,
      advice: adviceOnStart(action, update, now),
    };
  },
});
