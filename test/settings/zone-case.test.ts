// A zone that a person types in another case stands for IANA's spelling.
import { expect, test } from 'vitest';
import { apply, capacity, list, scan, timeline } from '../../src/index.js';
import { estate, schedule } from '../migrate/estate.js';

const up = (values = {}) => [schedule('up', '0 20 * * *', 6, values)];

test.for(
  [
    'm.yaml',
    [{ select: { zone: 'utc' }, set: { timeZone: 'europe/berlin' } }],
    [() => ({ zone: { to: 'EUROPE/BERLIN', keep: 'clock' } })],
  ].map((steps) => [steps]),
)("a migration writes IANA's spelling: %#", async ([steps]) => {
  const file = 'version: 1\nsteps:\n  - zone: { to: europe/berlin, keep: clock }\n';
  const { cwd, planFor, read } = await estate(up(), { 'm.yaml': file });
  const { plan, puts } = await planFor(steps);
  expect(puts.join()).toContain('timeZone=Europe/Berlin');
  await apply(plan, { cwd });
  expect(read('main.tf')).toContain('"Europe/Berlin"');
});

test.for([list, capacity, timeline])('--zone: %#', async (call) => {
  const { cwd } = await estate(up());
  expect(JSON.stringify(await call({ cwd, zone: 'asia/tokyo' }))).toContain('"zone":"Asia/Tokyo"');
  await expect(call({ cwd, zone: 'bst' })).rejects.toThrow('Did you mean Europe/London?');
});

test('an expectation, in a file or an object', async () => {
  const settings = { expect: [{ during: 'Mon-Fri 09:00-17:00', zone: 'asia/tokyo', minAtLeast: 9 }] };
  const { cwd } = await estate(up(), { 'own.yaml': JSON.stringify(settings) });
  for (const given of [settings, 'own.yaml']) {
    const { findings } = await scan({ cwd, settings: given, rules: ['unmet-expectation'] });
    expect(findings).toMatchObject([{ consequence: expect.stringContaining('Asia/Tokyo') }]);
  }
});

test("an action's own zone is taken as it is written", async () => {
  const { cwd } = await estate(up({ written: { time_zone: 'europe/berlin' } }));
  expect((await scan({ cwd, rules: ['invalid-schedule'] })).findings).toHaveLength(1);
});
