import { lostRise } from '../change/capacity.js';
import { changesByTool } from '../change/change.js';
import { disorder } from '../forecast/bounds.js';
import type { Forecast } from '../forecast/forecast.js';
import { whyRunsUnknown } from '../forecast/runs.js';
import { takesEffect, type ScheduledAction } from '../forecast/simulation.js';
import { windowOf } from '../kinds/index.js';
import { declaredValue, type Declared } from '../model/resource.js';
import type { Instant, SizeField, Sizes } from '../model/values.js';
import { isOneOff } from '../schedule/expression.js';
import { defineRule } from './rule.js';
import { describeParent } from './shared/expectation.js';
import { changesAny, FAMILY_KINDS, judgeFamily, managerOf, type FamilyVerdict } from './shared/family.js';
import { dormantUntil, FOR_EVER, lastRun } from './shared/lifetime.js';
import { implicitZeros } from './shared/sizes.js';
import { fieldWord, parentWord } from './shared/words.js';

/** An action that takes the capacity somewhere, and those whose sizes would take it back. */
interface CapacityMove {
  readonly way: 'to-zero' | 'up';
  readonly field: SizeField;
  readonly opposites: readonly ScheduledAction[];
}

const FLOORS = ['minSize', 'desiredCapacity'] as const;

const WORDS = {
  size: {
    up: { result: 'that large', verb: 'lowers', mend: 'resize' },
    'to-zero': { result: 'at zero', verb: 'raises', mend: 'resize' },
  },
  switch: {
    up: { result: 'running', verb: 'stops', mend: 'stop' },
    'to-zero': { result: 'stopped', verb: 'starts', mend: 'start' },
  },
};

function isBelow(low: number | null, high: number | null): boolean {
  return low !== null && high !== null && low < high;
}

/** A maximum above zero lets scaling policies raise the capacity. */
function raises(action: Sizes, zero: Sizes): boolean {
  return (
    FLOORS.some((field) => isBelow(0, action[field])) || (zero.maxSize === 0 && isBelow(0, action.maxSize))
  );
}

function lowers(action: Sizes, other: Sizes): boolean {
  return FLOORS.some(
    (field) => isBelow(action[field], other[field]) || isBelow(action.maxSize, other[field]),
  );
}

/**
 * The minimum or desired capacity that an action raises above the group's or target's own. A run overwrites the live minimum, so
 * the stored one counts too. The live desired capacity follows the load, and is ignored.
 */
function raisedFloor(action: Sizes, { family: { resource }, liveParent }: Forecast): SizeField | undefined {
  const declared: Declared<Sizes> = resource?.declared ?? {};
  const copies: (Partial<Sizes> | null | undefined)[] = [resource?.stored, { minSize: liveParent?.minSize }];
  return FLOORS.find((field) => {
    const own = declaredValue(declared, field);
    return (own === null ? copies.map((copy) => copy?.[field] ?? null) : [own]).some((size) =>
      isBelow(size, action[field]),
    );
  });
}

function moveOf(
  action: ScheduledAction,
  others: readonly ScheduledAction[],
  forecast: Forecast,
): CapacityMove | null {
  const zero = (['maxSize', 'desiredCapacity'] as const).find((field) => action[field] === 0);
  if (zero)
    return { way: 'to-zero', field: zero, opposites: others.filter((other) => raises(other, action)) };
  // An action that scales down from another is not a rise, even where it stops above the group's own size.
  if (others.some((other) => lowers(action, other) && !isEarlierStep(action, other, forecast))) return null;
  const lower = others.filter((other) => lowers(other, action) && !isEarlierStep(other, action, forecast));
  const field =
    raisedFloor(action, forecast) ?? (lower[0] && FLOORS.find((floor) => isBelow(0, action[floor])));
  return field ? { way: 'up', field, opposites: lower } : null;
}

