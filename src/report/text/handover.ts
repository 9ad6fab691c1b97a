// A handover's steps. The instructions are printed as comments, `#` or `//`, so that a step can be pasted whole.
import type { HandoverStep } from '../../model/adoption.js';
import { printable } from '../../model/text.js';

const FALLBACK =
  'Before Terraform 1.7 or OpenTofu 1.10, leave those blocks out. Run this there first, and then make the edit:';

/** `output` is the file that has the new owner's code, which is then not printed. */
export function handoverText(steps: readonly HandoverStep[], output: string | undefined): string {
  const parts = steps.map(({ owner, instructions, code, fallback }, index) => {
    const isProgram = steps.some((step) => step.owner === owner && step.code?.language === 'typescript');
    const mark = isProgram ? '//' : '#';
    const comments = (lines: readonly string[]): string =>
      lines.map((line) => `${mark} ${printable(line)}\n`).join('');
    const isSaved = owner === 'new' && output !== undefined;
    return [
      comments([`Step ${index + 1} of ${steps.length}, for the ${owner} owner.`, ...instructions]),
      code && (isSaved ? comments([`The code is in ${output}.`]) : `\n${code.text}`),
      fallback && `\n${comments([FALLBACK, ...fallback.map((command) => `  ${command}`)])}`,
    ].join('');
  });
  return parts.join('\n');
}
