import { isAtLeast, type Finding } from '../model/finding.js';
import { matchesGlob } from '../model/glob.js';
import type { Notice, ScanResult } from '../model/results.js';
import type { Ignore, Settings } from '../model/settings.js';
import type { Instant } from '../model/values.js';
import { RULES } from '../rules/index.js';
import type { Rule } from '../rules/rule.js';
import { applyBaseline, type Baseline } from '../settings/baseline.js';
import { applyIgnores, ignoreNotices } from '../settings/ignores.js';
import type { ScanOptions } from './options.js';

export function selectRules({ rules = [], skipRules = [] }: ScanOptions, settings: Settings): Rule[] {
  return RULES.filter(
    ({ id }) =>
      !skipRules.includes(id) && (rules.length > 0 ? rules.includes(id) : settings.rules?.[id] !== 'off'),
  );
}

export function selectsAddress({ addresses = [] }: ScanOptions, address: string | undefined): boolean {
  return (
    addresses.length === 0 || address === undefined || addresses.some((glob) => matchesGlob(glob, address))
  );
}

function canFire({ needs }: Rule, { offline, deep }: ScanOptions): boolean {
  return needs === undefined || (!offline && (needs === 'live' || deep === true));
}

/** "No findings" must not pass for the verdict of a rule that was asked for, and had nothing to go on. */
function idleRuleNotices({ options, settings }: Selection): Notice[] {
  if (!options.rules?.length) return [];
  return selectRules(options, settings)
    .filter((rule) => !canFire(rule, options))
    .map(({ id }) => ({
      message: `${id} was not checked: it needs ${options.offline ? 'AWS, so leave out --offline' : '--deep'}.`,
    }));
}

/** An ignore is unused only if a scan that could have matched it did not. */
function couldMatch(ignore: Ignore, { options, settings, isComplete }: Selection): boolean {
  const rule = selectRules(options, settings).find(({ id }) => id === ignore.rule);
  if (!rule || !isComplete || options.shard || options.addresses?.length) return false;
  return canFire(rule, options);
}

interface Selection {
  readonly options: ScanOptions;
  readonly settings: Settings;
  readonly baseline: Baseline;
  readonly now: Instant;
  readonly isComplete: boolean;
}

/** Applies the settings' severities, the ignores, `--min-severity` and the baseline, in that order. */
export function selectFindings(
  findings: readonly Finding[],
  selection: Selection,
): Pick<ScanResult, 'findings' | 'suppressed' | 'notices'> {
  const { options, settings, baseline, now } = selection;
  const graded = findings.map((finding) => {
    const severity = settings.rules?.[finding.rule];
    return severity === undefined || severity === 'off' ? finding : { ...finding, severity };
  });
  const { kept: heeded, ignored, expired, unused } = applyIgnores(graded, settings.ignore ?? [], now);
  const severe = heeded.filter(({ severity }) => isAtLeast(severity, options.minSeverity ?? 'info'));
  const { kept, known } = applyBaseline(severe, baseline);
  return {
    findings: kept,
    suppressed: { ignored: ignored.length, baselined: known.length },
    notices: [
      ...idleRuleNotices(selection),
      ...ignoreNotices({ expired, unused: unused.filter((ignore) => couldMatch(ignore, selection)) }),
    ],
  };
}
