import { declaredStart, windowErasure } from '../../kinds/effective.js';
import type { Repair } from '../../model/finding.js';
import { declaredValue } from '../../model/resource.js';
import { liveValues, type Action } from '../../model/subject.js';
import { shellCommand } from '../../model/text.js';
import type { ActionValues, FieldChange, Instant } from '../../model/values.js';
import { intended, type Intended } from '../../schedule/intended.js';
import { sameValue } from '../../schedule/same-value.js';
import { mayRunBefore } from './lifetime.js';
import { isPinned } from './start.js';

export type LosableField = 'startTime' | 'endTime' | 'timeZone';

interface Loss {
  readonly field: LosableField;
  readonly intent: Intended<string>;
  readonly live: ActionValues;
}

/** A value that is intended, and that AWS is known to lack. */
export function lossOf(action: Action, field: LosableField): Loss | null {
  const live = liveValues(action.live);
  if (!live || !sameValue(field, live[field], null)) return null;
  const intent = intended(action, field);
  return intent && { field, intent, live };
}

function weakness(intent: Intended<string>): string | undefined {
  if (intent.origin === 'earlier-state')
    return `The value comes from ${intent.source}, and may have been removed on purpose since.`;
  if (intent.origin === 'configuration')
    return 'The value stands only in the configuration, and may be a change that is not applied yet.';
  return undefined;
}

/** Why the evidence is too weak to restore a value unasked. */
function doubt(action: Action, { field, intent, live }: Loss, now: Instant): string | undefined {
  if (action.initErrors?.length || !sameValue('schedule', action.stored?.schedule ?? null, live.schedule))
    return 'The last apply seems to have failed, so state may hold half of a change.';
  if (
    action.declared[field] !== undefined &&
    sameValue(field, declaredValue(action.declared, field), live[field])
  )
    return 'AWS already has what the configuration declares, so this state may be out of date.';
  if (action.kind !== 'group-schedule') return weakness(intent);
  if (isPinned(action, now) && declaredStart(action) === live.startTime)
    return 'Writing the action moves its live start off the passed one in the configuration, so the next apply fails until that is removed.';
  if (field === 'endTime' && intent.origin === 'state' && action.declared.endTime === undefined)
    return 'State keeps an end that was deleted from the configuration, and no configuration shows that this one is still declared.';
  return weakness(intent);
}

/** A Put deletes the half of a window that it omits, so a target action's start comes back with its end. */
function lostWith(action: Action, loss: Loss): Loss[] {
  const start = action.kind === 'target-action' && loss.field === 'endTime' && lossOf(action, 'startTime');
  return start && (weakness(loss.intent) || !weakness(start.intent)) ? [start, loss] : [loss];
}

/** Neither pausing nor ending an action gives back the capacity that it set. */
function boundsNote(action: Action, live: ActionValues): string[] {
  if (action.kind !== 'target-action' || !action.identity) return [];
  const { minSize, maxSize } = liveValues(action.parent) ?? live;
  const { namespace, resourceId, dimension } = action.identity;
  const command = shellCommand([
    ...['aws', 'application-autoscaling', 'register-scalable-target'],
    ...(action.place.region === null ? [] : ['--region', action.place.region]),
    ...['--service-namespace', namespace, '--resource-id', resourceId, '--scalable-dimension', dimension],
    ...['--min-capacity', 'MIN', '--max-capacity', 'MAX'],
  ]);
  const bounds = [minSize !== null && `minimum ${minSize}`, maxSize !== null && `maximum ${maxSize}`];
  const where = bounds.filter(Boolean).join(', ') || 'as it is';
  return [`This stops a running action, and capacity stays where it is (${where}). To reset it: ${command}`];
}

/** Puts a lost value back in AWS. `optIn` is the rule's own reason to hold the repair back. */
export function restore(action: Action, loss: Loss, now: Instant, summary: string, optIn?: string): Repair {
  const losses = lostWith(action, loss);
  const changes = losses.map(({ field, intent, live }): FieldChange => ({
    field,
    from: live[field],
    to: intent.value,
  }));
  const stopsIt = losses.some(({ field, intent, live }) =>
    field === 'startTime'
      ? intent.value > now && mayRunBefore(action.kind, live, now, intent.value)
      : field === 'endTime' && intent.value <= now,
  );
  const erasure = loss.field === 'timeZone' ? null : windowErasure(action);
  return {
    target: 'aws',
    summary,
    changes,
    optIn: [optIn, doubt(action, loss, now)].filter(Boolean).join(' ') || undefined,
    notes: [...(stopsIt ? boundsNote(action, loss.live) : []), ...(erasure ? [erasure] : [])],
  };
}