/** Whether a one-off is a step on the way up to a later action. */
function isEarlierStep(step: ScheduledAction, next: ScheduledAction, forecast: Forecast): boolean {
  const runsOnce = step.schedule === null || isOneOff(step.kind, step);
  if (!runsOnce || !raisedFloor(step, forecast)) return false;
  return (lastRun(step.kind, step) ?? FOR_EVER) < (lastRun(next.kind, next) ?? '');
}

/** Every action after the next apply. An action that the apply deletes ends now. An action that AWS has deleted is still listed. */
function actionsOf(forecast: Forecast): ScheduledAction[] {
  const { members, applied, now } = forecast;
  return members.flatMap(({ kind, name, subjects, prior }) => {
    const isDeleted = prior
      ? !subjects.some(({ planned }) => planned)
      : subjects.length > 0 && subjects.every(({ isRemoved, handover }) => isRemoved && !handover);
    const action = applied.action(name) ?? (subjects[0] ? forecast.intended : forecast.live).action(name);
    if (!action || !isDeleted) return action ?? [];
    // AWS has moved a group schedule's start on to its next run, which hides the runs that it has had.
    const startTime = windowOf(kind).runAtStart(action) ? null : action.startTime;
    return action.schedule === null ? [] : { ...action, startTime, endTime: now };
  });
}

/** Why an opposite action does not follow a run at `last`, as a clause. `null` if it does, or may. */
function whyTooEarly(opposite: ScheduledAction, last: Instant, { now, applied }: Forecast): string | null {
  const { kind, disabled } = opposite;
  if (!takesEffect(opposite, applied.setup)) return disabled ? 'is disabled' : 'is suspended';
  if (opposite.unknownTiming !== null) return null;
  const wakes = dormantUntil(kind, opposite, now);
  if (wakes) return `does not run until ${wakes}`;
  const own = lastRun(kind, opposite);
  if (own !== null && own >= last) return null;
  return own === null || own <= now ? 'does not run again' : `runs for the last time at ${own}`;
}

/**
 * Whether the size from an action's last run still holds. Anyone may have resized since, so this needs
 * AWS's confirmation, or a plan that deletes the action now.
 */
function isInForce(action: ScheduledAction, { way, field }: CapacityMove, forecast: Forecast): boolean {
  if (!managerOf(forecast, action.name)?.isDeleted) return forecast.liveParent?.[field] === action[field];
  if (forecast.priorParent?.isDeleted || forecast.family.holder?.planned === 'create') return false;
  const isOwnSize = way === 'up' && forecast.family.resource !== undefined && !raisedFloor(action, forecast);
  return !isOwnSize && (forecast.applied.start[field].value ?? action[field]) === action[field];
}

/** The judge's objection to a plan that leaves the capacity at zero, however the plan does that. */
function zeroByPlan(forecast: Forecast): FamilyVerdict | undefined {
  const changes = changesByTool(forecast);
  // The suspended-schedule rule reports a plan that suspends scheduled scaling.
  const lost =
    changes.length > 0 &&
    !forecast.applied.setup.suspended &&
    lostRise(forecast.live, forecast.applied, changes);
  if (!lost) return undefined;
  const { setBy } = forecast.live.boundsAt(lost.due);
  const cause = changes.find(({ name }) => name === setBy) ?? changes[0];
  // The move-deletes-action rule reports an action that the plan deletes by accident, with the fix.
  const isAccident = forecast.members.some(
    ({ name, subjects }) => name === cause?.name && !cause.after && subjects.some(({ planned }) => planned),
  );
  if (!cause || isAccident) return undefined;
  const noun = parentWord(forecast);
  const { result, verb, mend } =
    WORDS[forecast.applied.setup.sizing === 'switch' ? 'switch' : 'size']['to-zero'];
  return {
    on: cause.name,
    field: null,
    severity: 'warning',
    message: `With this plan applied, the ${describeParent(forecast)} stays ${result} for good from ${lost.since}. Without it, ${JSON.stringify(setBy)} ${verb} it at ${lost.due}.`,
    consequence: `The ${noun} stays ${result} until something else ${mend}s it.`,
    advice: `Unless that is meant, keep an action that ${verb} it, or ${mend} the ${noun} once the plan is applied.`,
  };
}

