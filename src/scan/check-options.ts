import { SchedfixError } from '../model/errors.js';
import { RULE_IDS, type RuleId } from '../model/finding.js';
import { parseInstant, toInstant } from '../model/instant.js';
import { didYouMean } from '../model/suggest.js';
import type { Instant } from '../model/values.js';
import type { ScanOptions } from './options.js';

export function toRuleId(text: string): RuleId {
  const id = RULE_IDS.find((known) => known === text);
  if (id) return id;
  throw new SchedfixError(
    'usage',
    `There is no rule "${text}".${didYouMean(text, RULE_IDS)} "schedfix explain" lists them.`,
  );
}

export function instantOf(now: Date | string | undefined): Instant {
  if (typeof now !== 'string') return toInstant(now ?? Date.now());
  const instant = parseInstant(/^\d{4}-\d\d-\d\d$/.test(now) ? `${now}T00:00:00Z` : now);
  if (instant) return instant;
  throw new SchedfixError(
    'usage',
    `--now takes a time with its offset, such as 2030-02-24T08:00:00Z, and not "${now}".`,
  );
}

export function checkScanOptions({
  offline,
  liveFrom = [],
  account,
  rules = [],
  skipRules = [],
}: ScanOptions): void {
  [...rules, ...skipRules].forEach(toRuleId);
  if (offline && liveFrom.length > 0)
    throw new SchedfixError(
      'usage',
      '--offline uses no live values, so it cannot go with --live-from, which also stays off the network.',
    );
  if (account !== undefined && !/^\d{12}$/.test(account))
    throw new SchedfixError('usage', `--account takes an account's 12 digits, and not "${account}".`);
}
