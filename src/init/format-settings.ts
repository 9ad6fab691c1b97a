// The commented settings file that `schedfix init` writes.
import { stringify } from 'yaml';
import type { Target } from '../model/location.js';
import type { Settings } from '../model/settings.js';
import { printable } from '../model/text.js';

export interface SuggestedTarget {
  readonly target: Target;
  readonly notes: readonly string[];
  /** The command to run before it can be read. */
  readonly setUp?: string;
}

export interface Suggestion {
  readonly targets: readonly SuggestedTarget[];
  readonly stateAccess: NonNullable<Settings['stateAccess']>;
}

const OPTIONAL = `# The role to assume in each account that the states mention, where your own credentials are for another.
# roleName: schedfix

# Findings that are neither reported nor repaired.
# ignore:
#   - rule: stale-start-time
#     address: 'module.legacy.*'
#     reason: It is being retired.
`;

function yaml(value: unknown): string[] {
  return stringify(value, { lineWidth: 0, singleQuote: true }).trimEnd().split('\n');
}

function targetLines({ target, notes, setUp }: SuggestedTarget): string[] {
  const comments = [...notes, ...(setUp === undefined ? [] : [`First run: ${setUp}`])];
  const entry = Object.keys(target).length === 1 ? target.target : target;
  return [...comments.map((comment) => `# ${printable(comment)}`), ...yaml([entry])].map(
    (line) => `  ${line}`,
  );
}

export function formatSettings({ targets, stateAccess }: Suggestion): string {
  const access = Object.values(stateAccess).some(Boolean)
    ? [['# How the state buckets are reached, as their backends say.', ...yaml({ stateAccess })]]
    : [];
  const sections = [
    ['# Settings for schedfix. Paths are relative to this file.', 'version: 1'],
    [
      '# What "schedfix scan" reads when it is given no target.',
      'targets:',
      targets.map((target) => targetLines(target).join('\n')).join('\n\n'),
    ],
    ...access,
    [OPTIONAL],
  ];
  return sections.map((lines) => lines.join('\n')).join('\n\n');
}
