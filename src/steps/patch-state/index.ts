import { isVolatile, LIVE_KINDS } from '../../kinds/index.js';
import type { PatchStateStep, PutActionStep, Step } from '../../model/plan.js';
import type { Tool } from '../../model/resource.js';
import type { StateEdit } from '../../model/state.js';
import { touches, type FieldChange, type FieldValues } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { attributeName } from '../../state/attributes.js';
import { changedInAws } from '../changed.js';
import { diffValues } from '../diff.js';
import type { StepDiff, StepSpec } from '../step.js';

export const patchStored: StepSpec<PatchStateStep> = {
  names: { verb: 'Patch state', one: 'state patch', many: 'state patches' },
  schema: ({ z, common, liveValues, writeOf }) =>
    z.strictObject({
      type: z.literal('patch-state'),
      ...common,
      kind: z.enum(LIVE_KINDS),
      before: liveValues,
      copiedFrom: writeOf<PutActionStep>('put-action').ref.optional(),
    }),
  diff: (step, tool) => [patchDiff('Patch state', step, tool)],
};

export function patchDiff(title: string, { kind, before, changes }: PatchStateStep, tool: Tool): StepDiff {
  return { title, lines: diffValues(before, changes, (field) => attributeName(tool, kind, field), kind) };
}

export function editsOf(steps: readonly Step[]): StateEdit[] {
  return steps.flatMap((step) =>
    step.type === 'patch-state' ? step.changes.map((change) => ({ address: step.address, ...change })) : [],
  );
}

/** Throws if a patch copies a value that AWS no longer has. `written` are the same entry's own changes in AWS, which are exempt. */
export function checkCopies(
  { address, copiedFrom, changes }: PatchStateStep,
  live: FieldValues,
  written: readonly FieldChange[],
): void {
  const stale = changes
    .filter(({ field, to }) => to !== null && !touches(written, field) && !isVolatile(copiedFrom, field))
    .find(({ field, to }) => !sameValue(field, live[field] ?? null, to));
  if (copiedFrom && stale) throw changedInAws(address, stale.field, live[stale.field], stale.to);
}
