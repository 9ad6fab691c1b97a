// What a migration wants of an action, whichever of the source, the state and AWS has it yet.
import { sourceValues } from '../change/by-apply.js';
import { memberName, type Forecast } from '../forecast/forecast.js';
import type { Chooser, ActionRequest } from '../migrate/choose.js';
import { endStateOf, fieldsOf } from '../migrate/end-state.js';
import { attempt, lasting, pausesIn, Unmet } from '../migrate/operations/operation.js';
import { lastingFields } from '../migrate/record.js';
import type { Pause } from '../model/migration.js';
import { liveValues, type Action } from '../model/subject.js';
import { ACTION_FIELDS, pick, type ActionValues } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';

export interface Goal extends ActionRequest {
  /** The values that the steps touch, except a pause's start. `after` is `null` for an action to remove. */
  readonly before: Partial<ActionValues>;
  readonly after: Partial<ActionValues> | null;
  readonly pauses: readonly Pause[];
}

/** Whether the action was read from a Terraform plan or a Pulumi preview. */
export function isInPlan({ planned, isDeleted }: Action): boolean {
  return planned !== undefined || isDeleted === true;
}

/** The action's values before the plan is applied. `null` if the plan creates the action. */
export function beforeApply(action: Action, forecast: Forecast): ActionValues | null {
  return forecast.live.action(memberName(action)) ?? null;
}

function goalFrom(request: ActionRequest, values: ActionValues, isRecorded: boolean): Goal {
  const { action, forecast, operations, recorded } = request;
  const pauses = pausesIn(operations);
  if (isRecorded && recorded) {
    const fields = lastingFields(recorded, operations, action, values);
    const [before, after] = [pick(recorded.before, fields), recorded.after && pick(recorded.after, fields)];
    return { ...request, before, after, pauses };
  }
  const fields = fieldsOf(lasting(operations), values, action.kind);
  const before = pick(values, fields);
  const end = attempt(() => endStateOf(action, values, lasting(operations), forecast.now));
  if (end instanceof Unmet) return { ...request, before, after: before, pauses, refusal: end.message };
  return { ...request, before, after: end.isRemoved ? null : pick(end.values, fields), pauses };
}

/** A new action may reuse the name of a removed action. The removal's entry in the record does not apply to the new action. */
function isInRecord({ recorded, steps }: ActionRequest, values: ActionValues, hash: string): boolean {
  if (recorded?.steps !== hash) return false;
  return recorded.after !== null || steps.length > 0 || hasValues(values, recorded.before);
}

/**
 * The goal comes from the record, or else from the first copy (AWS, state, source) that the steps would change: `select: {
 * zone: UTC }` no longer matches a copy that has been migrated.
 */
export async function goalOf(action: Action, forecast: Forecast, chooser: Chooser): Promise<Goal | null> {
  const copies = isInPlan(action)
    ? [beforeApply(action, forecast), forecast.applied.action(memberName(action))]
    : [liveValues(action.live), action.stored, action.isRemoved ? null : sourceValues(action)];
  const goals: Goal[] = [];
  for (const values of copies) {
    if (!values) continue;
    const request = await chooser.ask(action, forecast, pick(values, ACTION_FIELDS));
    const isRecorded = isInRecord(request, values, chooser.hash);
    if (!isRecorded && request.steps.length === 0) continue;
    const goal = goalFrom(request, values, isRecorded);
    if (isRecorded) return goal;
    goals.push(goal);
  }
  const changing = goals.find(
    ({ before, after, refusal }) => refusal ?? !(after && hasValues(before, after)),
  );
  return changing ?? goals[0] ?? null;
}
