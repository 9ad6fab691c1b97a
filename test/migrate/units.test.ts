import { describe, expect, test } from 'vitest';
import { apply, rollback } from '../../src/index.js';
import { action, estate, schedule } from './estate.js';

const GROW = [{ set: { maxSize: 50 } }];

/** The roots a and b share a group, and c stands alone. */
async function planned() {
  const site = await estate({
    a: [schedule('up', '0 13 * * *', 6)],
    b: [schedule('down', '0 2 * * *', 2)],
    c: [schedule('other', '0 9 * * *', 1, { group: 'api' })],
  });
  const { plan } = await site.planFor(GROW);
  const grown = () =>
    ['up', 'down', 'other'].filter((name) => site.aws.groupSchedules.get(name).maxSize === 50);
  return { ...site, plan, grown };
}

const statuses = ({ outcomes }) => Object.fromEntries(outcomes.map(({ source, status }) => [source, status]));

describe('a unit', () => {
  test('is taken whole by --limit and by rollback --state', async () => {
    const { cwd, plan, grown, read } = await planned();
    await apply(plan, { cwd, limit: 1 });
    expect(grown()).toEqual(['up', 'down']);
    await apply(plan, { cwd });
    await rollback({ cwd, sources: ['b/terraform.tfstate'] });
    expect(grown()).toEqual(['other']);
    expect(['a', 'b', 'c'].map((dir) => read(`${dir}/main.tf`).includes('50'))).toEqual([false, false, true]);
  });

  test('is taken whole by --shard', async () => {
    const { cwd, plan } = await planned();
    const sizes = [];
    for (const index of [1, 2, 3])
      sizes.push(
        (await apply(plan, { cwd, shard: { index, count: 3 } })).outcomes.filter(
          ({ source }) => !source.startsWith('c'),
        ).length,
      );
    expect(sizes.sort()).toEqual([0, 0, 4]);
  });

  test.for([
    ['a live value', ({ aws }) => aws.groupSchedules.update('down', { minSize: 0 }), 'live-changed'],
    [
      'a state',
      ({ write, read }) => write('b/terraform.tfstate', `${read('b/terraform.tfstate')}\n`),
      'state-changed',
    ],
    [
      'a block',
      ({ write, read }) => write('b/main.tf', read('b/main.tf').replace('= 4', '= 5')),
      'configuration-changed',
    ],
  ])('is refused before its first write where %s has changed', async ([, change, code]) => {
    const site = await planned();
    change(site);
    const { outcomes } = await apply(site.plan, { cwd: site.cwd });
    const refused = outcomes.filter(({ source }) => !source.startsWith('c'));
    expect(refused).toMatchObject(Array(4).fill({ status: 'refused', error: { code } }));
    expect(site.grown()).toEqual(['other']);
  });

  test.for(['apply', 'rollback'])(
    'that fails midway says what is half done, and %s ends it',
    async (command) => {
      const { aws, cwd, plan, grown, read } = await planned();
      aws.inject(
        {
          operation: 'PutScheduledUpdateGroupAction',
          when: ({ input }) => input.ScheduledActionName === 'down',
          times: 1,
        },
        'deny',
      );
      const result = await apply(plan, { cwd });
      expect(statuses(result)).toMatchObject({
        'a/terraform.tfstate': 'applied',
        'b/terraform.tfstate': 'refused',
        'a/main.tf': 'skipped',
      });
      expect(result.outcomes.flatMap(({ notes }) => notes)).toEqual([
        expect.stringContaining('half done (finished: a/terraform.tfstate; not begun: b/'),
      ]);

      expect((await (command === 'apply' ? apply(plan, { cwd }) : rollback({ cwd }))).ok).toBe(true);
      expect(grown()).toHaveLength(command === 'apply' ? 3 : 0);
      expect(read('a/main.tf').includes('50')).toBe(command === 'apply');
    },
  );
});

test('a rollback undoes the writes last first, so that no start is taken twice', async () => {
  const { aws, cwd, planFor } = await estate([
    schedule('b', '0 18 * * *', 6),
    schedule('a', '0 20 * * *', 2),
  ]);
  const move = (name, hour) => ({ select: { name }, set: { schedule: `0 ${hour} * * *` } });
  expect((await apply((await planFor([move('b', 20), move('a', 22)])).plan, { cwd })).ok).toBe(true);
  expect((await rollback({ cwd })).ok).toBe(true);
  expect(aws.groupSchedules.get('a').schedule).toBe('0 20 * * *');
});

test.for([12, 120])('%i actions on one target take under four calls for each write', async (amount) => {
  const { aws, cwd, planFor } = await estate(
    Array.from({ length: amount }, (_, n) =>
      action(`a${n}`, `cron(${n % 60} ${Math.floor(n / 60)} * * ? *)`, 1),
    ),
  );
  expect((await apply((await planFor(GROW)).plan, { cwd })).ok).toBe(true);
  expect(aws.writes()).toHaveLength(amount);
  expect(aws.calls.length).toBeLessThan(4 * amount);
});
