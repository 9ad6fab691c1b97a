import { namesIn } from '../../model/edits.js';
import type { EditValueStep } from '../../model/plan.js';
import { diffLines } from '../diff.js';
import { EDIT, type StepDiff, type StepSpec } from '../step.js';

export const editValue: StepSpec<EditValueStep> = {
  names: EDIT,
  schema: ({ z, common }) =>
    z.strictObject({
      type: z.literal('edit-value'),
      ...common,
      line: z.int(),
      path: z.array(z.union([z.string(), z.int()])).min(1),
      parents: z.array(z.string()).optional(),
      before: z.string(),
      after: z.string(),
    }),
  diff: (step) => [keyDiff(step)],
};

/** Only the one key is shown: the lines around it, and the rest of its own, may hold secrets. */
export function keyDiff({ address, line, path, before, after }: EditValueStep, file?: string): StepDiff {
  const sign = address.startsWith('urn:pulumi:') ? ':' : ' =';
  const names = namesIn(path);
  const linesOf = (value: string): string[] =>
    value === '' ? [] : `${names.at(-1) ?? 'value'}${sign} ${value}`.split(/\r?\n/);
  const place = [file === undefined ? `Line ${line}` : `${file}:${line}`, names.slice(0, -1).join('.')];
  const title = place.filter(Boolean).join(', in ') + (before === after ? ' (not edited, only proved)' : '');
  return { title, lines: diffLines(linesOf(before), linesOf(after)) };
}
