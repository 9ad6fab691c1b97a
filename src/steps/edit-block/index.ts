import type { EditBlockStep } from '../../model/plan.js';
import { diffLines } from '../diff.js';
import { EDIT, type StepDiff, type StepSpec } from '../step.js';

export const editBlock: StepSpec<EditBlockStep> = {
  names: EDIT,
  schema: ({ z, common }) =>
    z.strictObject({
      type: z.literal('edit-block'),
      ...common,
      line: z.int(),
      before: z.string().min(1),
      after: z.string().min(1),
    }),
  diff: (step) => [blockDiff(step)],
};

export function blockDiff({ line, before, after }: EditBlockStep): StepDiff {
  const [old, edited] = [before.split(/\r?\n/), after.split(/\r?\n/)];
  return { title: `@@ -${line},${old.length} +${line},${edited.length} @@`, lines: diffLines(old, edited) };
}
