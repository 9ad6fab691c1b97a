// What the output says of a shared edit, a second run and a run that stopped early.
import { expect, test } from 'vitest';
import { apply } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { action, estate, schedule } from './estate.js';

const pair = (values) => [schedule('up', '0 8 * * *', 5, values), schedule('down', '0 20 * * *', 1, values)];
const TO_BERLIN = { zone: { to: 'Europe/Berlin', keep: 'instants' } };

async function output({ aws, cwd }, ...args) {
  return (await cli(args, { cwd, env: aws.env() })).stdout.replace(/\s+/g, ' ');
}

test('an edit that serves several actions names them all', async () => {
  const site = await estate(pair({ max_size: 10, written: { max_size: { hcl: 'local.most' } } }), {
    'locals.tf': 'locals {\n  most = 10\n}\n',
  });
  const file = site.saved([{ set: { maxSize: 12 } }]);
  const note = /This edit serves 2 resources: \S*down\S* and \S*up\S*\./;
  for (const format of ['text', 'markdown', 'html'])
    expect(await output(site, 'migrate', file, '--dry-run', '--write-config', '--format', format)).toMatch(
      note,
    );
  expect(await output(site, 'migrate', file, '--dry-run')).toMatch(note);
  await site.run(file);
  expect(await output(site, 'rollback', '--dry-run')).toMatch(note);

  site.saved([{ set: { desiredCapacity: 6 } }]);
  expect(await output(site, 'migrate', file, '--dry-run', '--write-config')).not.toContain(
    'This edit serves',
  );
});

test.for([
  ['moved out of the zone that selects them', { select: { zone: 'UTC' }, ...TO_BERLIN }],
  ['removed', { select: { ended: true }, remove: true }],
])('a second run says that a step is done, once its actions are %s', async ([, step]) => {
  const ended = action('sale', 'cron(0 8 * * ? *)', 1, { end_time: '2030-12-01T00:00:00Z' });
  const { planFor, run, saved } = await estate([...pair(), ended]);
  const file = saved([step, { select: { zone: 'Asia/Tokyo' }, set: { maxSize: 20 } }]);
  expect(await run(file)).toMatchObject({ ok: true, held: {} });
  const { said } = await planFor(file);
  expect(said).toContain('Step 1 is done: the actions that it selected have been migrated.');
  expect(said.match(/Step \d selects no action/g)).toEqual(['Step 2 selects no action']);
});

test('with no record, a second run says that the actions have the zone already', async () => {
  const { planFor, run } = await estate(pair());
  const steps = [{ select: { zone: 'UTC' }, ...TO_BERLIN }];
  await run(steps);
  expect((await planFor(steps)).said).toContain('Step 1 is done');
});

test('the list of runs counts the targets that a run has not reached', async () => {
  const site = await estate({ a: pair(), b: pair({ group: 'api' }), c: pair({ group: 'db' }) });
  const [{ cwd }, { plan }] = [site, await site.planFor([{ set: { maxSize: 12 } }])];
  await apply(plan, { cwd, limit: 1 });
  expect(await output(site, 'rollback', '--list')).toContain('2 of 6 targets');
  await apply(plan, { cwd });
  expect(await output(site, 'rollback', '--list')).toMatch(/applied 6 targets/);
});
