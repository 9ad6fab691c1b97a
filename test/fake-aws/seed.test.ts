import { expect, test } from 'vitest';
import { fixture } from '../support/files.js';
import { fakeAws } from './for-test.js';

test('a recording brings its groups, and its starts follow the clock', async () => {
  const aws = await fakeAws({ now: '2026-12-25T12:01:00Z' });
  aws.seedRecording(fixture('terraform/stale-start-aws6.46/live.json'));
  expect(aws.groups.all()).toMatchObject([{ name: 'app' }]);
  expect(aws.groupSchedules.get('explicit').startTime).toBe('2026-12-26T10:00:00Z');
  expect(aws.groupSchedules.get('Test').startTime).toBe('2026-12-25T12:05:00Z');
});

test('a state gives the same target actions as the recording made beside it', async () => {
  const aws = await fakeAws();
  aws.seedState(fixture('terraform/lost-window-aws5.38/created.tfstate'));
  aws.seedRecording(fixture('terraform/lost-window-aws5.38/created.live.json'), { account: '111111111111' });
  const values = ({ targetActions }) =>
    new Map(targetActions.all().map((action) => [action.name, { ...action, arn: '', createdAt: '' }]));
  expect(values(aws).size).toBe(9);
  expect(values(aws)).toEqual(values(aws.at({ account: '111111111111' })));
});

test("a state's resources go to their own region, with -1 as no size", async () => {
  const aws = await fakeAws();
  aws.seedState(fixture('terraform/sizes-tf1.15.5-aws6.46.0/terraform.tfstate'));
  const { groups, groupSchedules, services } = aws.at({ region: 'us-west-2' });
  expect(aws.groups.all()).toEqual([]);
  expect([groups.get('base2').onDemandBase, groups.get('web').onDemandBase]).toEqual([2, null]);
  expect(groupSchedules.get('minus_one')).toMatchObject({ minSize: 15, maxSize: null });
  expect(services.get('zero').deploymentConfiguration).toEqual({
    minimumHealthyPercent: 0,
    maximumPercent: 100,
  });
});
