// What the provider sends to AWS once an action's source has been edited, and the harm that it does on the way.
import { memberName } from '../forecast/forecast.js';
import { runsOf, spanOfDays } from '../forecast/runs.js';
import { scheduledAction } from '../forecast/simulation.js';
import { resizesOf } from '../forecast/values.js';
import {
  declaredStart,
  effectiveSizes,
  effectiveTiming,
  isDisabledByApply,
  isIgnored,
  windowErasure,
} from '../kinds/effective.js';
import { actionSpec, erasedByPut, isVolatile, standsAlone } from '../kinds/index.js';
import { declaredValue } from '../model/resource.js';
import { liveValues, type Action } from '../model/subject.js';
import { listOf, shellWord } from '../model/text.js';
import {
  SIZE_FIELDS,
  withChanges,
  type ActionValues,
  type FieldChange,
  type Instant,
} from '../model/values.js';
import { afterPut, changesTo, isRetimed, landed, pausedUntil } from '../schedule/start.js';
import type { ActionChange, Update } from './change.js';
import type { Obstacle } from './hold-back.js';
import { runFault, whyPhaseLost } from './single.js';

/** An action's values in its source. Unknown values come from the state, except a start that AWS advances by itself. */
export function sourceValues(action: Action): ActionValues {
  const values = {
    ...effectiveTiming(action),
    ...effectiveSizes(action),
    ...(standsAlone(action.kind) && { disabled: isDisabledByApply(action), resizes: resizesOf(action) }),
  };
  const isMovedOn = isVolatile(action, 'startTime') && values.schedule !== null;
  return isMovedOn ? { ...values, startTime: declaredStart(action) } : values;
}

/** The action's values before the next apply: from AWS, else from the state, else (with no state) from the source. */
export function valuesBeforeApply(action: Action, now: Instant): ActionValues | null {
  if (action.live.status === 'missing') return null;
  const values = liveValues(action.live) ?? (action.isStateless ? sourceValues(action) : action.stored);
  return values && landed(action.kind, afterPut(action.kind, values, [], now), now);
}

export interface Applied {
  /** `null` for an action that the apply creates. */
  readonly update: Update | null;
  readonly obstacles: readonly Obstacle[];
  readonly notes: readonly string[];
}

type Harm = Pick<Applied, 'obstacles' | 'notes'>;

const VIA_AWS = '--via aws';

/** An old provider sends only what has changed, and AWS deletes a start or an end that it is not sent. */
function erasure(action: Action, { before, after }: Update, now: Instant): Partial<Harm> {
  const lost = erasedByPut(action.kind).flatMap((edge) => {
    const at = before[edge];
    const matters = at !== null && at === after[edge] && (edge === 'endTime' || at > now);
    return matters ? `${edge === 'endTime' ? 'end' : 'start'} ${at}` : [];
  });
  const [old, fixedIn] = [windowErasure(action), actionSpec(action.kind).keepsWindowFrom?.[action.tool]];
  if (lost.length === 0 || !fixedIn) return {};
  if (old)
    return { obstacles: [{ reason: `The apply would erase its ${listOf(lost)}: ${old}`, flag: VIA_AWS }] };
  const unknown = `The provider's version is not known. One before ${fixedIn} would erase its ${listOf(lost)}.`;
  return action.providerVersion ? {} : { notes: [unknown] };
}

/** The provider resends the start that it last read from AWS, which is a run of the old expression. */
function keptStart(action: Action, update: Update, now: Instant, isAllowed: boolean): Partial<Harm> {
  const { kind, address, tool } = action;
  const { before, after } = update;
  if (!isVolatile(action, 'startTime') || after.startTime !== before.startTime || !isRetimed(before, after))
    return {};
  const cure =
    tool === 'pulumi'
      ? 'run "schedfix before-up" before the update'
      : `apply with ${shellWord(`-replace=${address}`)}`;
  const fault = runFault(update, now);
  if (fault?.cause === 'kept-start' && pausedUntil(kind, before, now))
    return { obstacles: [{ reason: `${fault.reason} A new start would end its pause.`, flag: VIA_AWS }] };
  if (fault?.cause === 'kept-start' && !isAllowed) {
    const reason = `${fault.reason} Use ${VIA_AWS}, or allow this and have the pipeline ${cure}, so that AWS computes a new start.`;
    return { obstacles: [{ reason, flag: '--allow skipped-run' }] };
  }
  const week = (values: ActionValues): string =>
    Array.from(runsOf(kind, { ...values, startTime: null }, spanOfDays(now, 7)), ({ at }) => at).join();
  return fault || week(before) !== week(after)
    ? { notes: [`The provider sends the old start, which can add or skip a run. To prevent that, ${cure}.`] }
    : {};
}

