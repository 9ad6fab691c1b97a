import type { Forecast } from '../forecast/forecast.js';
import { isAtLeast, type Finding } from '../model/finding.js';
import { matchesGlob } from '../model/glob.js';
import { isComplete, type Notice, type ScanResult } from '../model/results.js';
import type { Ignore, Settings } from '../model/settings.js';
import { isInShard } from '../model/shard.js';
import type { Instant } from '../model/values.js';
import { allRules, graded } from '../rules/errors.js';
import type { Rule } from '../rules/rule.js';
import { applyBaseline, type Baseline } from '../settings/baseline.js';
import { applyIgnores, ignoreNotices } from '../settings/ignores.js';
import type { ScanOptions } from './options.js';

type Listable = Readonly<Record<'source' | 'address', string | null>>;

function hasEvidence({ needs }: Rule, { offline, deep }: ScanOptions): boolean {
  return needs === undefined || (!offline && (needs === 'live' || deep === true));
}

export interface SelectedRules {
  readonly rules: readonly Rule[];
  /** Wanted too, but with nothing to go on. */
  readonly idle: readonly Rule[];
}

/** With `hasPlan`, a Terraform plan stands in for the live values that a pre-apply rule needs. */
export function selectRules(options: ScanOptions, settings: Settings, hasPlan: boolean): SelectedRules {
  const { rules: named = [], skipRules = [] } = options;
  const wanted = allRules(options.customRules).filter(
    ({ id }) =>
      !skipRules.includes(id) && (named.length > 0 ? named.includes(id) : settings.rules?.[id] !== 'off'),
  );
  const rules = wanted.filter((rule) => hasEvidence(rule, options) || (hasPlan && rule.preApply));
  return { rules, idle: wanted.filter((rule) => !rules.includes(rule)) };
}

export function selectsAddress({ addresses = [] }: ScanOptions, address: string | undefined): boolean {
  return (
    addresses.length === 0 || address === undefined || addresses.some((glob) => matchesGlob(glob, address))
  );
}

/** Whether a report lists a resource. An unmanaged action has no address, and so matches no `--address`. */
export function isListed(options: ScanOptions, { source, address }: Listable): boolean {
  if (source === null || address === null) return !options.addresses?.length;
  return isInShard(source, options.shard) && selectsAddress(options, address);
}

/** A group or target is listed with any of its resources. Its forecast still takes in all of its actions. */
export function selectsForecast(options: ScanOptions, { family }: Forecast): boolean {
  const resources = [family.resource ?? [], family.actions, family.displaced].flat();
  return resources.length === 0 || resources.some((resource) => isListed(options, resource));
}

/** "No findings" must not pass for the verdict of a rule that was asked for, and had nothing to go on. */
function idleRuleNotices({ options, idle }: Selection): Notice[] {
  if (!options.rules?.length) return [];
  return idle.map(({ id }) => ({
    message: `${id} was not checked: it needs ${options.offline ? 'AWS, so leave out --offline' : '--deep'}.`,
  }));
}

/** An ignore is unused only if a scan that could have matched it did not. */
function couldMatch(ignore: Ignore, { options, rules, states }: Selection): boolean {
  if (!isComplete({ states }) || options.shard || options.addresses?.length) return false;
  return rules.some((rule) => rule.id === ignore.rule && hasEvidence(rule, options));
}

interface Selection extends SelectedRules {
  readonly options: ScanOptions;
  readonly settings: Settings;
  readonly baseline: Baseline;
  readonly now: Instant;
  readonly states: ScanResult['states'];
}

/** Applies the settings' severities, the ignores, `--min-severity` and the baseline, in that order. */
export function selectFindings(
  findings: readonly Finding[],
  selection: Selection,
): Pick<ScanResult, 'findings' | 'suppressed' | 'notices'> {
  const { options, settings, baseline, now } = selection;
  const {
    kept: heeded,
    ignored,
    expired,
    unused,
  } = applyIgnores(graded(findings, settings), settings.ignore ?? [], now);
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
