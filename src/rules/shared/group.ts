import { isIgnored } from '../../kinds/effective.js';
import { declaredValue } from '../../model/resource.js';
import { liveValues, type Subject } from '../../model/subject.js';
import type { Fleet } from '../fleet.js';

/** The on-demand base of a schedule's group: the one in force, or a higher one that is about to be applied. */
export function onDemandBase(schedule: Subject<'group-schedule'>, fleet: Fleet): number {
  const group = fleet.parentOf(schedule);
  const live = liveValues(schedule.parent);
  const declared =
    group && !isIgnored(group, 'onDemandBase') ? declaredValue(group.declared, 'onDemandBase') : null;
  const stored = group?.stored?.onDemandBase ?? null;
  if (group?.planned) return declared ?? stored ?? 0;
  return Math.max((live ? live.onDemandBase : stored) ?? 0, declared ?? 0);
}
