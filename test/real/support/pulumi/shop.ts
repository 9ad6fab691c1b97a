// The resources and faults that the Pulumi tests share.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fakeAws } from '../../../fake-aws/for-test.js';
import { succeeds } from '../process.js';
import { pulumiProject, type Program } from './project.js';
import type { Properties } from './resources.js';

const DAY = 86_400_000;
const inDays = (days: number): string => `${new Date(Date.now() + days * DAY).toISOString().slice(0, 19)}Z`;

export const SECRET = 'plaintext-canary-7f3a';
export const WINDOW = { startTime: inDays(-10), endTime: inDays(90) };

/** A daily recurrence in Europe/Berlin whose run is hours away, so that no test meets one. */
export function daily(hoursAway: number): string {
  const clock = { timeZone: 'Europe/Berlin', hour: 'numeric', hourCycle: 'h23' } as const;
  return `0 ${(Number(new Date().toLocaleString('en', clock)) + hoursAway) % 24} * * *`;
}

export const schedule = (recurrence: string, more: Properties = {}): Program[string] => ({
  type: 'aws:autoscaling/schedule:Schedule',
  inputs: {
    autoscalingGroupName: 'app',
    scheduledActionName: 'nightly',
    recurrence,
    timeZone: 'Europe/Berlin',
    minSize: 1,
    maxSize: 4,
    desiredCapacity: 2,
    ...more,
  },
});

export const action = (more: Properties = {}): Program[string] => ({
  type: 'aws:appautoscaling/scheduledAction:ScheduledAction',
  inputs: {
    name: 'promo',
    serviceNamespace: 'ecs',
    resourceId: 'service/shop/web',
    scalableDimension: 'ecs:service:DesiredCount',
    schedule: 'cron(0 9 * * ? *)',
    scalableTargetAction: { minCapacity: 2, maxCapacity: 8 },
    ...WINDOW,
    ...more,
  },
});

export const parameter = (more: Properties = {}): Program[string] => ({
  type: 'aws:ssm/parameter:Parameter',
  inputs: { name: 'token', type: 'SecureString', value: { secret: SECRET }, ...more },
});

/** A project whose `stacks` were deployed three days ago. The last of them is selected. */
export async function deployed(program: Program, stacks = ['dev']) {
  const aws = await fakeAws({ now: Date.now() - 3 * DAY });
  aws.groups.put({ name: 'app' });
  aws.targets.put({ resourceId: 'service/shop/web' });
  const project = await pulumiProject(aws, program);
  for (const stack of stacks) {
    await succeeds(project.pulumi('stack', 'init', stack));
    await succeeds(project.up());
  }
  aws.clock.reset();
  aws.calls.length = 0;
  return { aws, ...project };
}

/** The text of every file in or under `dir`, by path. */
export function filesUnder(dir: string): Record<string, string> {
  const paths = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'utf8')]));
}

export function locksOf({ backend }: { backend: string }): string[] {
  return Object.keys(filesUnder(backend)).filter((path) => path.includes('/locks/'));
}
