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

/** A program's own rule never runs once it is left out: it may be slow, or throw. */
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

/** No flag narrows schedfix's own errors, since they decide what is safe. The settings' levels and ignores do. */
export function errorFinder(settings: Settings, choice: RuleChoice, now: Instant): ErrorFinder {
  // one-way-schedule is the slowest rule, and gives an error only where the settings say so.
  const mayFindError = ({ id }: Rule): boolean =>
    id === oneWaySchedule.id ? settings.rules?.[id] === 'error' : settings.rules?.[id] !== 'off';
  const rules = allRules(choice).filter((rule) => rule.needs !== 'history' && mayFindError(rule));
  // A shared minute leaves the sizes to chance, so no change may bring one about, though a scan only warns of it.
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
