// Reports for the HTML tests, in Node and in the browser.
import { groupSchedule, NOW, timelineOf } from '../timeline/builders.js';
import { report } from '../timeline/reports.js';

/** Twelve states with a patch each. The ninth also has the plan's one write to AWS. */
export function longPlanReport() {
  const step = { address: 'action.morning', rules: ['stale-start-time'], notes: [], before: {} };
  const changes = [{ field: 'startTime', from: NOW, to: null }];
  const patch = { ...step, type: 'patch-state', kind: 'group-schedule', changes };
  const scope = { partition: 'aws', account: '123456789012', region: 'us-east-1' };
  const ref = { kind: 'group-schedule', scope, identity: { group: 'web', name: 'morning' } };
  const put = { ...step, type: 'put-action', ref, changes, irreversible: 'The start has passed.' };
  const entries = Array.from({ length: 12 }, (_, index) => ({
    type: 'state',
    source: `team${index}.tfstate`,
    tool: 'terraform',
    steps: index === 8 ? [put, patch] : [patch],
  }));
  return report({ plan: { format: 'schedfix-plan', version: 1, createdAt: NOW, entries, heldBack: [] } });
}

export const UP = 'checkout-frontend-production-weekday-scale-up';
export const DOWN = 'checkout-frontend-production-weekday-scale-down';

/** From Wednesday 10 March 2027, over New York's clock change: `web` is 6 to 20 from 08:00 to 18:00 there, and else 0. */
export function officeHoursReport(days = 7) {
  const action = (name, schedule, minSize, maxSize) =>
    groupSchedule({ name, stored: { schedule, minSize, maxSize, timeZone: 'America/New_York' } });
  const subjects = [action(UP, '0 8 * * 1-5', 6, 20), action(DOWN, '0 18 * * 1-5', 0, 0)];
  return {
    ...report({}),
    timeline: timelineOf(subjects, { now: '2027-03-10T00:00:00Z', days, zone: 'America/New_York' }),
  };
}
