import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { RuleId } from '../../model/finding.js';

const require = createRequire(import.meta.url);

export function packageVersion(): string {
  return (require('schedfix/package.json') as { version: string }).version;
}

/** A rule's page in the docs, which ship with the package. */
export function rulePage(id: RuleId): string {
  return readFileSync(require.resolve(`#docs/rules/${id}.md`), 'utf8');
}
