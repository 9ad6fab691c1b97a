import { isAtLeast, SEVERITIES, type Finding, type Severity } from '../model/finding.js';
import { count } from '../model/text.js';

export type FailOn = Severity | 'never';

const WORST_FIRST = SEVERITIES.toReversed();

export function fails({ severity }: Finding, failOn: FailOn): boolean {
  return failOn !== 'never' && isAtLeast(severity, failOn);
}

export function worstFirst(findings: readonly Finding[]): Finding[] {
  return WORST_FIRST.flatMap((level) => findings.filter(({ severity }) => severity === level));
}

/** How many findings each severity has, the worst first. `text` is such as `2 errors`. */
export function severityTally(
  findings: readonly Finding[],
): { severity: Severity; amount: number; text: string }[] {
  return WORST_FIRST.map((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return { severity, amount, text: count(amount, severity, severity === 'info' ? 'info' : undefined) };
  });
}
