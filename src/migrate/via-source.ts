// What a migration that edits only the source makes of an action. It starts from the source's values.
import { byApply, sourceValues, valuesBeforeApply } from '../change/by-apply.js';
import type { Forecast } from '../forecast/forecast.js';
import { isVolatile, liveSpec } from '../kinds/index.js';
import type { Allowance } from '../model/plan.js';
import type { Action } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { ACTION_FIELDS, touches, type ActionValues } from '../model/values.js';
import { hasValues } from '../schedule/same-value.js';
import { changesTo } from '../schedule/start.js';
import { attributeName } from '../state/attributes.js';
import type { Chooser, ActionRequest } from './choose.js';
import { endStateOf, fieldsOf } from './end-state.js';
import { isRemoval, lasting } from './operations/operation.js';
import {
  CLOUD_CONTROL,
  hardObstacles,
  refused,
  SECRET,
  unlessUnmet,
  whyStillWanted,
  whyUnsettled,
  type Proposal,
} from './proposal.js';

/** With no state, a value that the source computes is unknown. Any change of timing needs both the expression and the zone. */
function whyUnknown({ action, operations }: ActionRequest, start: ActionValues): string | undefined {
  const { tool, kind, stored, declared } = action;
  const named = fieldsOf(operations, start, kind);
  const isTimed = named.some((field) => ['schedule', 'timeZone', 'startTime'].includes(field));
  const unknown = ACTION_FIELDS.filter(
    (field) => named.includes(field) || (isTimed && ['schedule', 'timeZone'].includes(field)),
  ).filter((field) => !stored && declared[field] === undefined && liveSpec(kind).editable.includes(field));
  const names = listOf(unknown.map((field) => attributeName(tool, kind, field)));
  return (
    unknown[0] &&
    `Its ${names} is not known from the source. Pass the inputs with --var-file or --var, or add its state to the targets.`
  );
}

/** An unapplied change in the source may be this very migration, in a checkout that lacks the record. Do not shift it twice. */
function whyUnrecorded(
  { action, forecast, operations, isRelative, recorded }: ActionRequest,
  start: ActionValues,
): string | undefined {
  const standing = isRelative && !recorded && valuesBeforeApply(action, forecast.now);
  if (!standing || hasValues(standing, start, fieldsOf(lasting(operations), start, action.kind)))
    return undefined;
  return 'Its source has a change that is not applied yet, and is not in the record. Apply or revert that change first, or bring the record here.';
}

/** `null` for an action that the steps do not take. */
export async function proposalViaSource(
  action: Action,
  forecast: Forecast,
  chooser: Chooser,
  allow: readonly Allowance[],
): Promise<Proposal | null> {
  if (action.isRemoved || action.handover) return null;
  const [{ kind }, { now }, start] = [action, forecast, sourceValues(action)];
  const request = await chooser.ask(action, forecast, start);
  const doubt = chooser.doubtAbout(request);
  if (request.steps.length === 0 && !doubt) return null;
  const refusal = isRemoval(request.operations)
    ? (doubt ?? whyStillWanted(request, chooser))
    : (doubt ??
      (action.secret?.length ? SECRET : whyUnknown(request, start)) ??
      request.refusal ??
      whyUnrecorded(request, start));
  if (refusal) return refused(request, refusal);
  return unlessUnmet(request, () => {
    const end = endStateOf(action, start, request.operations, now);
    const changes = changesTo(kind, start, end.values, now);
    const proposal = { ...request, start, end, changes, owed: [], objections: [] };
    if (changes.length === 0) return proposal;
    const isUnstated = isVolatile(action, 'startTime') && !(end.namesStart && start.startTime !== null);
    if (touches(changes, 'startTime') && (isUnstated || end.pausesAhead)) {
      const reason = `Only a write to AWS can ${end.namesStart ? 'move its start' : 'pause it'}: its start has no place in the source.`;
      return { ...proposal, objections: [{ reason, flag: '--via aws' }] };
    }
    const { obstacles, notes } = byApply(action, changes, now, allow.includes('skipped-run'));
    return {
      ...proposal,
      end: { ...end, notes: [...end.notes, ...notes] },
      objections: [
        ...hardObstacles(action.isCloudControl && CLOUD_CONTROL, whyUnsettled(request, end.values, chooser)),
        ...obstacles,
      ],
    };
  });
}
