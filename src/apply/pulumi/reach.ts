// Whether an update makes all of a resource's planned changes, and no other.
import { erasedByPut } from '../../kinds/index.js';
import { unique } from '../../model/collections.js';
import { SchedfixError } from '../../model/errors.js';
import type { Field, FieldChange, FieldValues, Value } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { attributeName } from '../../state/attributes.js';
import type { ResourceOp } from './automation.js';
import { omitsStart } from './outputs.js';
import { deployedValues } from './preview.js';
import type { StackResource } from './resources.js';

type Deployed = ReadonlyMap<Field, Value | undefined>;

/** Pulumi sends only what the program declares. */
function missedRepair({ effect }: StackResource, deployed: Deployed): Field | undefined {
  return effect?.changes.find(
    ({ field, to }) => to !== null && (!deployed.has(field) || deployed.get(field) === null),
  )?.field;
}

/** A migration's value that the program would not deploy. A repair (a step with rules) accepts the program's own value instead. */
function missingEdit({ effect }: StackResource, deployed: Deployed): FieldChange | undefined {
  if (effect?.rules.length !== 0) return undefined;
  return effect.changes.find(({ field, to }) => !sameValue(field, deployed.get(field) ?? null, to));
}

/** A pause's start is a run of the old expression and zone. If the update changes either, that start would fire as an extra run. */
function retimesPause(resource: StackResource, deployed: Deployed): boolean {
  if (!resource.staysPaused || !omitsStart(resource) || deployed.has('startTime')) return false;
  return (['schedule', 'timeZone'] as const).some(
    (field) =>
      deployed.has(field) && !sameValue(field, deployed.get(field) ?? null, resource.live[field] ?? null),
  );
}

/** The provider sends every field, so an update for one repair could also make a second repair that is waiting for `--allow`. */
function unplannedRepair({ inStack, live, effect }: StackResource, deployed: Deployed): Field | undefined {
  // What a failed update stored was never in AWS: it is a pending edit, and the preview shows it.
  if (inStack.initErrors?.length) return undefined;
  const stored: FieldValues = inStack.stored ?? {};
  const erasable = erasedByPut(inStack.kind);
  return unique(['endTime', 'timeZone', ...erasable] as const).find((field) => {
    const value = stored[field] ?? null;
    const isLost = !sameValue(field, value, null) && sameValue(field, live[field] ?? null, null);
    // A group schedule's stored end is sent even when the program omits it.
    const kept = field === 'endTime' && !erasable.includes(field) ? value : null;
    const sent = deployed.has(field) ? deployed.get(field) : kept;
    const isPlanned = effect?.changes.some((change) => change.field === field);
    return isLost && !isPlanned && sameValue(field, sent ?? null, value);
  });
}

export function checkReach(resource: StackResource, update: ResourceOp | undefined): void {
  const deployed: Deployed = update ? deployedValues(resource.ref.kind, update) : new Map();
  const edit = missingEdit(resource, deployed);
  if (edit)
    throw new SchedfixError(
      'unsafe-preview',
      `The update of ${resource.address} would not set ${attributeName('pulumi', resource.ref.kind, edit.field)} to ${JSON.stringify(edit.to)}. Make that edit in the program and apply the plan again, or migrate with --via aws.`,
    );
  if (retimesPause(resource, deployed))
    throw new SchedfixError(
      'unsafe-preview',
      `${resource.address} is paused until ${String(resource.live.startTime)}, and the update would give it a new expression or zone, which that start does not fit. Make that change with "schedfix migrate --via aws", which moves the pause along.`,
    );
  const missed = missedRepair(resource, deployed);
  if (missed)
    throw new SchedfixError(
      'unsafe-preview',
      `The update would not restore the ${missed} of ${resource.address}: the program omits it, or ignores its changes. Declare it, or repair with --via aws.`,
    );
  const unplanned = update && unplannedRepair(resource, deployed);
  if (unplanned)
    throw new SchedfixError(
      'unsafe-preview',
      `The update would also put the lost ${unplanned} of ${resource.address} back, and that repair is not in the plan. Release it with its --allow flag, or repair with --via aws.`,
    );
}
