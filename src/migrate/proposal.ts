import { isDeepStrictEqual } from 'node:util';
import { sourceValues } from '../change/by-apply.js';
import type { Obstacle } from '../change/hold-back.js';
import { cached } from '../model/collections.js';
import { liveValues, type Action } from '../model/subject.js';
import { ACTION_FIELDS, pick, type ActionValues, type FieldChange } from '../model/values.js';
import { changesTo, landed } from '../schedule/start.js';
import type { Chooser, ActionRequest } from './choose.js';
import { endStateOf, type EndState } from './end-state.js';
import { attempt, isRemoval, Unmet } from './operations/operation.js';

/** What a migration makes of one selected action, or would make of it but for its `objections`. */
export interface Proposal extends ActionRequest {
  /** The values that the migration starts from. */
  readonly start: ActionValues;
  /** The action after the steps. `null` where that could not be worked out. */
  readonly end: EndState | null;
  /** The changes to make to the action: to its values in AWS, or under `--via source` to those in its source. */
  readonly changes: readonly FieldChange[];
  /** The source edits that are still missing for changes which AWS already has. */
  readonly owed: readonly FieldChange[];
  readonly objections: readonly Obstacle[];
}

/** Obstacles that no flag lifts. */
export function hardObstacles(...reasons: readonly (string | false | undefined)[]): Obstacle[] {
  return reasons.flatMap((reason) => (reason ? { reason, flag: null } : []));
}

export function refused(request: ActionRequest, reason: string): Proposal {
  return {
    ...request,
    start: request.row,
    end: null,
    changes: [],
    owed: [],
    objections: hardObstacles(reason),
  };
}

/**
 * Objects if a rerun would change the result again, as `set: { schedule, timeZone: UTC }` then `zone` with `keep: instants`
 * would.
 */
export function whyUnsettled(request: ActionRequest, values: ActionValues, chooser: Chooser): string | false {
  const { action, row, forecast, isRelative } = request;
  const [{ kind }, { now }] = [action, forecast];
  if (isRelative) return false;
  const live = landed(kind, values, now);
  const again = endStateOf(
    action,
    live,
    chooser.rehearse({ ...row, ...pick(live, ACTION_FIELDS) }, forecast),
    now,
  );
  return (
    changesTo(kind, live, again.values, now).length > 0 &&
    'A second run of these steps would change it again. Make them name one end state.'
  );
}

/** Objects to a removal if the source or AWS has values that the step does not select, such as a later end time. */
export function whyStillWanted({ action, row, forecast }: ActionRequest, chooser: Chooser): string | false {
  const isSelected = (values: ActionValues): boolean =>
    isRemoval(chooser.rehearse({ ...row, ...pick(values, ACTION_FIELDS) }, forecast));
  const copies = [
    ['its source', action.isRemoved ? null : sourceValues(action)],
    ['AWS', liveValues(action.live)],
  ] as const;
  const [place] = (isSelected(row) && copies.find(([, values]) => values && !isSelected(values))) || [];
  return (
    place !== undefined &&
    `By the values in ${place}, the step would not remove it. Make the source and AWS agree, or select it by its name alone.`
  );
}

export const SECRET = 'One of its values is a Pulumi secret, so what it would become is not known.';
export const CLOUD_CONTROL =
  'Its provider keeps a record of its own, which schedfix does not patch. Edit the source and apply it.';

/** The proposal that `work` gives, or a refusal if the steps cannot be met. */
export function unlessUnmet(request: ActionRequest, work: () => Proposal): Proposal {
  const proposal = attempt(work);
  return proposal instanceof Unmet ? refused(request, proposal.message) : proposal;
}

/** Whether the action is as the steps want it, with nothing left for later. */
export function isIdle({ end, changes, owed, objections }: Proposal): boolean {
  return [changes, owed, objections].every(({ length }) => length === 0) && !end?.isRemoved && !end?.waiting;
}

/** Two resources that manage one action must be changed alike. */
export function withTwinsAlike(all: readonly Proposal[]): Proposal[] {
  const byAction = new Map(all.map((proposal) => [proposal.action, proposal]));
  const gistOf = (action?: Action): unknown => {
    const proposal = action && byAction.get(action);
    return [proposal?.changes ?? [], proposal?.end?.isRemoved === true];
  };
  const areAlike = (one?: Action, other?: Action): boolean => isDeepStrictEqual(gistOf(one), gistOf(other));
  const firstUnlike = new Map<readonly Action[], Action | undefined>();
  const unlike = (action: Action, twins: readonly Action[]): Action | undefined =>
    areAlike(action, twins[0])
      ? cached(firstUnlike, twins, () => twins.find((other) => !areAlike(action, other)))
      : twins[0];
  return all.map((proposal) => {
    const { action, forecast, objections } = proposal;
    const twin = !areAlike(action, undefined) && unlike(action, forecast.memberFor(action).subjects);
    const reason =
      twin && `${twin.address} in ${twin.source} manages the same action, and would not be changed alike.`;
    return { ...proposal, objections: [...objections, ...hardObstacles(reason)] };
  });
}