function unsent(action: Action, changes: readonly FieldChange[]): Obstacle[] {
  const isKept = ({ field, to }: FieldChange): boolean =>
    to === null && actionSpec(action.kind).keepsOmitted && ![...SIZE_FIELDS, 'startTime'].includes(field);
  return [
    changes.some(({ field }) => action.ignored?.includes(field)) &&
      'No apply would send the new value, since its changes are ignored.',
    changes.some(isKept) &&
      'The provider keeps a value that the source leaves out, so no apply would unset it.',
  ].flatMap((reason) => (reason ? { reason, flag: VIA_AWS } : []));
}

/** Whether an action is switched off in AWS, where its source would have it run. */
export function isDisabledOnlyInAws(action: Action, live: Pick<ActionValues, 'disabled'>): boolean {
  const { declared } = action;
  return (
    live.disabled === true &&
    declared.disabled !== undefined &&
    !isIgnored(action, 'disabled') &&
    !declaredValue(declared, 'disabled')
  );
}

/** The provider sends the whole action, so an apply may re-enable an action that was disabled outside the source. */
function switchedOn(action: Action, { before }: Update): Obstacle[] {
  if (!isDisabledOnlyInAws(action, before)) return [];
  const reason =
    'It is disabled in AWS, and the apply may switch it on, since the source does not say so. Declare its state first.';
  return [{ reason, flag: actionSpec(action.kind).isSourceOnly ? null : VIA_AWS }];
}

/** `null` for an action that AWS does not have. */
export function removalByApply(action: Action, now: Instant): ActionChange | null {
  const [{ source, address, kind }, name, standing] = [
    action,
    memberName(action),
    valuesBeforeApply(action, now),
  ];
  return (
    standing && {
      source,
      address,
      kind,
      name,
      before: scheduledAction({ kind, name }, standing),
      after: null,
    }
  );
}

/** What the next apply does to an action once `changes` are made in its source. */
export function byApply(
  action: Action,
  changes: readonly FieldChange[],
  now: Instant,
  allowsSkippedRun = false,
): Applied {
  const { source, address, kind } = action;
  const [name, standing, edited] = [
    memberName(action),
    valuesBeforeApply(action, now),
    withChanges(sourceValues(action), changes),
  ];
  if (!standing) return { update: null, obstacles: [], notes: [] };
  const sent = isVolatile(action, 'startTime')
    ? { ...edited, startTime: edited.startTime ?? standing.startTime }
    : edited;
  const [before, after] = [scheduledAction({ kind, name }, standing), scheduledAction({ kind, name }, sent)];
  const update = { source, address, kind, name, before, after };
  if (changesTo(kind, standing, sent, now).length === 0) return { update, obstacles: [], notes: [] };
  const adrift = !allowsSkippedRun && whyPhaseLost(update);
  const [erased, kept] = [erasure(action, update, now), keptStart(action, update, now, allowsSkippedRun)];
  return {
    update: kept.notes ? { ...update, after: { ...after, startTime: null } } : update,
    obstacles: [
      ...unsent(action, changes),
      ...switchedOn(action, update),
      ...(adrift ? [{ reason: adrift, flag: '--allow skipped-run' }] : []),
      ...(erased.obstacles ?? []),
      ...(kept.obstacles ?? []),
    ],
    notes: [...(erased.notes ?? []), ...(kept.notes ?? [])],
  };
}
