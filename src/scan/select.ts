import type { Forecast } from '../forecast/forecast.js';
import { isAtLeast, type Finding } from '../model/finding.js';
import { matchesGlob } from '../model/glob.js';
import { isComplete, type Hidden, type Notice, type ScanResult } from '../model/results.js';
import type { Ignore, Settings } from '../model/settings.js';
import { isInShard } from '../model/shard.js';
import { didYouMean } from '../model/text.js';
import type { Instant } from '../model/values.js';
import { allRules, graded, isChosen } from '../rules/errors.js';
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
  /** `rules`, and those of schedfix's own that only a flag leaves out. A report must be able to say what the flag hid. */
  readonly judged: readonly Rule[];
}

/** With `hasPlan`, a Terraform plan stands in for the live values that a pre-apply rule needs. */
export function selectRules(options: ScanOptions, settings: Settings, hasPlan: boolean): SelectedRules {
  const { rules: named = [] } = options;
  const all = allRules(options).filter(({ id }) => named.includes(id) || settings.rules?.[id] !== 'off');
  const isWanted = ({ id }: Rule): boolean => isChosen(id, options);
  const judged = all.filter((rule) => hasEvidence(rule, options) || (hasPlan && rule.preApply));
  return {
    rules: judged.filter(isWanted),
    idle: all.filter((rule) => isWanted(rule) && !judged.includes(rule)),
    judged,
  };
}

export function selectsAddress({ addresses = [] }: ScanOptions, address: string | undefined): boolean {
  return (
    addresses.length === 0 || address === undefined || addresses.some((glob) => matchesGlob(glob, address))
  );
}

/** A sentence for each `--address` that matches none of `among`, which `noun` names. */
export function unmatchedAddresses(
  { addresses = [] }: Pick<ScanOptions, 'addresses'>,
  among: readonly string[],
  noun: string,
): string[] {
  return addresses
    .filter((glob) => !among.some((address) => matchesGlob(glob, address)))
    .map((glob) => `No ${noun} matches --address ${glob}.${didYouMean(glob, among)}`);
}

/** Whether a report lists a resource. An unmanaged action has no address, and so matches no `--address`. */
export function isListed(options: ScanOptions, { source, address }: Listable): boolean {
  if (source === null || address === null) return !options.addresses?.length;
  return isInShard(source, options.shard) && selectsAddress(options, address);
}

/** A group or target is listed with any of its resources. Its forecast still takes in all of its actions. */
export function selectsForecast(options: ScanOptions, { family }: Forecast): boolean {
  const resources = [family.resource ?? [], family.actions, family.prior].flat();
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

interface Selection extends Omit<SelectedRules, 'judged'> {
  /** How many resources `--address` leaves out. */
  readonly unselected: number;
  readonly options: ScanOptions;
  readonly settings: Settings;
  readonly baseline: Baseline;
  readonly now: Instant;
  readonly states: ScanResult['states'];
}

/** Applies the settings' severities, the ignores, the flags and the baseline, in that order. */
export function selectFindings(
  findings: readonly Finding[],
  selection: Selection,
): Pick<ScanResult, 'findings' | 'suppressed' | 'hidden' | 'notices'> {
  const { options, settings, baseline, now, rules, unselected } = selection;
  const {
    kept: heeded,
    ignored,
    expired,
    unused,
  } = applyIgnores(graded(findings, settings), settings.ignore ?? [], now);
  const ids = new Set(rules.map(({ id }) => id));
  const flagHiding = ({ rule, severity }: Finding): Hidden['findings'][number]['flag'] | null => {
    if (!ids.has(rule)) return options.skipRules?.includes(rule) ? '--skip-rule' : '--rule';
    return isAtLeast(severity, options.minSeverity ?? 'info') ? null : '--min-severity';
  };
  const { kept, known } = applyBaseline(heeded, baseline);
  const isShown = (finding: Finding): boolean => flagHiding(finding) === null;
  const hidden = kept.flatMap((finding) => {
    const [{ rule, severity, source, address }, flag] = [finding, flagHiding(finding)];
    return flag === null ? [] : { flag, rule, severity, source, address };
  });
  return {
    findings: kept.filter(isShown),
    suppressed: {
      ignored: ignored.filter(({ rule }) => ids.has(rule)).length,
      baselined: known.filter(isShown).length,
    },
    ...(hidden.length + unselected > 0 && { hidden: { findings: hidden, resources: unselected } }),
    notices: [
      ...idleRuleNotices(selection),
      ...ignoreNotices({ expired, unused: unused.filter((ignore) => couldMatch(ignore, selection)) }),
    ],
  };
}
