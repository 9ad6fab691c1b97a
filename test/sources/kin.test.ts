import { describe, expect, it } from 'vitest';
import { kinOf } from '../../src/sources/kin.js';

describe('the neighbour of a new argument', () => {
  it.each([
    ['time_zone', 'scheduled_action_name recurrence min_size depends_on', 'recurrence'],
    ['timeZone', 'name schedule startTime tags', 'schedule'],
    ['tz', 'cron availability_zone max', 'cron'],
    ['schedule_expression_timezone', 'schedule_expression schedule_name state', 'schedule_expression'],
    ['up_time_zone', 'up_cron down_cron name', 'up_cron'],
    ['scaleUpTimezone', 'scaleUpSchedule scaleDownSchedule', 'scaleUpSchedule'],
    ['timezone', 'start_time name', 'start_time'],
    ['end_time', 'start_time recurrence time_zone min_size', 'start_time'],
    ['startDate', 'scheduleExpression scheduleExpressionTimezone state', 'scheduleExpressionTimezone'],
    ['start_time', 'recurrence min_size', 'recurrence'],
    ['max', 'min cron', 'min'],
    ['desired_capacity', 'min_size max_size recurrence', 'max_size'],
    ['state', 'count name provider tags dependsOn', 'name'],
    ['time_zone', 'source version depends_on', 'version'],
    ['time_zone', 'tags depends_on', undefined],
  ])('%s among %s is %s', (name, siblings, expected) => {
    expect(kinOf(name, siblings.split(' '))).toBe(expected);
  });
});
