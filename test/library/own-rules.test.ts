import { expect, test, vi } from 'vitest';
import { apply, plan, saveBaseline, scan, type CommonOptions, type ProgressEvent } from '../../src/index.js';
import { estate, schedule } from '../migrate/estate.js';

const noUtc = { id: 'no-utc', severity: 'warning', judge: () => ({ message: 'It runs in UTC.' }) } as const;
const day = () => [schedule('up', '0 13 * * *', 6), schedule('down', '0 2 * * *', 2)];

test("a program's own rule id works wherever one of schedfix's does", async () => {
  const ignore = 'ignore: [{ rule: no-utc, address: "*.up", reason: known }]\nrules: { no-utc: error }\n';
  const { cwd } = await estate(day(), { 'own.yaml': ignore });
  const options = { cwd, customRules: [noUtc], rules: ['no-utc'] };

  const { findings } = await plan({ ...options, settings: 'own.yaml' });
  expect(findings).toMatchObject([
    { rule: 'no-utc', severity: 'error', address: 'aws_autoscaling_schedule.down' },
  ]);

  await saveBaseline('known.json', findings, cwd);
  const settings = { ignore: [{ rule: 'no-utc', address: '*.up', reason: 'known' }] };
  expect(await scan({ ...options, settings, baseline: 'known.json' })).toMatchObject({
    findings: [],
    suppressed: { ignored: 1, baselined: 1 },
  });
  expect((await scan({ cwd, customRules: [noUtc], skipRules: ['no-utc'] })).findings).toEqual([]);
  await expect(scan({ ...options, rules: ['no-utx'] })).rejects.toThrow('There is no rule "no-utx"');
  await expect(scan({ cwd, settings: 'own.yaml' })).rejects.toThrow('unknown rule, "no-utc"');
});

test.for([{ skipRules: ['broken'] }, { rules: ['lost-end-time'] }])(
  "a program's own rule never runs under %j",
  async (choice) => {
    const { cwd, planFor } = await estate(day());
    const judge = vi.fn(() => ({ message: 'It ran.' }));
    const options = { cwd, customRules: [{ id: 'broken', severity: 'error', judge }], ...choice };
    await scan(options);
    const migration = await planFor([{ set: { maxSize: 50 } }], options);
    expect(migration.puts).toHaveLength(2);
    await apply(migration.plan, options);
    expect(judge).not.toHaveBeenCalled();
  },
);

test('a progress event names its source, and what became of it', async () => {
  const { cwd, planFor } = await estate({ a: day() }, { 'b/terraform.tfstate': '{"version": 4,' });
  const events: ProgressEvent[] = [];
  const options: CommonOptions = { cwd, onEvent: (event) => events.push(event) };
  await apply((await planFor([{ set: { maxSize: 50 } }], options)).plan, options);
  const parts = events.flatMap((event) =>
    event.type === 'progress' && event.done > 0 ? `${event.phase} ${event.source} ${event.outcome}` : [],
  );
  expect(parts.sort()).toEqual([
    'applying a/main.tf applied',
    'applying a/terraform.tfstate applied',
    expect.stringMatching(/^comparing \d{12}\/[\w-]+ compared$/),
    'reading a/terraform.tfstate read',
    'reading b/terraform.tfstate error',
  ]);
});
