// A plan that was made while a state could not be read.
import { expect, test } from 'vitest';
import { apply, isComplete, previewApply } from '../../src/index.js';
import { estate, schedule } from '../migrate/estate.js';
import { emptySite } from './support/site.js';
import { terraformState } from './support/states.js';

test('the apply of a migration does the rest, and is not ok', async () => {
  const { cwd, planFor } = await estate(
    { a: [schedule('up', '0 13 * * *', 6)] },
    { 'b/terraform.tfstate': '{ broken' },
  );
  const { plan } = await planFor([{ set: { maxSize: 50 } }]);
  const [preview, result] = [await previewApply(plan, { cwd }), await apply(plan, { cwd })];
  for (const one of [preview, result]) {
    expect([one.ok, isComplete(one)]).toEqual([false, false]);
    expect(one.states.at(-1)).toMatchObject({ source: 'b/terraform.tfstate', status: 'error' });
  }
  expect(result.outcomes.map(({ status }) => status)).toEqual(['applied', 'applied']);
});

test('the saved plan of a repair names the state, and exits 1', async () => {
  const { cli, write } = await emptySite();
  write('good.tfstate', terraformState());
  write('bad.tfstate', '{ broken');
  await cli(['repair', 'good.tfstate', 'bad.tfstate', '--offline', '--save-plan', 'p.json']);
  for (const flags of [['--dry-run'], ['--dry-run', '--format', 'markdown'], ['--yes']])
    expect(await cli(['apply', 'p.json', ...flags])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('bad.tfstate'),
    });
});
