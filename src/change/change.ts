import { Forecast } from '../forecast/forecast.js';
import { scheduledAction, type ScheduledAction, type Simulation } from '../forecast/simulation.js';
import type { PutActionStep } from '../model/plan.js';
import type { ActionKind } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import { afterPut } from '../schedule/start.js';

/** One action in AWS, before and after. Its name is its identity on its group or target, whatever address it has. */
export interface ActionChange {
  /** The resource that the change is reported under. */
  readonly source: string;
  readonly address: string;
  readonly kind: ActionKind;
  readonly name: string;
  /** `null` where the action does not exist. */
  readonly before: ScheduledAction | null;
  /** What is sent, so a start that AWS is to compute is `null`. */
  readonly after: ScheduledAction | null;
}

/** A change of an action that exists on both sides, as each write of schedfix is. */
export type Update = ActionChange & { readonly [Side in 'before' | 'after']: ScheduledAction };

export function updateBy(
  { address, ref, before, changes }: Pick<PutActionStep, 'address' | 'ref' | 'before' | 'changes'>,
  source: string,
  now: Instant,
): Update {
  const {
    kind,
    identity: { name },
  } = ref;
  const after = afterPut(kind, before, changes, now);
  return {
    source,
    address,
    kind,
    name,
    before: scheduledAction(name, before),
    after: scheduledAction(name, after),
  };
}

/** The bounds of a group or target once the changes are made. */
export function simulateAfter({ live }: Forecast, changes: readonly ActionChange[]): Simulation {
  return live.with(new Map(changes.map(({ name, after }) => [name, after])));
}

/** The changes that a Terraform plan or a Pulumi preview makes to the actions on one group or target. */
export function changesByTool({ family: { kind }, members, live, applied }: Forecast): ActionChange[] {
  return members.flatMap(({ name, subjects, displaced }) => {
    const { source, address } = subjects.find(({ planned }) => planned) ?? displaced ?? {};
    if (source === undefined || address === undefined) return [];
    const [before = null, after = null] = [live.action(name), applied.action(name)];
    return JSON.stringify(before) === JSON.stringify(after)
      ? []
      : { source, address, kind, name, before, after };
  });
}
