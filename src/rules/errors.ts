// The rules as the settings tune them, and the errors that the judge asks them for.
import type { ErrorFinder } from '../change/judge.js';
import type { Finding } from '../model/finding.js';
import type { Settings } from '../model/settings.js';
import type { Instant } from '../model/values.js';
import { applyIgnores } from '../settings/ignores.js';
import collidingActions from './colliding-actions.js';
import { fromCustom, type CustomRule } from './custom.js';
import { indexFleet } from './fleet.js';
import { RULES } from './index.js';
import { judge } from './judge.js';
import oneWaySchedule from './one-way-schedule.js';
import type { Rule } from './rule.js';

interface RuleChoice {
  readonly customRules?: readonly CustomRule[];
  readonly kinds?: readonly string[];
  readonly rules?: readonly string[];
  readonly skipRules?: readonly string[];
}

export function isChosen(id: string, { rules = [], skipRules = [] }: RuleChoice): boolean {
  return !skipRules.includes(id) && (rules.length === 0 || rules.includes(id));
}

/** A custom rule that the flags leave out is never run: it may be slow, or throw. */
export function allRules(choice: RuleChoice): Rule[] {
  const own = (choice.customRules ?? []).map((custom) => fromCustom(custom, choice.kinds));
  return [...RULES, ...own.filter(({ id }) => isChosen(id, choice))];
}

export function graded(findings: readonly Finding[], settings: Settings): Finding[] {
  return findings.map((finding) => {
    const severity = settings.rules?.[finding.rule];
    return severity === undefined || severity === 'off' ? finding : { ...finding, severity };
  });
}

/**
 * Built-in rules decide what is safe, so `--rule` and `--skip-rule` do not apply to them
 * here. The settings' severities and ignores do.
 */
export function errorFinder(settings: Settings, choice: RuleChoice, now: Instant): ErrorFinder {
  // one-way-schedule is the slowest rule, and gives an error only where the settings say so.
  const mayFindError = ({ id }: Rule): boolean =>
    id === oneWaySchedule.id ? settings.rules?.[id] === 'error' : settings.rules?.[id] !== 'off';
  const rules = allRules(choice).filter((rule) => rule.needs !== 'history' && mayFindError(rule));
  // Two runs in one minute leave the sizes to chance. A scan only warns of that, but no change may cause it.
  const isFault = ({ rule, severity }: Finding): boolean =>
    severity === 'error' || (rule === collidingActions.id && settings.rules?.[rule] === undefined);
  return (subjects, standing) => {
    const context = { now, fleet: indexFleet(subjects, now), expectations: settings.expect, standing };
    const found = subjects.flatMap((subject) =>
      judge(subject, rules, context).map((finding) => ({ ...finding, fingerprint: '' })),
    );
    const { kept } = applyIgnores(graded(found, settings), settings.ignore ?? [], now);
    return kept.filter(isFault);
  };
}
