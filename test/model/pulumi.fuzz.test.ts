// Sequences of commands, kills and edits on one Pulumi stack behind the fake CLI, for each place where its value may live.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { apply, migrate, rollback } from '../../src/index.js';
import { runTool } from '../../src/stores/run-tool.js';
import { CRON, SECRET } from '../apply/support/states.js';
import { configuredStack, configWith, FILE } from '../faults/support/configured-stack.js';
import { remember } from '../faults/support/drill.js';

vi.mock('../../src/stores/run-tool.js', async (original) => ({ ...(await original()), runTool: vi.fn() }));

const numRuns = Math.ceil(Number(process.env.FUZZ_RUNS ?? 35) / 7) + 1;
const seed = Number(process.env.FUZZ_SEED ?? 1);

const HOMES = [
  { file: FILE, comment: '# Reviewed\r\n', textWith: configWith },
  {
    file: 'index.ts',
    comment: '// Reviewed\n',
    textWith: (cron) => `import * as aws from '@pulumi/aws';
const night = { token: "${SECRET}", cron: '${cron}' };
new aws.autoscaling.Schedule('nightly', { recurrence: night.cron });\n`,
  },
  {
    file: 'Pulumi.yaml',
    comment: '# Reviewed\n',
    textWith: (cron) => `name: shop\nruntime: yaml\nvariables: { token: ${SECRET}, cron: '${cron}' }
resources:\n  nightly:\n    type: aws:autoscaling:Schedule\n    properties:\n      recurrence: \${cron}\n`,
  },
];

const cron = fc.constantFrom(0, 15, 30, 45).map((minute) => CRON.replace('0', String(minute)));
/** The call of the Pulumi CLI before which the command is killed. */
const cut = fc.option(fc.integer({ min: 1, max: 14 }), { freq: 2 });
const steps = fc.array(
  fc.oneof(
    { weight: 4, arbitrary: fc.record({ does: fc.constant('migrate'), cron, cut }) },
    { weight: 3, arbitrary: fc.record({ does: fc.constant('rollback'), cut }) },
    { weight: 2, arbitrary: fc.record({ does: fc.constant('apply again') }) },
    { weight: 3, arbitrary: fc.record({ does: fc.constantFrom('comment', 'comment', 'share') }) },
  ),
  { minLength: 4, maxLength: 8 },
);

const [SOONER, LATER] = ['10', '20'].map((minute) => CRON.replace('0', minute));
const EVERY_EVENT = [
  { does: 'migrate', cron: SOONER, cut: 3 },
  { does: 'apply again' },
  { does: 'comment' },
  { does: 'rollback' },
  { does: 'share' },
  { does: 'migrate', cron: LATER },
];

async function play({ file, comment, textWith }, sequence, saw: Set<string>) {
  const stack = await configuredStack();
  const options = { ...stack.options, allow: ['skipped-run'] };
  const inSource = () => /'(\d+ [^']*)'/.exec(stack.read(file))[1];
  const copies = () => ({ ...stack.view(), file: inSource() });
  const agreeOn = (value) => ({ file: value, inputs: value, outputs: value, live: value });
  const { nightly } = stack.program;
  let [comments, isShared, plan] = ['', false, undefined];
  stack.write('Pulumi.yaml', 'name: shop\nruntime: nodejs\n');
  if (file !== FILE) stack.write(FILE, 'config: {}\n');
  stack.write(file, textWith(CRON));
  Object.defineProperty(stack.program, 'nightly', { get: () => ({ ...nightly, recurrence: inSource() }) });
  Object.defineProperty(stack.program, 'db', { get: () => (isShared ? { window: inSource() } : {}) });

  /** Gives the command's result, or nothing if the command was killed. */
  async function give(command, at) {
    let [calls, returnTo] = [0, undefined];
    const stop = stack.watchTool(() => ++calls === at && (returnTo = remember(stack)));
    const result = await command().catch((error) => (error.code ? { ok: false } : Promise.reject(error)));
    stop();
    if (!returnTo) return result;
    returnTo();
    for (const name of stack.names().filter((one) => one.endsWith('.jsonl')))
      stack.write(name, stack.read(name).replace(/"pid":\d+/, `"pid":${2 ** 30}`));
    saw.add('kill');
  }

  for (const step of sequence) {
    const before = copies();
    if (step.does === 'share') isShared = true;
    else if (step.does === 'comment') {
      comments += comment;
      stack.write(file, comment + stack.read(file));
    } else if (step.does === 'rollback') {
      const result = await give(() => rollback(options), step.cut);
      if (result?.ok) expect(copies()).toEqual(agreeOn(inSource()));
      if (result?.ok && before.live !== copies().live) saw.add('rollback');
    } else {
      if (step.does === 'migrate') {
        const change = [{ select: { name: 'nightly' }, set: { schedule: step.cron } }];
        const planned = await migrate({ ...options, steps: change, writeConfig: true });
        if (planned.plan.entries.length === 0) continue;
        plan = { planned: planned.plan, cron: step.cron };
      }
      if (!plan) continue;
      const result = await give(() => apply(plan.planned, options), step.cut);
      if (result?.ok) expect(copies()).toEqual(agreeOn(plan.cron));
      if (before.live !== copies().live) expect(copies()).toMatchObject({ file: plan.cron, live: plan.cron });
      if (isShared && before.file === before.live && result) expect(copies().live).toBe(before.live);
      if (result) saw.add(result.ok ? 'migration' : 'refusal');
    }
    expect(stack.read(file)).toBe(comments + textWith(inSource()));
    for (const name of stack.names().filter((one) => /\.jsonl$|plan\.json$/.test(one)))
      expect(stack.read(name)).not.toContain(SECRET);
  }
  vi.mocked(runTool).mockReset();
}

test.for(HOMES)('no sequence breaks a promise for a value in $file', { timeout: 0 }, async (home) => {
  const saw = new Set<string>();
  await fc.assert(
    fc.asyncProperty(steps, (sequence) => play(home, sequence, saw)),
    { numRuns, seed, unbiased: true, includeErrorInReport: true, examples: [[EVERY_EVENT]] },
  );
  expect([...saw].sort()).toEqual(['kill', 'migration', 'refusal', 'rollback']);
});
