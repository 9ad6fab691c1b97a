// An input with a marker in it, and the search for that marker.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const MARKER = 'hunter2marker';
export const INPUT = `{"password":"${MARKER}"}`;
export const CRON = 'cron(0 2 * * ? *)';
export const ARN = 'arn:aws:lambda:us-east-1:123456789012:function:job';
export const ROLE = 'arn:aws:iam::123456789012:role/scheduler';
export const arnOf = (name) => `arn:aws:scheduler:us-east-1:123456789012:schedule/default/${name}`;

export const ZONE = { zone: { to: 'Asia/Tokyo', keep: 'clock' } };
export const PAUSE = { pause: { until: '2031-01-20T00:00:00Z' } };
export const SHIFT = { shift: '-30m' };
export const REMOVE = { remove: true };
export const on = (operation, name = 'job') => ({
  select: { kind: 'scheduler-schedule', name },
  ...operation,
});

/** The files that schedfix made, outside the backups, and that hold the marker. */
export function leaks({ cwd, read }, own = ['main.tf', 'terraform.tfstate']) {
  return readdirSync(cwd, { recursive: true, encoding: 'utf8' }).filter(
    (name) =>
      !own.includes(name) &&
      !name.includes('/backups/') &&
      statSync(join(cwd, name)).isFile() &&
      read(name).includes(MARKER),
  );
}
