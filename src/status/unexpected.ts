// The changes that a Terraform plan or a Pulumi preview makes to schedules, and that no migration asks for.
import { changesByTool, isUpdate, type Update } from '../change/change.js';
import { runFault } from '../change/single.js';
import { memberName, type Forecast } from '../forecast/forecast.js';
import { isVolatile } from '../kinds/index.js';
import { endStateOf } from '../migrate/end-state.js';
import { attempt, Unmet } from '../migrate/operations/operation.js';
import type { Tool } from '../model/resource.js';
import type { UnexpectedChange } from '../model/status.js';
import { listOf } from '../model/text.js';
import { ACTION_FIELDS, type ActionValues, type Instant } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';
import { pausedUntil } from '../schedule/start.js';
import { attributeName } from '../state/attributes.js';
import { showValue } from '../steps/changed.js';
import type { Goal } from './goal.js';

/** The values that a goal gives an action, with the start that its pause or its new expression calls for. */
function expectedBy(
  { action, forecast, operations, after }: Goal,
  before: ActionValues,
): Partial<ActionValues> {
  const end = attempt(() => endStateOf(action, before, operations, forecast.now));
  return { ...(!(end instanceof Unmet) && { startTime: end.values.startTime }), ...after };
}

function unexpectedUpdate(
  change: Update,
  goals: readonly Goal[],
  tool: Tool,
  now: Instant,
): Pick<UnexpectedChange, 'reason' | 'changes'> {
  const { kind, before, after } = change;
  const expected = goals.map((goal) => expectedBy(goal, before));
  // AWS advances a recurring group schedule's `startTime` by itself, so a new `startTime` is a change only if either side is paused.
  const isMovedOn =
    isVolatile(change, 'startTime') &&
    after.schedule !== null &&
    [before, after].every((side) => !pausedUntil(kind, side, now));
  const changes = ACTION_FIELDS.filter(
    (field) =>
      !hasValues(before, after, [field]) &&
      !(field === 'startTime' && isMovedOn) &&
      !expected.some((values) => field in values && hasValues(after, values, [field])),
  ).map((field) => ({ field, from: before[field], to: after[field] }));
  const words = changes.map(
    ({ field, from, to }) =>
      `${attributeName(tool, kind, field)} from ${showValue(from)} to ${showValue(to)}`,
  );
  const fault = runFault(change, now);
  const reasons = [
    before.disabled !== after.disabled && `This apply switches it ${after.disabled ? 'off' : 'on'}.`,
    before.resizes !== after.resizes && 'This apply changes what it resizes.',
    words.length > 0 && `This apply changes its ${listOf(words)}.`,
    (after.unknownTiming !== null || after.unknownSizes.length > 0) &&
      'Some of its values are known only after the apply.',
    fault?.cause === 'kept-start' && fault.reason,
  ];
  return { reason: reasons.filter(Boolean).join(' '), changes };
}

/** `goals` are those of the actions on the forecast's group or target. */
export function unexpectedOn(forecast: Forecast, goals: readonly Goal[]): UnexpectedChange[] {
  if (!forecast.isPlanned) return [];
  return changesByTool(forecast).flatMap((change) => {
    const { source, address, name, after } = change;
    const own = goals.filter(({ action }) => memberName(action) === name);
    if (isUpdate(change)) {
      const tool = forecast.family.actions.find((action) => action.source === source)?.tool ?? 'terraform';
      const found = unexpectedUpdate(change, own, tool, forecast.now);
      return found.reason ? { source, address, ...found } : [];
    }
    if (!after && own.some((goal) => goal.after === null)) return [];
    return { source, address, reason: `This apply ${after ? 'creates' : 'deletes'} it.`, changes: [] };
  });
}
