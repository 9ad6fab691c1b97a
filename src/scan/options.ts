import type { CommonOptions } from '../environment/options.js';
import { SchedfixError } from '../model/errors.js';
import { RULE_IDS, type RuleId, type Severity } from '../model/finding.js';
import { parseInstant, toInstant } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { AnyRuleId } from '../model/settings.js';
import { didYouMean } from '../model/text.js';
import type { Instant } from '../model/values.js';
import type { VarOptions } from '../model/variables.js';
import type { CustomRule } from '../rules/custom.js';

export interface ScanOptions extends CommonOptions, VarOptions {
  readonly offline?: boolean;
  readonly liveFrom?: readonly string[];
  /** The account of resources that have no ARN. */
  readonly account?: string;
  readonly rules?: readonly AnyRuleId[];
  readonly skipRules?: readonly AnyRuleId[];
  /** Rules of the program's own, judged after schedfix's. */
  readonly customRules?: readonly CustomRule[];
  /** Lets a migration's steps, repairs and `customRules` take a `scheduler-schedule` or an `event-rule` too. */
  readonly kinds?: readonly ActionKind[];
  readonly addresses?: readonly string[];
  readonly minSeverity?: Severity;
  readonly now?: Date | string;
  readonly deep?: boolean;
  readonly configDir?: string;
  readonly tfPlan?: string;
  readonly previous?: readonly string[];
  readonly workspaces?: readonly string[] | 'all';
  readonly stacks?: readonly string[] | 'all';
  /** Makes a scan incomplete if its coverage has anything unknown or unread. */
  readonly strict?: boolean;
  readonly baseline?: string;
}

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
  customRules = [],
}: ScanOptions): void {
  [...rules, ...skipRules].filter((id) => customRules.every((own) => own.id !== id)).forEach(toRuleId);
  if (offline && liveFrom.length > 0)
    throw new SchedfixError(
      'usage',
      '--offline uses no live values, so it cannot go with --live-from, which also stays off the network.',
    );
  if (account !== undefined && !/^\d{12}$/.test(account))
    throw new SchedfixError('usage', `--account takes an account's 12 digits, and not "${account}".`);
}
