import { parseDocument } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import { isAtLeast, SEVERITIES, type Finding, type Severity } from '../model/finding.js';
import { compareText, printable } from '../model/text.js';
import { readText } from './read-text.js';

/** Only the fingerprint and the severity are compared. The rest is for whoever reviews the file. */
interface KnownFinding {
  readonly source: string;
  readonly address: string;
  /** Not a `RuleId`: a later release may have written a rule that this one lacks. */
  readonly rule: string;
  readonly severity: Severity;
  readonly fingerprint: string;
}

export interface Baseline {
  readonly findings: readonly KnownFinding[];
}

export const BASELINE_FORMAT = 'schedfix-baseline';
const HEADER = { format: BASELINE_FORMAT, version: 1 } as const;
const SORT_KEYS = ['source', 'address', 'rule', 'fingerprint', 'severity'] as const;
const REMEDY = 'Check the path, or record a new one with --write-baseline.';

export async function readBaseline(file: string, cwd: string): Promise<Baseline> {
  const text = await readText(file, cwd, 'invalid-baseline');
  if (text === null)
    throw new SchedfixError('invalid-baseline', `There is no baseline at ${file}. ${REMEDY}`);

  const { z } = await import('zod');
  const knownFinding = z.object({
    source: z.string(),
    address: z.string(),
    rule: z.string(),
    severity: z.enum(SEVERITIES),
    fingerprint: z.string().min(1),
  });
  const schema = z.object({ version: z.literal(HEADER.version), findings: z.array(knownFinding) });
  const { findings } = parseDocument(text, {
    ...HEADER,
    name: file,
    code: 'invalid-baseline',
    schema,
    remedy: REMEDY,
  });
  return { findings };
}

/** Holds no time, message or value, so that it changes only when the set of findings does. */
export function formatBaseline(findings: readonly Finding<string>[]): string {
  const known: KnownFinding[] = findings
    .map(({ source, address, rule, severity, fingerprint }) => ({
      source,
      address,
      rule,
      severity,
      fingerprint,
    }))
    .sort((left, right) => SORT_KEYS.reduce((order, key) => order || compareText(left[key], right[key]), 0));
  const json = JSON.stringify({ ...HEADER, findings: known }, null, 2);
  // JSON reads `printable`'s escapes back as the same text, and a reviewer sees them.
  return `${json.split('\n').map(printable).join('\n')}\n`;
}

/** A finding is known if the baseline has it at its present severity or a worse one. */
export function applyBaseline(
  findings: readonly Finding[],
  baseline: Baseline,
): { kept: Finding[]; known: Finding[] } {
  const accepted = new Map<string, Severity>();
  for (const { fingerprint, severity } of baseline.findings) {
    if (isAtLeast(severity, accepted.get(fingerprint) ?? severity)) accepted.set(fingerprint, severity);
  }

  const isKnown = ({ fingerprint, severity }: Finding): boolean => {
    const worst = accepted.get(fingerprint);
    return worst !== undefined && isAtLeast(worst, severity);
  };
  return { kept: findings.filter((finding) => !isKnown(finding)), known: findings.filter(isKnown) };
}
