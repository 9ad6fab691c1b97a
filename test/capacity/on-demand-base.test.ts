import { describe, expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { tree } from '../stores/tree.js';
import { fixture, scratch } from '../support/files.js';
import { edit, OREGON, read, schedfixIn, SIZES, SIZES_STATE, stateWith } from './support.js';

async function seeded() {
  const aws = await fakeAws();
  aws.seedState(SIZES_STATE);
  return aws;
}

// `scale_down` is 0/0/0 on a group with a base of 2. Its twin `zeros` is 0/0/0 on a group with none.
describe('a maximum below the on-demand base', () => {
  const RULE = ['--rule', 'max-below-on-demand-base'];
  const FINDING = {
    severity: 'error',
    address: 'aws_autoscaling_schedule.scale_down',
    message: expect.stringContaining('on-demand base 2'),
  };
  const SCHEDULES = { 'schedules.tfstate': stateWith(SIZES_STATE, 'scale_down', 'zeros') };
  const GROUPS = stateWith(SIZES_STATE, 'base2', 'web');

  test.each([
    'sizes-tf0.11.14-aws2.70.0',
    'sizes-tf0.12.31-aws2.70.0',
    'sizes-tf1.15.5-aws4.67.0',
    'sizes-tf1.15.5-aws5.38.0',
    'sizes-tf1.15.5-aws6.46.0',
  ])('is found with the base in the same state: %s', async (name) => {
    const schedfix = schedfixIn(fixture(`terraform/${name}`), await fakeAws());
    const { code, json } = await schedfix('scan', '--offline', '--config-dir', scratch(), ...RULE);
    expect(json.findings).toMatchObject([FINDING]);
    expect(code).toBe(2);
  });

  test('is found with the base in another state', async () => {
    const schedfix = schedfixIn(tree({ ...SCHEDULES, 'groups.tfstate': GROUPS }), await fakeAws());
    expect((await schedfix('scan', '--offline', ...RULE)).json.findings).toMatchObject([FINDING]);
    expect((await schedfix('scan', 'schedules.tfstate', '--offline', ...RULE)).json.findings).toEqual([]);
  });

  test("is not inferred from a namesake in another account's state", async () => {
    const dir = tree({ ...SCHEDULES, 'groups.tfstate': GROUPS.replaceAll('123456789012', '999999999999') });
    const { code, json } = await schedfixIn(dir, await fakeAws())('scan', '--offline', ...RULE);
    expect([code, json.findings]).toEqual([0, []]);
  });

  test('is found with the base only in AWS', async () => {
    const aws = await seeded();
    const schedfix = schedfixIn(tree(SCHEDULES), aws);
    expect((await schedfix('scan', ...RULE)).json.findings).toMatchObject([FINDING]);

    aws.at(OREGON).groups.update('base2', { onDemandBase: 0 });
    const { code, json } = await schedfix('scan', ...RULE);
    expect([code, json.findings]).toEqual([0, []]);
  });

  test('is raised only with --write-config, and the rollback keeps later edits', async () => {
    const [aws, dir] = [await seeded(), scratch(SIZES)];
    const schedfix = schedfixIn(dir, aws);
    const [main, state] = [read(dir, 'main.tf'), read(dir, 'terraform.tfstate')];

    const held = await schedfix('repair', '--yes', ...RULE);
    expect(held.json.plan.heldBack).toMatchObject([{ flag: '--write-config' }]);
    expect(read(dir, 'main.tf')).toBe(main);

    expect(await schedfix('repair', '--write-config', '--yes', ...RULE)).toMatchObject({ code: 0 });
    expect(read(dir, 'main.tf')).toBe(main.replace(/("scale_down".*?max_size += )0/s, '$12'));
    expect((await schedfix('scan', ...RULE)).json.findings).toEqual([]);

    edit(dir, 'main.tf', /^/, '# Added since.\n');
    expect(await schedfix('rollback', '--yes')).toMatchObject({ code: 0 });
    expect(read(dir, 'main.tf')).toBe(`# Added since.\n${main}`);
    expect(read(dir, 'terraform.tfstate')).toBe(state);
    expect(aws.writes()).toEqual([]);
  });

  test('is not rolled back over a value that was edited since', async () => {
    const dir = scratch(SIZES);
    const schedfix = schedfixIn(dir, await seeded());
    await schedfix('repair', '--write-config', '--yes', ...RULE);
    edit(dir, 'main.tf', 'max_size               = 2\n', 'max_size               = 3\n');
    const edited = read(dir, 'main.tf');

    const { code, json } = await schedfix('rollback', '--yes');
    expect(json.outcomes).toMatchObject([{ status: 'refused', error: { code: 'configuration-changed' } }]);
    expect([code, read(dir, 'main.tf')]).toEqual([1, edited]);
  });
});

describe('a base with an initial lifecycle hook', () => {
  const RULE = ['--rule', 'hook-with-on-demand-base'];

  test('is found in a group that never reached state, and not in those without a hook', async () => {
    const { json } = await schedfixIn(fixture(SIZES), await seeded())('scan', ...RULE);
    expect(json.findings).toMatchObject([
      { severity: 'warning', address: 'aws_autoscaling_group.hook', position: { file: 'main.tf' } },
    ]);
  });

  test('is silent once the base is 0', async () => {
    const dir = scratch(SIZES);
    edit(dir, 'main.tf', /("hook".*?on_demand_base_capacity += )2/s, '$10');
    const { code, json } = await schedfixIn(dir, await seeded())('scan', ...RULE);
    expect([code, json.findings]).toEqual([0, []]);
  });
});

test('a folder with no state yet is checked from its configuration', async () => {
  const dir = tree({ 'main.tf': read(fixture(SIZES), 'main.tf') });
  const { code, json } = await schedfixIn(dir, await fakeAws())(
    'scan',
    '--offline',
    '--min-severity',
    'warning',
    '--skip-rule',
    'colliding-actions',
  );
  expect(json.findings.map(({ address, rule, severity }) => `${address} ${rule} ${severity}`)).toEqual([
    'aws_autoscaling_group.hook hook-with-on-demand-base warning',
    'aws_autoscaling_schedule.only_max implicit-zero-size warning',
    'aws_autoscaling_schedule.only_min implicit-zero-size error',
    'aws_autoscaling_schedule.scale_down max-below-on-demand-base error',
  ]);
  expect(json.findings.map(({ position }) => position.line)).toEqual([137, 26, 19, 154]);
  expect(code).toBe(2);
});
