// What schedfix says of itself: its version, its rules and the permissions that it needs.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { RuleId, Severity } from '../model/finding.js';
import { RULES } from '../rules/index.js';
import { toRuleId } from '../scan/check-options.js';

export { iamPolicy } from './iam.js';

const require = createRequire(import.meta.url);

export interface RuleSummary {
  readonly id: RuleId;
  readonly severity: Severity;
  readonly title: string;
}

export function packageVersion(): string {
  return (require('schedfix/package.json') as { version: string }).version;
}

export function listRules(): RuleSummary[] {
  return RULES.map(({ id, severity, title }) => ({ id, severity, title }));
}

/** A rule's page, in Markdown, from the docs that ship with the package. */
export function explainRule(name: string): { id: RuleId; page: string } {
  const id = toRuleId(name);
  return { id, page: readFileSync(require.resolve(`#docs/rules/${id}.md`), 'utf8') };
}
