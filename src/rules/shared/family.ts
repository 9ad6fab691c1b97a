// For rules that judge all the actions on a group or target together.
import { isJob, type Forecast, type Member } from '../../forecast/forecast.js';
import { isAction } from '../../kinds/index.js';
import { cached } from '../../model/collections.js';
import type { ActionKind, ParentKind } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import { listOf } from '../../model/text.js';
import type { RuleContext, Verdict } from '../rule.js';

type FamilyKind = ActionKind | ParentKind;

export const FAMILY_KINDS = [
  'group-schedule',
  'target-action',
  'scheduler-schedule',
  'group',
  'scalable-target',
] as const;

export interface FamilyVerdict extends Verdict {
  /**
   * The action to report the finding on. For `null` or an unmanaged action, it goes on the
   * group or target, or else on another action.
   */
  readonly on: string | null;
  /** The actions that cause the finding. On a plan, it is reported only if the plan changes one of them. */
  readonly causes?: readonly string[];
}

export function isChangedByPlan({ subjects, prior }: Member): boolean {
  return prior !== undefined || subjects.some(({ planned }) => planned && planned !== 'none');
}

/**
 * The resource that manages the named action, or that a plan destroys. Where a plan and its
 * state are both scanned, the plan's wins.
 */
export function managerOf({ members }: Forecast, name: string | null): Subject<ActionKind> | undefined {
  const { subjects = [], prior } = members.find((member) => member.name === name) ?? {};
  return subjects.find(({ planned }) => planned) ?? (prior?.isDeleted ? prior : subjects[0]);
}

/** Whether a plan changes one of the named actions. */
export function changesAny({ members }: Forecast, names: readonly string[]): boolean {
  return members.some((member) => names.includes(member.name) && isChangedByPlan(member));
}

function place(forecast: Forecast, { on, causes, ...verdict }: FamilyVerdict): [Subject, Verdict][] {
  const { members, family } = forecast;
  const manager = managerOf(forecast, on);
  const host =
    manager ??
    family.resource ??
    managerOf(forecast, members.find(({ subjects, prior }) => subjects[0] ?? prior)?.name ?? null);
  if (!host || (host.planned && causes && !changesAny(forecast, causes))) return [];
  // Another resource's value of the field would mislead.
  return [[host, on === null || manager ? verdict : { ...verdict, field: null }]];
}

/** A rule's `judge`, from a function that is called once for each group or target. */
export function judgeFamily(
  judge: (forecast: Forecast, context: RuleContext) => readonly FamilyVerdict[],
): (subject: Subject<FamilyKind>, context: RuleContext) => Verdict[] | null {
  const judged = new WeakMap<Forecast, [Subject, Verdict][]>();
  return (subject, context) => {
    const { fleet } = context;
    const forecast = isAction(subject) ? fleet.forecastOf(subject) : fleet.forecastOn(subject);
    if (!forecast || isJob(forecast)) return null;
    const verdicts = cached(judged, forecast, () =>
      judge(forecast, context).flatMap((verdict) => place(forecast, verdict)),
    );
    return verdicts.filter(([host]) => host === subject).map(([, verdict]) => verdict);
  };
}

/** Actions' names for a sentence. A group can have 125, so only the first few are spelled out. */
export function namesOf(actions: readonly { readonly name: string }[]): string {
  const names = actions.map(({ name }) => JSON.stringify(name));
  return listOf(names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : names);
}
