// What a migration that writes to AWS makes of an action. It starts from the live values.
import { isDisabledOnlyInAws } from '../change/by-apply.js';
import type { Forecast } from '../forecast/forecast.js';
import { hasEnded } from '../forecast/list.js';
import { effectiveSizes, effectiveTiming } from '../kinds/effective.js';
import { isVolatile } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import { liveValues, type Action } from '../model/subject.js';
import { listOf } from '../model/text.js';
import {
  ACTION_FIELDS,
  withChanges,
  type ActionField,
  type ActionValues,
  type FieldChange,
} from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import { changesTo } from '../schedule/start.js';
import { attributeName } from '../state/attributes.js';
import { showValue } from '../steps/changed.js';
import type { Chooser, ActionRequest } from './choose.js';
import { endingIn, endStateOf, fieldsOf } from './end-state.js';
import { isRemoval } from './operations/operation.js';
import {
  CLOUD_CONTROL,
  hardObstacles,
  isIdle,
  refused,
  SECRET,
  unlessUnmet,
  whyStillWanted,
  whyUnsettled,
  type Proposal,
} from './proposal.js';
import { lackedBySource, leftByMigration } from './unedited.js';

/** The attribute names of the `fields` in which `copy` differs from AWS. A start that AWS advances itself is ignored. */
function disagreeing(
  action: Action,
  live: ActionValues,
  copy: ActionValues,
  fields: readonly ActionField[],
): string[] {
  return fields
    .filter((field) => !isVolatile(action, field) || live.schedule === null)
    .filter((field) => !sameValue(field, copy[field], live[field]))
    .map((field) => attributeName(action.tool, action.kind, field));
}

function disagreements(inState: readonly string[], inSource: readonly string[]): string[] {
  if (inState.length > 0)
    return [`State and AWS already disagree on its ${listOf(inState)}. Repair that first.`];
  return inSource.length > 0
    ? [`Its declared ${listOf(inSource)} is not what AWS has. Apply or revert that change first.`]
    : [];
}

function unproven({ tool, kind }: Action, lacking: readonly FieldChange[]): string {
  const sides = lacking.map(
    ({ field, from, to }) =>
      `${attributeName(tool, kind, field)} is ${showValue(from)} in the source and ${showValue(to)} in AWS`,
  );
  return `Its ${listOf(sides)}, and no run in the data folder replaced the source's value. If that is a person's change, apply or revert it first. If a migration left it, pass that run's --data-dir, or edit the source.`;
}

/** Drift in a field that no step names holds nothing back, but is noted, so that success does not suggest it is gone. */
function notesOnDrift(
  action: Action,
  live: ActionValues,
  copies: readonly ActionValues[],
  named: readonly ActionField[],
): string[] {
  const others = ACTION_FIELDS.filter(
    (field) => !named.includes(field) && !action.fromClock?.includes(field),
  );
  const names = unique(copies.flatMap((copy) => disagreeing(action, live, copy, others)));
  return names.length > 0
    ? [`The source, the state and AWS disagree on its ${listOf(names)}, and still will afterwards.`]
    : [];
}

/** An action that AWS has deleted at its end can still be in the state and in the source. */
function removalOf(request: ActionRequest, chooser: Chooser): Proposal {
  const { action, row } = request;
  const objections = hardObstacles(
    whyStillWanted(request, chooser),
    action.isCloudControl && CLOUD_CONTROL,
    action.isStateless &&
      'No state of its root was read. Add that state to the targets, or use --via source.',
    action.stored !== null &&
      action.live.status === 'unknown' &&
      'A migration needs its live values, and it was not compared with AWS.',
  );
  return {
    ...request,
    start: row,
    end: { ...endingIn(row), isRemoved: true },
    changes: [],
    owed: [],
    objections,
  };
}

