import { vi } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { scratch } from '../support/files.js';
import { groupSchedule, writeState } from '../support/states.js';

export const NEW_YORK = 'America/New_York';

/** A group schedule in New York that sets only the minimum. */
export function setsMinimum(name: string, recurrence: string, min_size: number, others = {}, group = 'web') {
  const leftAlone = { max_size: -1, desired_capacity: -1, end_time: null };
  return groupSchedule(name, group, { ...leftAlone, recurrence, time_zone: NEW_YORK, min_size, ...others });
}

export const OFFICE_HOURS = [
  setsMinimum('morning', '0 7 * * *', 6),
  setsMinimum('peak', '0 11 * * MON-FRI', 14),
  setsMinimum('afternoon', '0 15 * * MON-FRI', 9),
  setsMinimum('night', '0 21 * * *', 2),
];

export function group(name: string) {
  const arn = `arn:aws:autoscaling:us-east-1:123456789012:autoScalingGroup:0:autoScalingGroupName/${name}`;
  const attributes = { arn, id: name, name, min_size: 2, max_size: 50, desired_capacity: 2 };
  return { mode: 'managed', type: 'aws_autoscaling_group', name, instances: [{ attributes }] };
}

/** A state of these resources, which the fake AWS holds too. Its clock stands on a Wednesday, at 05:00 in New York. */
export async function site(resources) {
  const now = '2027-02-24T10:00:00Z';
  const aws = await fakeAws({ now });
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  const cwd = scratch();
  aws.seedState(writeState(cwd, 'terraform.tfstate', resources));
  return { aws, options: { cwd, now } };
}
