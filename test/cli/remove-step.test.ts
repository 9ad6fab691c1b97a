// A migration's `remove`, through the command: the source, the state and AWS change together or not at all.
import { expect, test } from 'vitest';
import { action, estate } from '../migrate/estate.js';
import { cli } from '../support/cli.js';
import { writeState } from '../support/states.js';

const MIGRATE = ['migrate', 'tidy.yaml', '--write-config', '--yes'];
const NAMES = ['sale', 'day'];

/** Both actions come from one block, which counts through a list. */
async function counted(removed: string) {
  const each = NAMES.map((name, index) => action(name, `cron(0 ${index + 6} * * ? *)`, 2));
  const { block } = action('s', '', 2, {
    written: {
      count: { hcl: 'length(local.names)' },
      name: { hcl: 'local.names[count.index]' },
      schedule: { hcl: '"cron(0 ${count.index + 6} * * ? *)"' },
    },
  });
  const { cwd, aws, read } = await estate(each, {
    'main.tf': `locals {\n  names = ["sale", "day"]\n}\n\n${block}`,
    'tidy.yaml': `version: 1\nsteps:\n  - select: { name: ${removed} }\n    remove: true\n`,
  });
  const instances = each.map(({ stored }, index) => ({ index_key: index, ...stored.instances[0] }));
  writeState(cwd, 'terraform.tfstate', [{ ...each[0].stored, name: 's', instances }]);
  const world = () => ({
    source: read('main.tf'),
    state: read('terraform.tfstate').replace(/"serial": \d+|"arn": ".*"/g, ''),
    live: aws.targetActions.all().map(({ name, schedule }) => `${name} ${schedule}`),
  });
  return { cwd, world };
}

test('the last item leaves all three, and a rollback brings back all but the serial and the ARN', async () => {
  const { cwd, world } = await counted('day');
  const before = world();
  expect(await cli(MIGRATE, { cwd })).toMatchObject({ code: 0 });
  expect(world()).toEqual({
    source: before.source.replace(', "day"', ''),
    state: expect.not.stringContaining('day'),
    live: ['sale cron(0 6 * * ? *)'],
  });
  expect(await cli(['rollback', '--yes'], { cwd })).toMatchObject({ code: 0 });
  expect(world()).toEqual(before);
});

test.each([[[]], [['--allow', 'unedited-source']]])(
  'an item that would renumber the next stays in all three, with the flags %j',
  async (flags) => {
    const { cwd, world } = await counted('sale');
    const before = world();
    const { code, stdout } = await cli([...MIGRATE, ...flags], { cwd });
    expect([code, stdout.replace(/\s+/g, ' ')]).toEqual([
      2,
      expect.stringContaining('main.tf:2 would renumber'),
    ]);
    expect(world()).toEqual(before);
  },
);
