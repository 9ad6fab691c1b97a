import type { Finding } from '../model/finding.js';
import type { Value } from '../model/values.js';

/** How a format writes the two sorts of untrusted text. */
export interface Style {
  readonly prose: (text: string) => string;
  readonly literal: (text: string) => string;
}

/** What follows a finding's message, a line each: its values, and the way to cure it. */
export function findingDetails(finding: Finding, style: Style): string[] {
  const { repairs, advice, command } = finding;
  return [
    ...evidence(finding, style),
    ...repairs.map(({ summary, optIn }) =>
      optIn === undefined
        ? `Repair: ${style.prose(summary)}`
        : `Repair (opt-in): ${style.prose(`${summary} ${optIn}`)}`,
    ),
    ...(advice === undefined ? [] : [`Advice: ${style.prose(advice)}`]),
    ...(command === undefined ? [] : [`Run: ${style.literal(command)}`]),
  ];
}

function evidence({ field, declared, stored, live, compared }: Finding, { literal }: Style): string[] {
  if (field === null) return [];
  const show = (value: Value): string => (value === null ? 'unset' : literal(String(value)));
  const values = [
    ...(declared === undefined ? [] : [`declared ${show(declared)}`]),
    `stored ${show(stored)}`,
    `live ${compared ? show(live) : 'not compared'}`,
  ];
  return [`${field}: ${values.join(', ')}`];
}
