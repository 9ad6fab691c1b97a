// Small exports, with a fake AWS that agrees with them.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fakeAws } from '../fake-aws/for-test.js';
import { scratch } from '../support/files.js';

export const TYPE = 'aws:autoscaling/schedule:Schedule';
export const URN = `urn:pulumi:dev::shop::${TYPE}::nightly`;
export const STALE = '2020-07-01T03:00:00Z';
export const SECRET = {
  '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
  ciphertext: 'v1:AAAA',
};
export const INPUTS = {
  autoscalingGroupName: 'app',
  scheduledActionName: 'nightly',
  recurrence: '0 3 1 7 *',
  minSize: 1,
  maxSize: 9000,
  desiredCapacity: 1,
};

export function nightly({ inputs = {}, outputs = {}, ...rest } = {}) {
  const arn =
    'arn:aws:autoscaling:us-east-1:123456789012:scheduledUpdateGroupAction:0:autoScalingGroupName/app:scheduledActionName/nightly';
  return {
    urn: URN,
    type: TYPE,
    id: 'nightly',
    inputs: { ...INPUTS, ...inputs },
    outputs: { arn, ...INPUTS, startTime: STALE, ...inputs, ...outputs },
    ...rest,
  };
}

export const exported = (resource = nightly(), more = {}) =>
  JSON.stringify({ version: 3, deployment: { manifest: {}, resources: [resource], ...more } }, null, 4);

/** A folder with `files`. Its `options` reach its own AWS through the target's `env`, and `process.env` reaches none. */
export async function site(files: Record<string, string | Buffer>, live = {}) {
  const cwd = scratch();
  const write = (name: string, content: string | Buffer) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const aws = await fakeAws();
  aws.groups.put({ name: 'app', minSize: 2, maxSize: 9000 });
  aws.groupSchedules.put({
    group: 'app',
    name: 'nightly',
    schedule: INPUTS.recurrence,
    minSize: 1,
    maxSize: 9000,
    desiredCapacity: 1,
    ...live,
  });
  const options = { cwd, targets: [{ target: Object.keys(files)[0], env: aws.env() }] };
  return { aws, cwd, options, write, read: (name: string) => readFileSync(join(cwd, name), 'utf8') };
}
