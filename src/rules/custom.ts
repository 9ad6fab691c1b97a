// The library's `customRules`. They see an action as `list` gives it, so that no internal type becomes public API.
import { listedAction, listedActions, type ListedAction } from '../forecast/list.js';
import { ACTION_KINDS, reachesKind } from '../kinds/index.js';
import { SchedfixError } from '../model/errors.js';
import { RULE_IDS, SEVERITIES, type RuleId, type Severity } from '../model/finding.js';
import type { ActionField, Instant } from '../model/values.js';
import { defineRule, type Rule } from './rule.js';

export interface CustomVerdict {
  /** What is wrong. */
  readonly message: string;
  /** What will happen if nobody fixes it. */
  readonly consequence?: string;
  readonly advice?: string;
  /** The field that the finding is about. The finding then shows that field's values, and where it is written. */
  readonly field?: ActionField;
}

export interface CustomContext {
  readonly now: Instant;
  /** The other actions on the same group or target, managed or not. */
  readonly neighbours: readonly ListedAction[];
}

export interface CustomRule<Id extends string = string> {
  readonly id: Id;
  readonly severity: Severity;
  /** Called for each managed action. */
  judge(action: ListedAction, context: CustomContext): CustomVerdict | null | undefined;
}

/** Options with `customRules`. The result's type then includes their ids. */
export interface OwnRules<Id extends string> {
  readonly customRules: readonly CustomRule<Id>[];
}

function check({ id, severity, judge }: Partial<Record<keyof CustomRule, unknown>>): void {
  const [fault] = [
    (typeof id !== 'string' || !/^\S+$/.test(id)) && 'needs an id with no spaces',
    RULE_IDS.some((own) => own === id) && "has the id of one of schedfix's rules",
    !SEVERITIES.some((known) => known === severity) && `needs a severity: ${SEVERITIES.join(', ')}`,
    typeof judge !== 'function' && 'needs a judge function',
  ].filter((text) => typeof text === 'string');
  if (fault) throw new SchedfixError('usage', `options.customRules: ${String(id)} ${fault}.`);
}

/** `named` are the opt-in kinds, such as `scheduler-schedule`, that the caller asked for. */
export function fromCustom(custom: CustomRule, named: readonly string[] = []): Rule {
  check(custom);
  const kinds = ACTION_KINDS.filter((kind) => reachesKind(named, kind));
  return defineRule({
    // The library's signatures give the id its own type again.
    id: custom.id as RuleId,
    title: custom.id,
    severity: custom.severity,
    kinds,
    preApply: true,
    judge(action, { now, fleet }) {
      const forecast = fleet.forecastOf(action);
      const verdict = custom.judge(listedAction(action, forecast), {
        now,
        get neighbours() {
          return listedActions(forecast).filter(
            ({ kind, source, address }) =>
              kinds.includes(kind) && (source !== action.source || address !== action.address),
          );
        },
      });
      if (!verdict) return null;
      if (typeof verdict.message !== 'string')
        throw new SchedfixError(
          'usage',
          `The rule ${custom.id} must return an object with a message, or nothing.`,
        );
      const { message, consequence = '', advice, field = null } = verdict;
      return { message, consequence, advice, field };
    },
  });
}
