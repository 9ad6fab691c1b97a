import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scan } from '../../src/index.js';
import { fixture, scratch } from '../support/files.js';

const NOW = '2026-12-25T11:33:00Z';
const STATE = fixture('terraform/stale-start-aws6.46/terraform.tfstate');
const recorded = () => JSON.parse(readFileSync(fixture('terraform/stale-start-aws6.46/live.json'), 'utf8'));

function scanWith(recordings, options = {}) {
  const cwd = scratch();
  const liveFrom = recordings.map((content, index) => {
    writeFileSync(
      join(cwd, `${index}.json`),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
    return `${index}.json`;
  });
  return scan({ cwd, targets: [STATE], liveFrom, now: NOW, ...options });
}

const edited = (from, to) => JSON.stringify(recorded()).replaceAll(from, to);

test.each([
  ['another region', () => edited('us-east-1', 'eu-west-1')],
  ['another account', () => edited('123456789012', '999999999999')],
  ['another group', () => edited('"app"', '"other"')],
  ['nothing', () => ({ ScheduledUpdateGroupActions: [] })],
  ['the other service', () => readFileSync(fixture('terraform/lost-window-aws5.38/damaged.live.json'))],
])('a recording of %s leaves every schedule not compared, and none missing', async (_, recording) => {
  const { states, findings } = await scanWith([recording()]);
  expect(states[0].status).toBe('incomplete');
  expect(states[0].problems.map(({ code }) => code)).toEqual(Array(6).fill('not-compared'));
  expect(findings.filter(({ compared }) => compared)).toEqual([]);
});

test('one page of a listing proves no action missing', async () => {
  const { states } = await scanWith([{ ...recorded(), NextToken: 'more' }]);
  expect(states[0].problems.map(({ address }) => address)).toEqual([
    'aws_autoscaling_schedule.ended',
    'aws_autoscaling_schedule.one_off',
  ]);
});

test.each([
  ['UTF-16', () => Buffer.from(`\uFEFF${JSON.stringify(recorded())}`, 'utf16le')],
  [
    'times in seconds',
    () =>
      JSON.stringify(recorded(), (key, value) => (key.endsWith('Time') ? Date.parse(value) / 1000 : value)),
  ],
  ['local times', () => edited('T10:00:00+00:00', 'T11:00:00+01:00')],
])('a recording with %s gives the same findings', async (_, recording) => {
  expect((await scanWith([recording()])).findings).toEqual((await scanWith([recorded()])).findings);
});

test('only --now proves a recorded start stuck', async () => {
  const old = edited('2026-12-25T11:35', '2020-01-01T11:35');
  const severity = async (now) =>
    (await scanWith([old], { now, addresses: ['*.Test'] })).findings[0]?.severity;
  expect(await severity(NOW)).toBe('error');
  expect(await severity(undefined)).not.toBe('error');
});

test('a recording of groups supplies their suspension', async () => {
  const group = {
    AutoScalingGroupName: 'app',
    AutoScalingGroupARN:
      'arn:aws:autoscaling:us-east-1:123456789012:autoScalingGroup:0:autoScalingGroupName/app',
    SuspendedProcesses: [{ ProcessName: 'ScheduledActions' }],
  };
  const { findings } = await scanWith([recorded(), { AutoScalingGroups: [group] }], {
    rules: ['suspended-schedule'],
  });
  expect(findings).toHaveLength(4);
});

test.each([
  ['{"ScheduledActions": [', /0\.json is not valid JSON/],
  ['', /0\.json is empty/],
  ['{\n"ScheduledActions": [],\n}', /0\.json is not valid JSON at line 3/],
  ['{"version": 4}', /no output of the AWS CLI/],
  [edited('"MinSize":0', '"MinSize":"0"'), /ScheduledUpdateGroupActions\[0\]\.MinSize/],
  [edited('+00:00', ''), /Expected a time with an offset/],
])('a bad recording is refused with its cause', async (content, message) => {
  await expect(scanWith([content])).rejects.toMatchObject({
    code: 'invalid-recording',
    message: expect.stringMatching(message),
  });
});
