import type { Bounds } from '../forecast/bounds.js';
import { memberName, type Forecast } from '../forecast/forecast.js';
import { declaredValue, type Declared } from '../model/resource.js';
import { liveValues, type Action } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { haltedIn, type LiveParentValues, type Sizes } from '../model/values.js';
import type { Fleet } from './fleet.js';
import { defineRule } from './rule.js';
import { isActive } from './shared/lifetime.js';
import { parentWord } from './shared/words.js';

type Suspension = Partial<Pick<LiveParentValues, 'suspended' | 'halted'>>;

/** What is suspended on an action's group or target: from AWS, else from state, else from the configuration. */
function suspensionOf(action: Action, fleet: Fleet): Suspension {
  const known = liveValues(action.parent) ?? fleet.parentOf(action)?.stored;
  if (known) return known;
  const declared: Declared<Suspension> = fleet.parentOf(action)?.declared ?? {};
  return { suspended: declaredValue(declared, 'suspended'), halted: declaredValue(declared, 'halted') };
}

/** The suspensions that a plan is to blame for: those that it adds, or all of them for an action that it creates. */
function suspensionByPlan(action: Action, fleet: Fleet): Suspension {
  const { priorParent, family } = fleet.forecastOf(action);
  const isUpdated = family.resource?.planned === 'update';
  const after: Suspension = (isUpdated && family.resource.stored) || suspensionOf(action, fleet);
  if (action.planned === 'create') return after;
  const before: Suspension = (isUpdated && priorParent?.stored) || after;
  const added = after.halted?.split(',').filter((process) => !before.halted?.includes(process));
  return { suspended: after.suspended && !before.suspended, halted: haltedIn(added ?? []) };
}

/** The processes that a run needs. Raising only the maximum, or lowering only the minimum, needs neither. */
function processesFor({ minSize, maxSize, desiredCapacity }: Sizes, before: Bounds): string[] {
  const [min, max, held] = [before.minSize.value, before.maxSize.value, before.desiredCapacity.value];
  const exceeds = (size: number | null, other: number | null): boolean =>
    size !== null && other !== null && size > other;
  const launches = exceeds(minSize, held ?? min) || exceeds(desiredCapacity, held ?? max);
  const terminates =
    exceeds(held ?? max, maxSize) ||
    exceeds(held ?? min, desiredCapacity) ||
    (held === null && (desiredCapacity === 0 || maxSize === 0));
  return [...(launches ? ['Launch'] : []), ...(terminates ? ['Terminate'] : [])];
}

function processesNeededBy(action: Action, { expected }: Forecast): string[] {
  const name = memberName(action);
  return expected
    .momentsOf(name)
    .flatMap(({ before, runs }) =>
      runs.flatMap((run) =>
        run.action.name === name && !run.failure ? processesFor(run.action, before) : [],
      ),
    );
}

export default defineRule({
  id: 'suspended-schedule',
  title: 'Scheduled scaling is suspended',
  severity: 'warning',
  kinds: ['group-schedule', 'target-action'],
  preApply: true,
  reachesUnchanged: true,
  judge(action, { now, fleet }) {
    const { suspended, halted } = (action.planned ? suspensionByPlan : suspensionOf)(action, fleet);
    if (!(suspended || halted) || !isActive(action, now)) return null;
    const when = action.planned ? ' once this plan is applied' : '';
    if (suspended)
      return {
        field: null,
        message: `Scheduled scaling is suspended on this action's ${parentWord(action)}${when}.`,
        consequence: 'The action will not run until it is resumed, and missed runs are not made up.',
        advice:
          action.kind === 'group-schedule'
            ? "Unless that is meant, resume the group's ScheduledActions process."
            : "Unless that is meant, set ScheduledScalingSuspended to false in the target's suspended state.",
      };

    const needed = processesNeededBy(action, fleet.forecastOf(action));
    const lacking = halted?.split(',').filter((process) => needed.includes(process)) ?? [];
    if (lacking.length === 0) return null;
    const [names, isOne] = [listOf(lacking), lacking.length === 1];
    const effect = lacking.map((process) => (process === 'Launch' ? 'started' : 'stopped')).join(' or ');
    return {
      field: null,
      message: `${names} ${isOne ? 'is' : 'are'} suspended on this action's group${when}.`,
      consequence: `The action runs and sets the sizes, but no instance is ${effect}.`,
      advice: `Unless that is meant, resume the group's ${names} ${isOne ? 'process' : 'processes'}.`,
    };
  },
});
