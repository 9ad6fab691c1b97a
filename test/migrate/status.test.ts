import { expect, test, vi } from 'vitest';
import { status } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { action, estate, schedule } from './estate.js';

const pair = () => [schedule('up', '0 8 * * *', 5), schedule('down', '0 20 * * *', 1)];
const select = { name: 'up' };
const TO_BERLIN = [{ select: { zone: 'UTC' }, zone: { to: 'Europe/Berlin', keep: 'instants' } }];

test('an action goes from todo to done, and is owed by a checkout without the edits', async () => {
  const { aws, cwd, run, saved, statuses, read, write } = await estate(pair());
  const [file, source] = [saved(TO_BERLIN), read('main.tf')];
  const exit = async () => (await cli(['status', file], { cwd, env: aws.env() })).code;
  expect([await statuses(file), await exit(), aws.writes()]).toEqual([['down todo', 'up todo'], 2, []]);
  await run(file);
  vi.setSystemTime(new Date('2031-07-01T12:00:00Z'));
  expect([await statuses(file), await exit()]).toEqual([['down done', 'up done'], 0]);
  expect(await statuses(file, { offline: true })).toContain(
    'up done: AWS was not asked, so its state stands in.',
  );
  write('main.tf', source);
  expect(await statuses(file)).toEqual([
    expect.stringMatching(/^down owed/),
    expect.stringMatching(/^up owed/),
  ]);
});

test('it is unapplied while only the source has it, with a record or without', async () => {
  const { run, statuses } = await estate(pair());
  await run(TO_BERLIN, { via: 'source' });
  expect(await statuses(TO_BERLIN)).toEqual(['down unapplied', 'up unapplied']);
});

test('todo says what holds an action back, or that it has been changed since', async () => {
  const { aws, run, saved, statuses } = await estate([
    action('a', 'cron(0 0,12 ? * MON *)', 1),
    action('b', 'cron(0 8 * * ? *)', 1, { resourceId: 'service/c/b' }),
  ]);
  const file = saved([{ shift: '-30m' }]);
  await run(file);
  aws.targetActions.update('b', { schedule: 'cron(0 9 * * ? *)' });
  expect(await statuses(file)).toEqual([
    expect.stringMatching(/^a todo: It is held back. One expression cannot shift/),
    expect.stringMatching(/^b todo: .*changed since it was recorded/),
  ]);
});

test('a later migration supersedes an earlier one, by their records and not their names', async () => {
  const { run, saved, statuses, write } = await estate(pair());
  await run(saved([{ select, shift: '-30m' }], 'm/z.yaml'));
  await run(saved([{ select, shift: '30m' }], 'm/a.yaml'));
  saved([{ select, shift: '5m' }], 'm/0-never-run.yaml');
  write('m/notes.yaml', 'owner: platform\n');
  const superseded = 'up superseded: m/a.yaml has changed it since.';
  expect(await statuses('m')).toEqual(['up todo', 'up done', superseded]);
  expect(await statuses('m/z.yaml')).toEqual([superseded]);
});

test('a removal supersedes every earlier migration of its action', async () => {
  const { run, saved, statuses } = await estate([
    action('a', 'cron(0 8 * * ? *)', 1),
    action('b', 'cron(0 9 * * ? *)', 1),
  ]);
  await run(saved([{ select: { name: 'a' }, scale: { maxSize: 2 } }], 'm/1.yaml'));
  await run(saved([{ select: { name: 'a' }, remove: true }], 'm/2.yaml'));
  expect(await statuses('m')).toEqual(['a superseded: m/2.yaml has removed it.', 'a done']);
});

test('recorded actions outside the targets are counted, and a name that matches nothing is an error', async () => {
  const { cwd, run, saved } = await estate({ one: pair(), two: [action('a', 'cron(0 8 * * ? *)', 1)] });
  await run(saved(TO_BERLIN));
  const { notices } = await status({ cwd, steps: 'm.yaml', targets: ['two'] });
  expect(notices).toContainEqual({
    message: expect.stringContaining('2 actions in its record are not among these targets'),
  });
  await expect(status({ cwd, steps: [{ select: { name: 'dwon' }, set: { maxSize: 3 } }] })).rejects.toThrow(
    'Did you mean down?',
  );
  await expect(status({ cwd, steps: 'one' })).rejects.toThrow('holds no migration');
});

test('Markdown keeps a hostile name in its cell', async () => {
  const { aws, cwd, saved } = await estate({ 'a|b': pair() });
  const { stdout } = await cli(['status', saved(TO_BERLIN), '--format', 'markdown'], { cwd, env: aws.env() });
  expect(stdout).toContain('| todo | `aws_autoscaling_schedule.up` | `a\\|b/terraform.tfstate` |  |');
  expect(stdout).toContain('**2 actions: 2 todo.**');
});