function judgeAction(
  action: ScheduledAction,
  all: readonly ScheduledAction[],
  forecast: Forecast,
): FamilyVerdict[] {
  const [{ kind }, { now, onDemandBase, sizing }] = [action, forecast.applied.setup];
  const others = all.filter((other) => other !== action);
  const move = moveOf(action, others, forecast);
  const last = move && lastRun(kind, action);
  if (!move || !last || !takesEffect(action, forecast.applied.setup)) return [];
  const { way, field, opposites } = move;
  if (opposites.some((opposite) => whyTooEarly(opposite, last, forecast) === null)) return [];

  const manager = managerOf(forecast, action.name);
  const isOver = last <= now && !isInForce(action, move, forecast);
  const isUnknown = action.unknownTiming ?? whyRunsUnknown(kind, action);
  const fails = disorder(action) !== null || isBelow(action.maxSize, onDemandBase);
  const isUnmeant = manager !== undefined && implicitZeros(manager).includes(field);
  if (isOver || isUnknown || fails || isUnmeant || dormantUntil(kind, action, now)) return [];

  const [opposite] = opposites;
  // Many stop a database or an instance every night, and start it by hand.
  if (!opposite && sizing === 'switch') return [];
  const noun = parentWord(forecast);
  const { verb, result, mend } = WORDS[sizing === 'switch' ? 'switch' : 'size'][way];
  const deed =
    sizing === 'switch'
      ? `leaves the ${noun} ${result}`
      : `sets the ${fieldWord(field)} to ${String(action[field])}`;
  const causes = [action, ...opposites].map(({ name }) => name);
  const consequence = `The ${noun} stays ${result} until something else ${mend}s it.`;
  if (manager?.isDeleted) {
    if (!opposite) return [];
    const message = `The plan deletes this action, whose last run ${deed}, and leaves none that ${verb} it again.`;
    const advice = `Unless that is meant, ${mend} the ${noun} once the plan is applied.`;
    return [{ on: action.name, causes, severity: 'warning', field, message, consequence, advice }];
  }
  const who = manager ? 'This action' : `The unmanaged action ${JSON.stringify(action.name)}`;
  const lapse = opposite
    ? `: ${JSON.stringify(opposite.name)} ${String(whyTooEarly(opposite, last, forecast))}`
    : '';
  return [
    {
      on: action.name,
      ...(!manager && { about: action.name }),
      causes,
      severity: opposite ? 'warning' : 'info',
      field,
      message: `${who} ${deed}, and no schedule ${verb} it again${lapse}.`,
      consequence,
      advice: opposite
        ? `Keep ${JSON.stringify(opposite.name)} running for as long as this one, or end this one first.`
        : `Unless that is meant, add an action that ${verb} it.`,
    },
  ];
}

export default defineRule({
  id: 'one-way-schedule',
  title: 'Capacity falls to zero or rises, and no schedule takes it back',
  severity: 'warning',
  kinds: FAMILY_KINDS,
  preApply: true,
  reachesUnchanged: true,
  reachesDeleted: true,
  judge: judgeFamily((forecast) => {
    const actions = actionsOf(forecast);
    // An action with an unknown size may be the one that restores the capacity.
    if (actions.some(({ unknownSizes }) => unknownSizes[0])) return [];
    if (forecast.isDestroyed || forecast.family.isShared) return [];
    const verdicts = actions
      .flatMap((action) => judgeAction(action, actions, forecast))
      .filter(({ on, causes = [] }) => !managerOf(forecast, on)?.planned || changesAny(forecast, causes));
    // However many actions scale one way, the missing opposite action is one finding.
    const worst = verdicts.find(({ severity }) => severity === 'warning');
    const verdict = worst ?? (forecast.isPlanned ? zeroByPlan(forecast) : undefined) ?? verdicts[0];
    return verdict ? [verdict] : [];
  }),
});
