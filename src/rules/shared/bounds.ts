import { disorder, type Disorder } from '../../forecast/bounds.js';
import { memberName, type Family } from '../../forecast/forecast.js';
import type { ScheduledAction } from '../../forecast/simulation.js';
import { cached } from '../../model/collections.js';
import { declaredValue } from '../../model/resource.js';
import { liveValues, type Action } from '../../model/subject.js';
import type { SizeField, Sizes } from '../../model/values.js';
import type { RuleContext } from '../rule.js';
import { onDemandBase } from './group.js';
import { mayRunAgain } from './lifetime.js';
import { fieldWord, parentWord } from './words.js';

type Bound = 'minSize' | 'maxSize';

interface Clash {
  /** The action's own size that does not fit. */
  readonly field: SizeField;
  readonly words: string;
}

/** A value that a bound has when an action runs, and where it comes from. */
interface InForce {
  readonly value: number | null;
  readonly origin: string;
}

/** Whether another action, by name, is about to stop setting a bound. */
export type WillLeave = (name: string, bound: Bound) => boolean;

const BOUNDS = ['minSize', 'maxSize'] as const;
const knownByFamily = new WeakMap<Family, Bound[]>();

/** The bounds for which every action on a group or target is known either to set them or to leave them alone. */
function knownBounds(family: Family): Bound[] {
  return cached(knownByFamily, family, () =>
    BOUNDS.filter((bound) =>
      family.actions.every(({ stored, declared }) => stored !== null || declared[bound] !== undefined),
    ),
  );
}

/** The other actions that move a bound, whether a scanned state manages them or only AWS has them. */
function settersOf(action: Action, bound: Bound, { fleet, now }: RuleContext): ScheduledAction[] {
  // The live bounds already show what a finished action has left.
  const counts = (other: ScheduledAction): boolean =>
    action.parent.status !== 'found' || mayRunAgain(other.kind, other, now);
  const { actions } = fleet.forecastOf(action).applied.setup;
  return actions.filter(
    (other) => other[bound] !== null && !other.disabled && other.name !== memberName(action) && counts(other),
  );
}

/** Every known value of a bound that no action moves. They can differ while a change awaits its apply. */
function fixedValuesOf(action: Action, bound: Bound, { fleet }: RuleContext): number[] {
  const group = fleet.parentOf(action);
  const current = liveValues(action.parent) ?? group?.stored;
  const coming = group && (declaredValue(group.declared, bound) ?? (group.planned && group.stored?.[bound]));
  return [current?.[bound], coming].filter((value) => typeof value === 'number');
}

/** A value that `bound` surely has at one of the action's runs, and for which `isBad` is true. */
function findInForce(
  action: Action,
  bound: Bound,
  isBad: (value: number | null) => boolean,
  context: RuleContext,
  willLeave: WillLeave,
): InForce | null {
  const word = fieldWord(bound);
  const setters = settersOf(action, bound, context).filter(({ name }) => !willLeave(name, bound));
  if (setters.length === 0) {
    const standing = fixedValuesOf(action, bound, context);
    const [value] = standing;
    const origin = `the ${parentWord(action)}'s own ${word}`;
    return value !== undefined && standing.every(isBad) ? { value, origin } : null;
  }

  // An action that AWS refuses leaves nothing behind.
  const base = action.kind === 'group-schedule' ? onDemandBase(action, context.fleet) : 0;
  const works = (sizes: Sizes): boolean => !disorder(sizes) && (sizes.maxSize ?? base) >= base;
  const suspects = setters.filter((setter) => isBad(setter[bound]) && works(setter));
  if (suspects.length === 0) return null;
  const names = context.fleet.forecastOf(action).applied.settersBefore(memberName(action), bound);
  const culprit = suspects.find(({ name }) => names.has(name));
  if (!culprit) return null;
  return {
    value: culprit[bound],
    origin: `the ${word} that ${JSON.stringify(culprit.name)} leaves just before`,
  };
}

/** How `sizes` would conflict with a minimum or maximum that they do not set. `sizes` must be in order among themselves. */
export function boundsClash(
  action: Action,
  sizes: Sizes,
  context: RuleContext,
  willLeave: WillLeave = () => false,
): Clash | null {
  for (const bound of BOUNDS) {
    if (sizes[bound] !== null) continue;
    // An action whose size is unknown may move this bound, and so remove the conflict.
    if (!knownBounds(context.fleet.forecastOf(action).family).includes(bound)) continue;
    const against = (value: number | null): Disorder | null => disorder({ ...sizes, [bound]: value });
    const inForce = findInForce(action, bound, (value) => against(value) !== null, context, willLeave);
    const clash = inForce && against(inForce.value);
    if (clash) {
      const field = bound === 'minSize' ? clash.upper : clash.lower;
      return { field, words: `${clash.words}, with ${inForce.origin}` };
    }
  }
  return null;
}
