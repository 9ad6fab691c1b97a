import type { Instant } from './clock.js';
import { lastRecurrence, lastTargetRun, nextRecurrence, oneTimeRun } from './cron.js';
import { targetKey, type GroupSchedule, type TargetAction } from './records.js';
import type { Region } from './region.js';
import { resized, sizeRefusal } from './sizes.js';

/** Does what AWS would have done by `now`. Of each action's runs, only the latest is played. */
export function passTime(region: Region, since: Instant, now: Instant): void {
  const { behaviour, groupSchedules, targetActions } = region;
  const runs: { at: Instant; play: () => void }[] = [];

  for (const action of groupSchedules.all()) {
    const { group, name, schedule, timeZone, startTime, endTime } = action;
    const ended = endTime !== null && endTime <= now;
    const due = startTime !== null && startTime <= now && !action.stuck && !behaviour.stuck;
    if (due && behaviour.runActions) {
      const last = schedule && lastRecurrence(schedule, timeZone, ended ? endTime : now);
      const at = last && last > startTime ? last : startTime;
      if (!ended || at <= endTime) runs.push({ at, play: () => runGroupSchedule(region, action, at) });
    }
    if (ended || (due && !schedule)) groupSchedules.delete({ group, name });
    else if (due && schedule)
      groupSchedules.put({ ...action, startTime: nextRecurrence(schedule, timeZone, now) });
  }

  for (const action of behaviour.runActions ? targetActions.all() : []) {
    const at = lastTargetRun(action, now);
    if (at !== null && at > since) runs.push({ at, play: () => runTargetAction(region, action, at) });
  }

  for (const action of region.schedules.all({ actionAfterCompletion: 'DELETE', state: 'ENABLED' })) {
    const completion = oneTimeRun(action.schedule, action.timeZone) ?? action.endTime;
    if (completion !== null && completion <= now)
      region.schedules.delete({ group: action.group, name: action.name });
  }

  for (const { play } of runs.sort((left, right) => left.at.localeCompare(right.at))) play();
}

function runGroupSchedule(region: Region, action: GroupSchedule, at: Instant): void {
  const group = region.groups.find(action.group);
  if (!group || group.suspendedProcesses.includes('ScheduledActions')) return;
  const next = { ...group, ...resized(group, action) };
  const statusMessage = sizeRefusal(next);
  if (!statusMessage) region.groups.put(next);
  region.groupActivities.put({ group: group.name, action: action.name, at, statusMessage });
}

function runTargetAction(region: Region, action: TargetAction, at: Instant): void {
  const target = region.targets.find(targetKey(action));
  if (!target || target.suspended) return;
  const minSize = action.minSize ?? target.minSize;
  const maxSize = action.maxSize ?? target.maxSize;
  const statusMessage = maxSize < minSize ? 'Maximum capacity cannot be less than minimum capacity' : null;
  if (!statusMessage) region.targets.put({ ...target, minSize, maxSize });
  region.targetActivities.put({ ...targetKey(action), action: action.name, at, statusMessage });
}
