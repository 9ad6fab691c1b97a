// Turns the rules' repairs into the planner's intents, and applies `--allow` and `--kind` to them.
import { unlessMismatched, type Obstacle } from '../change/hold-back.js';
import type { Intent } from '../change/intent.js';
import { reachesKind } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import type { Repair, RuleId } from '../model/finding.js';
import type { ScannedState } from '../model/scanned.js';
import { liveValues, type Subject } from '../model/subject.js';
import { touches, type FieldChange, type FieldValues } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import { writeGuards } from '../steps/guards.js';
import { judge } from './judge.js';
import lostEndTime from './lost-end-time.js';
import lostStartTime from './lost-start-time.js';
import lostTimezone from './lost-timezone.js';
import type { RuleContext } from './rule.js';

function copiesLive({ target, changes, removes }: Repair, subject: Subject): boolean {
  const live = liveValues<FieldValues>(subject.live);
  const isCopy = ({ field, to }: FieldChange): boolean =>
    field === 'timeZone'
      ? live !== null && sameValue(field, to, live[field] ?? null)
      : to !== null && to === live?.[field];
  return target === 'state' && !removes && changes.every(isCopy);
}

/**
 * The lost-value rules whose repairs would stop being opt-in if this repair copied the live expression into state. They are
 * opt-in because a stored expression that differs from the live one suggests a failed apply. The resource is judged afresh here,
 * since a flag or an ignore may have left the loss out of the findings.
 */
function lossesHiddenBy({ target, changes }: Repair, subject: Subject, context: RuleContext): RuleId[] {
  if (target !== 'state' || !touches(changes, 'schedule') || subject.initErrors?.length) return [];
  const losses = judge(subject, [lostEndTime, lostStartTime, lostTimezone], context);
  return losses.filter(({ repairs }) => repairs.length > 0).map(({ rule }) => rule);
}

/** What the user has asked for: the rules whose opt-in repairs to make, and the opt-in kinds. */
interface Consent {
  readonly allow: readonly RuleId[];
  readonly kinds: readonly string[];
}

function toIntent(
  rule: RuleId,
  repair: Repair,
  subject: Subject,
  { allow, kinds }: Consent,
  context: RuleContext,
): Intent {
  const { optIn, notes = [], ...change } = repair;
  const isAllowed = allow.includes(rule);
  const obstacles: Obstacle[] = [
    ...(reachesKind(kinds, subject.kind)
      ? []
      : [
          {
            reason: `A ${subject.kind} is repaired only where its kind is named.`,
            flag: `--kind ${subject.kind}`,
          },
        ]),
    ...(optIn === undefined || isAllowed ? [] : [{ reason: optIn, flag: `--allow ${rule}` }]),
    ...lossesHiddenBy(repair, subject, context)
      .filter((loss) => !allow.includes(loss))
      .map((loss) => ({
        reason: `It would hide the sign of a failed apply that holds ${loss} back.`,
        flag: `--allow ${loss}`,
      })),
  ];
  // A repair restores what was meant, so a resulting capacity of zero is reported, but does not hold the repair back.
  const objections = isAllowed ? [] : (['skipped-run', 'new-error'] as const);
  return {
    ...change,
    subject,
    rule,
    // Whoever reviews a plan must see why a repair had to be allowed.
    notes: optIn !== undefined && isAllowed ? [`Opt-in: ${optIn}`, ...notes] : notes,
    obstacles: unlessMismatched(subject, obstacles),
    guards: repair.target === 'aws' ? writeGuards(subject.kind, repair.changes, context.now, objections) : [],
    copiesLive: copiesLive(repair, subject),
  };
}

/** Turns the findings' repairs into intents for the planner. An `onRequest` repair counts only if `--allow` names the finding's rule. */
export function intentsOf(states: readonly ScannedState[], consent: Consent, context: RuleContext): Intent[] {
  return states.flatMap(({ subjects, findings }) => {
    const byAddress = groupBy(subjects, ({ address }) => address);
    const intents = findings.flatMap(({ rule, address, repairs }) => {
      const subject = byAddress.get(address)?.[0];
      const wanted = repairs.filter(({ onRequest }) => !onRequest || consent.allow.includes(rule));
      return subject ? wanted.map((repair) => toIntent(rule, repair, subject, consent, context)) : [];
    });
    // A resource that is being removed needs no other repair.
    const removed = new Set(intents.flatMap(({ removes, subject }) => (removes ? subject : [])));
    return intents.filter(({ removes, subject }) => removes ?? !removed.has(subject));
  });
}
