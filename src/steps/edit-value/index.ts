import { namesIn } from '../../model/edits.js';
import type { EditValueStep } from '../../model/plan.js';
import { diffLines } from '../diff.js';
import { EDIT, type StepDiff, type StepSpec } from '../step.js';

export const editValue: StepSpec<EditValueStep> = {
  names: EDIT,
  schema: ({ z, common }) => {
    const path = z.array(z.union([z.string(), z.int()])).min(1);
    const flag = z.literal(true).optional();
    return z.strictObject({
      type: z.literal('edit-value'),
      ...common,
      line: z.int(),
      path,
      parents: z.array(z.string()).optional(),
      before: z.string(),
      after: z.string(),
      member: z
        .strictObject({
          index: z.int(),
          codeEnd: z.int().optional(),
          previous: path.optional(),
          next: path.optional(),
          hasGap: flag,
          isHeaded: flag,
          isIndented: flag,
          digest: z.string().optional(),
        })
        .optional(),
    });
  },
  diff: (step) => [keyDiff(step)],
};

/** Shows only the edited key: the lines around it, and the rest of its own line, may hold secrets. */
export function keyDiff(
  { address, line, path, before, after, member }: EditValueStep,
  file?: string,
): StepDiff {
  const sign = address.startsWith('urn:pulumi:') ? ':' : ' =';
  const names = namesIn(path);
  const linesOf = (value: string): string[] =>
    value === '' ? [] : (member ? value : `${names.at(-1) ?? 'value'}${sign} ${value}`).split(/\r?\n/);
  const isBlock = member && path[0] === 'resource' && path.length === 3;
  const around = member ? namesIn(path.slice(0, isBlock ? 0 : -1)) : names.slice(0, -1);
  const place = [file === undefined ? `Line ${line}` : `${file}:${line}`, around.join('.')];
  const hasComments = member && /^\s*(#|\/[/*])/.test(before || after);
  const remark = member?.digest
    ? ' (its text may hold a secret, and is not shown)'
    : before === after
      ? ' (not edited, only proved)'
      : hasComments
        ? ' (with the comments above it)'
        : '';
  const title = place.filter(Boolean).join(', in ') + remark;
  return { title, lines: diffLines(linesOf(before), linesOf(after)) };
}
