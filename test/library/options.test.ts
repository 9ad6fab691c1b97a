// What a JavaScript program, which no compiler checks, may pass.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apply, plan, rollback, scan } from '../../src/index.js';
import { formatBaseline } from '../../src/settings/baseline.js';
import { scratch } from '../support/files.js';

const offline = () => ({ cwd: scratch('terraform/stale-start-aws6.46'), offline: true });

test.each([
  [{ address: ['a'] }, 'usage', 'There is no option "address". Did you mean addresses?'],
  [{ via: 'State' }, 'usage', 'options.via: '],
  [{ targets: 'prod' }, 'usage', 'options.targets: '],
  [{ targets: [] }, 'usage', 'options.targets: An empty list'],
  [{ addresses: [] }, 'usage', 'options.addresses: An empty list'],
  [{ now: new Date('x') }, 'usage', 'options.now: '],
  [{ settings: { ignores: [] } }, 'invalid-settings', 'unknown key, "ignores". Did you mean ignore?'],
  [{ settings: { rules: { 'failed-run': 'warn' } } }, 'invalid-settings', 'Did you mean warning?'],
])('refuses %j', async (options, code, message) => {
  for (const call of [scan, plan]) {
    await expect(call({ ...offline(), ...options } as never)).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    });
  }
});

test('writes nothing when asked for a dry run, or given more than a plan', async () => {
  const options = offline();
  const before = readdirSync(options.cwd);
  const planned = await plan(options);
  await expect(apply(planned.plan, { ...options, dryRun: true } as never)).rejects.toThrow('"dryRun"');
  await expect(apply(planned as never, options)).rejects.toMatchObject({ code: 'invalid-plan' });
  expect(readdirSync(options.cwd)).toEqual(before);
});

test('undoes nothing for an empty list of sources', async () => {
  const options = offline();
  await apply((await plan(options)).plan, options);
  await expect(rollback({ ...options, sources: [] })).rejects.toThrow('options.sources: An empty list');
  expect((await rollback(options)).outcomes).toMatchObject([{ status: 'rolled-back' }]);
});

test('plans what the baseline of a shared options object hides from a scan', async () => {
  const options = { ...offline(), baseline: 'known.json', region: undefined };
  const { findings } = await scan({ ...options, baseline: undefined });
  writeFileSync(join(options.cwd, 'known.json'), formatBaseline(findings));
  expect((await scan(options)).findings).toEqual([]);
  expect((await plan(options)).plan.entries).toHaveLength(1);
});
