import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scan } from '../../src/index.js';
import { run } from '../real/support/process.js';
import { ROOT } from '../support/files.js';
import { estate, schedule } from './estate.js';

const noLargeGroups = {
  id: 'no-large-groups',
  severity: 'error',
  judge: ({ maxSize }, { neighbours }) =>
    maxSize > 10
      ? { field: 'maxSize', message: `Too large beside ${neighbours.map(({ name }) => name)}.` }
      : null,
};

test("a program's own rule gives findings like any other, and holds back a migration that would break it", async () => {
  const { cwd, planFor } = await estate([schedule('up', '0 13 * * *', 6), schedule('down', '0 2 * * *', 2)]);
  const customRules = [noLargeGroups];
  expect((await scan({ cwd, customRules, minSeverity: 'error' })).findings).toMatchObject([
    {
      rule: 'no-large-groups',
      message: 'Too large beside down.',
      live: 12,
      origin: { file: 'main.tf' },
      fingerprint: expect.any(String),
    },
  ]);
  const steps = [{ select: { name: 'down' }, set: { maxSize: 11 } }];
  expect((await planFor(steps)).held).toEqual({});
  expect((await planFor(steps, { customRules })).held.down).toContain('no-large-groups would then report');
  await expect(scan({ cwd, customRules: [{ ...noLargeGroups, id: 'lost-end-time' }] })).rejects.toThrow(
    'has the id of',
  );
});

test('the example gives every schedule the zone of its office', async () => {
  const offices = { 'offices.json': JSON.stringify({ 123456789012: 'Asia/Kolkata' }) };
  const roots = {
    a: [schedule('up', '0 20 * * MON-FRI', 6)],
    b: [schedule('other', '0 9 * * *', 1, { group: 'api' })],
  };
  const { aws, cwd, read } = await estate(roots, offices);
  // The example is a process of its own, on the real clock.
  vi.useRealTimers();
  for (const name of ['up', 'other']) aws.groupSchedules.update(name, { startTime: null });
  const example = (...args) =>
    run(process.execPath, [join(ROOT, 'examples/office-zones.js'), 'offices.json', ...args], {
      cwd,
      env: aws.env(),
    });

  expect(await example()).toMatchObject({ code: 0, stdout: expect.stringContaining('30 1 * * TUE-SAT') });
  expect(aws.writes()).toEqual([]);
  expect(await example('--apply')).toMatchObject({ code: 0, stderr: '' });
  expect(aws.groupSchedules.get('other')).toMatchObject({
    schedule: '30 14 * * *',
    timeZone: 'Asia/Kolkata',
  });
  expect(read('a/main.tf')).toContain('"30 1 * * TUE-SAT"');
});
