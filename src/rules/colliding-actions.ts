import { disagree } from '../forecast/bounds.js';
import type { Forecast } from '../forecast/forecast.js';
import type { ScheduledAction, Setup } from '../forecast/simulation.js';
import { declaredStart } from '../kinds/effective.js';
import { cached, groupBy } from '../model/collections.js';
import { minutesOfWeek } from '../schedule/week.js';
import type { Fleet } from './fleet.js';
import { defineRule } from './rule.js';
import { judgeFamily, managerOf, namesOf, type FamilyVerdict } from './shared/family.js';
import { parentWord } from './shared/words.js';

/** AWS requires different start times only on an Auto Scaling group. A scalable target's actions often share one window. */
function sharedStarts(forecast: Forecast, fleet: Fleet): FamilyVerdict[] {
  const starting = forecast.members.flatMap(({ name }) => {
    const schedule = managerOf(forecast, name);
    const start = schedule?.kind === 'group-schedule' && declaredStart(schedule);
    return start && start > forecast.now ? [{ name, schedule, start }] : [];
  });
  return [...groupBy(starting, ({ start }) => start)].flatMap(([start, together]) =>
    together.flatMap(({ name, schedule }) => {
      const same = fleet.managersOf(schedule);
      const others = together.filter((other) => !same.includes(other.schedule));
      if (others.length === 0) return [];
      return {
        on: name,
        field: 'startTime',
        message: `This schedule declares the same start as ${namesOf(others)} on its group: ${start}.`,
        consequence:
          'AWS takes the first, and refuses the next with "Scheduled action with this scheduled start time already exists".',
        advice: 'Give each its own first run as its start, or remove the start from those that recur.',
      };
    }),
  );
}

function mayCollide({ actions, now }: Setup): boolean {
  const due = new Map<number, ScheduledAction[]>();
  return actions.some((action) => {
    const disagrees = (other: ScheduledAction): boolean => disagree(action, other);
    const minutes = minutesOfWeek(action.kind, action, now);
    if (minutes === null) return actions.some(disagrees);
    return minutes.some((minute) => {
      const together = cached(due, minute, () => []);
      together.push(action);
      return together.some(disagrees);
    });
  });
}

/** Groups with equal actions share one setup. */
const colliding = new WeakMap<Setup, boolean>();

/** For each action, the first minute in which it surely runs together with another action that sets different sizes. */
function sharedMinutes(forecast: Forecast): FamilyVerdict[] {
  const { applied } = forecast;
  if (!cached(colliding, applied.setup, () => mayCollide(applied.setup))) return [];
  const [conflict, result] =
    applied.setup.sizing === 'switch'
      ? ['does the opposite', 'stopped or running']
      : ['sets different sizes', 'with the sizes of either'];
  const meetings = applied.collisions().flatMap(({ at, runs }) => {
    const actions = runs.map(({ action }) => action);
    return actions.map((action) => ({
      at,
      action,
      others: actions.filter((other) => disagree(action, other)),
    }));
  });
  return Array.from(groupBy(meetings, ({ action }) => action.name).values(), ([{ at, action, others }]) => ({
    on: action.name,
    severity: 'warning',
    field: 'schedule',
    message: `This action runs in the same minute as ${namesOf(others)}, first at ${at}, and ${conflict}.`,
    consequence: `The order of the runs is not known, so the ${parentWord(forecast)} may be left ${result}.`,
    advice: 'Move the one that should win a few minutes later, or keep their days apart.',
  }));
}

export default defineRule({
  id: 'colliding-actions',
  title: 'Two actions share a start or a minute',
  severity: 'error',
  kinds: ['group-schedule', 'target-action', 'scheduler-schedule'],
  preApply: true,
  judge: judgeFamily((forecast, { fleet }) => {
    if (forecast.members.length < 2) return [];
    const refused = sharedStarts(forecast, fleet);
    const unordered = sharedMinutes(forecast).filter(
      ({ on }) => managerOf(forecast, on) && !refused.some((verdict) => verdict.on === on),
    );
    return [...refused, ...unordered];
  }),
});