/** `null` for an action that is not in AWS. */
function changeOf(request: ActionRequest, chooser: Chooser): Proposal | null {
  const { action, row, forecast, operations, refusal } = request;
  const [{ kind, stored }, { now }, live] = [action, forecast, liveValues(action.live)];
  if (isRemoval(operations)) return removalOf(request, chooser);
  if (stored && action.live.status === 'missing' && !action.isRemoved && !hasEnded(row, now))
    return refused(
      request,
      'It is gone from AWS, and the next apply would create it with the old values. Apply first, or remove it from the source.',
    );
  if (stored === null || action.live.status === 'missing') {
    chooser.passOver(
      action.isStateless
        ? 'No state of these was read, so only --via source migrates them'
        : 'These are not in AWS, so there is nothing to migrate',
      row,
    );
    return null;
  }
  if (!live) return refused(request, 'A migration needs its live values, and it was not compared with AWS.');
  if (action.secret?.length) return refused(request, SECRET);
  if (refusal) return refused(request, refusal);
  return unlessUnmet(request, () => {
    const end = endStateOf(action, live, operations, now);
    const changes = changesTo(kind, live, end.values, now);
    const proposal = { start: live, end, changes, owed: [], objections: [], ...request };
    if (changes.length === 0) return proposal;
    const fields = fieldsOf(operations, live, kind);
    const declared = Object.assign({}, effectiveTiming(action), effectiveSizes(action));
    const objections = hardObstacles(
      action.isCloudControl && CLOUD_CONTROL,
      ...disagreements(
        disagreeing(action, live, stored, fields),
        disagreeing(action, live, declared, fields),
      ),
      whyUnsettled(request, end.values, chooser),
    );
    const off = 'It is disabled in AWS, and stays so until the next apply, since its source does not say so.';
    const notes = [
      ...end.notes,
      ...notesOnDrift(action, live, [stored, declared], fields),
      ...(isDisabledOnlyInAws(action, live) ? [off] : []),
    ];
    return { ...proposal, end: { ...end, notes }, objections };
  });
}

/** The work left for an action that is already migrated in AWS: a missing source edit, or a state that lags. */
async function restOf(asLive: ActionRequest, chooser: Chooser): Promise<Proposal | null> {
  const { action, forecast } = asLive;
  const [live, { stored, kind }, { now }] = [liveValues(action.live), action, forecast];
  if (!live || !stored || action.secret?.length) return null;
  const lacking = lackedBySource(action, live, now);
  const old = withChanges(
    live,
    lacking.map(({ field, from }) => ({ field, from: null, to: from })),
  );
  // Once AWS has the new zone, `select: { zone: UTC }` misses the action, so select again by the source's old values.
  const isTaken = asLive.steps.length > 0;
  const request = isTaken || lacking.length === 0 ? asLive : await chooser.ask(action, forecast, old);
  const fields = fieldsOf(request.operations, old, kind);
  const owed = lacking.filter(({ field }) => fields.some((named) => named === field));
  const inState = disagreeing(action, live, stored, fields);
  const left = owed.length > 0 ? leftByMigration(request, old, owed, now) : 'no';
  if (left === 'no' && (!isTaken || owed.length + inState.length === 0)) return null;
  const inSource = left === 'no' ? owed.map(({ field }) => attributeName(action.tool, kind, field)) : [];
  return {
    ...request,
    start: old,
    end: { ...endingIn(live), notes: notesOnDrift(action, live, [stored, old], fields) },
    changes: [],
    // A source edit is drafted even if `unproven`, so that other actions which need the same edit are held back with this action.
    owed: left === 'no' ? [] : owed,
    objections: hardObstacles(
      ...(left === 'unproven' && inState.length === 0
        ? [unproven(action, owed)]
        : disagreements(inState, inSource)),
    ),
  };
}

/** `null` for an action that the steps do not take. */
export async function proposalViaAws(
  action: Action,
  forecast: Forecast,
  chooser: Chooser,
): Promise<Proposal | null> {
  const request = await chooser.ask(action, forecast);
  if (chooser.isOutOfSight(request))
    return refused(request, 'Its state was not read. Add that state to the targets, or use --via source.');
  const proposal = request.steps.length > 0 ? changeOf(request, chooser) : null;
  if (proposal && !isIdle({ ...proposal, end: proposal.end && { ...proposal.end, waiting: null } }))
    return proposal;
  const rest = await restOf(request, chooser);
  if (!rest?.end || !proposal?.end) return rest ?? proposal;
  const { skips, waiting, pausesAhead } = proposal.end;
  return { ...rest, end: { ...rest.end, skips, waiting, pausesAhead } };
}
