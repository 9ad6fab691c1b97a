// A finding in words, and findings by severity, for every format.
import type { Position } from '../model/block.js';
import { isAtLeast, SEVERITIES, type Finding, type Severity } from '../model/finding.js';
import { count } from '../model/text.js';
import type { Value } from '../model/values.js';

/** How a format writes the two sorts of untrusted text. */
export interface Style {
  readonly prose: (text: string) => string;
  readonly literal: (text: string) => string;
}

/** The place that a report leads with. */
export function placeToEdit({ origin, position }: Finding): Position | undefined {
  return origin ?? position;
}

/** What follows a finding's message: its values, and the way to cure it. `block` writes lines of code. */
export function findingDetails(
  finding: Finding,
  style: Style,
  block = (lines: string[]): string[] => lines,
): string[] {
  const { field, repairs, advice, snippet, command } = finding;
  const values = evidence(finding, style.literal);
  return [
    ...(finding.varFile === undefined ? [] : [`Var file: ${style.literal(finding.varFile)}`]),
    ...(field === null ? [] : [`${field}: ${values.map((pair) => pair.join(' ')).join(', ')}`]),
    ...repairs.map(({ summary, optIn, onRequest, notes = [] }) => {
      if (onRequest) return `Repair (on request): ${style.prose([summary, ...notes].join(' '))}`;
      return optIn === undefined
        ? `Repair: ${style.prose(summary)}`
        : `Repair (opt-in): ${style.prose(`${summary} ${optIn}`)}`;
    }),
    ...(advice === undefined ? [] : [`Advice: ${style.prose(advice)}`]),
    ...(snippet === undefined ? [] : block(snippet.split('\n'))),
    ...(command === undefined ? [] : [`Run: ${style.literal(command)}`]),
  ];
}

/** The values of a finding's field, each after the name of its side. `literal` writes one that is set. */
export function evidence<T>(
  { declared, stored, live, compared }: Finding,
  literal: (text: string) => T,
): [side: string, value: T | string][] {
  const side = (name: string, value: Value): [string, T | string] => [
    name,
    value === null ? 'unset' : literal(String(value)),
  ];
  return [
    ...(declared === undefined ? [] : [side('declared', declared)]),
    side('stored', stored),
    compared ? side('live', live) : ['live', 'not compared'],
  ];
}

export type FailOn = Severity | 'never';

const WORST_FIRST = SEVERITIES.toReversed();

export function fails({ severity }: Finding, failOn: FailOn): boolean {
  return failOn !== 'never' && isAtLeast(severity, failOn);
}

export function worstFirst<Graded extends Pick<Finding, 'severity'>>(findings: readonly Graded[]): Graded[] {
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
