// The changes that reach AWS only after the run: by the next apply under `--via source`, or by a later run that pauses.
import { byApply, removalByApply, valuesBeforeApply } from '../change/by-apply.js';
import { sizesDuring } from '../change/capacity.js';
import { changesByEntries, type ActionChange } from '../change/change.js';
import { objectionsTo } from '../change/judge.js';
import { flagFor } from '../change/objection.js';
import { isJob, memberName, type Forecast } from '../forecast/forecast.js';
import { scheduledAction } from '../forecast/simulation.js';
import { groupBy } from '../model/collections.js';
import { HOUR, toMillis } from '../model/instant.js';
import type { WaitingPause } from '../model/migration.js';
import type { Allowance, Entry } from '../model/plan.js';
import type { PlanContext } from '../plan/context.js';
import { canIgnoreStart, isStartExposed } from './intents.js';
import type { Proposal } from './proposal.js';

type LaterContext = Pick<PlanContext, 'via' | 'errorsIn' | 'now'> & { readonly allow: readonly Allowance[] };

/** Every change that the action will get in AWS, now or later. Empty if the action is not in AWS. */
function outcomeOf(
  { action, forecast: { now }, end, changes }: Proposal,
  { via, allow }: LaterContext,
): ActionChange[] {
  const change = removalByApply(action, now);
  if (!end || !change) return [];
  if (end.isRemoved) return [change];
  const sent =
    via === 'source'
      ? byApply(action, changes, now, allow.includes('skipped-run')).update?.after
      : end.values;
  return [
    { ...change, after: scheduledAction(change, { ...sent, ...(end.waiting && { skips: end.skips }) }) },
  ];
}

/** An action that is not applied yet, or that AWS has lost, is created by the next apply, with the edited values. */
function creationOf({ action, forecast: { now }, end, changes }: Proposal): ActionChange[] {
  if (!end || end.isRemoved || changes.length === 0 || valuesBeforeApply(action, now)) return [];
  const { source, address, kind } = action;
  const named = { kind, name: memberName(action) };
  return [{ source, address, ...named, before: null, after: scheduledAction(named, end.values) }];
}

/** Adds objections to the changes that reach AWS only later, so that a harmful pause is refused weeks before it is due. */
export function judgedAhead(
  forecast: Forecast,
  proposals: readonly Proposal[],
  context: LaterContext,
): Proposal[] {
  const isJudgedAhead = ({ end, changes }: Proposal): boolean =>
    changes.length > 0 || end?.isRemoved ? context.via === 'source' : Boolean(end?.waiting);
  if (!proposals.some(isJudgedAhead) || proposals.some(({ end }) => !end)) return [...proposals];
  const outcomes = proposals.flatMap((proposal) => outcomeOf(proposal, context));
  // Whether a change skips a run depends on the moment at which it is made, which is not known yet.
  const all = objectionsTo(forecast, outcomes, context.errorsIn).filter(({ type }) => type !== 'skipped-run');
  return proposals.map((proposal) => {
    if (!isJudgedAhead(proposal) || !proposal.end) return proposal;
    const own = all.filter(({ name }) => name === memberName(proposal.action));
    const accepted = own.filter(({ type }) => context.allow.some((allowed) => allowed === type));
    const obstacles = own
      .filter((objection) => !accepted.includes(objection))
      .map((objection) => ({ reason: objection.reason, flag: flagFor(objection) }));
    return {
      ...proposal,
      end: { ...proposal.end, notes: [...proposal.end.notes, ...accepted.map(({ reason }) => reason)] },
      objections: [...proposal.objections, ...obstacles],
    };
  });
}

/** `together` are the changes to all actions on the same group or target. */
function waitingPauseOf(
  { action, forecast, end, changes }: Proposal,
  together: readonly ActionChange[],
): WaitingPause[] {
  if (!end?.waiting) return [];
  const { waiting } = end;
  const notes = [
    !isJob(forecast) && `In the window ${sizesDuring(forecast, together, waiting)}.`,
    toMillis(waiting.runBefore) - toMillis(waiting.runAfter) <= HOUR &&
      'An hourly job can miss so short a time.',
    isStartExposed(action) &&
      !canIgnoreStart(action) &&
      'Changes to its start are not ignored, so the run that pauses it must edit the source too. Ignore them now to spare it that.',
    ...(changes.length > 0 ? [] : end.notes),
  ].filter((note) => note !== false);
  return [{ source: action.source, address: action.address, ...waiting, notes }];
}

export function waitingPauses(proposals: readonly Proposal[], context: LaterContext): WaitingPause[] {
  return [...groupBy(proposals, ({ forecast }) => forecast).values()]
    .filter((together) => together.some(({ end }) => end?.waiting))
    .flatMap((together) => {
      const outcomes = together.flatMap((proposal) => outcomeOf(proposal, context));
      return together.flatMap((proposal) => waitingPauseOf(proposal, outcomes));
    });
}

/** The changes to actions in AWS: the plan's own writes, and those that a later apply or pause will make. */
export function changesThrough(
  entries: readonly Entry[],
  proposals: readonly Proposal[],
  context: LaterContext,
): ActionChange[] {
  const later = proposals
    .filter(({ end }) => context.via === 'source' || end?.waiting)
    .flatMap((proposal) => [...outcomeOf(proposal, context), ...creationOf(proposal)]);
  const covered = new Set(later.map(({ source, address }) => `${source} ${address}`));
  const written = changesByEntries(entries, context.now);
  return [...written.filter(({ source, address }) => !covered.has(`${source} ${address}`)), ...later];
}
