// What release 1.0.0 offered must keep working. Additions need no change here.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { COMMANDS } from '../../src/commands/main.js';
import { apply, plan, readPlan, rollback, scan } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { fixture, ROOT, scratch } from '../support/files.js';
import { OPTIONS, readWholePlan, repairAndUndo, WORDS } from './released-program.js';

const here = (file) => join(ROOT, 'test/compatibility', file);

describe('the released commands', () => {
  // A command's line is followed by one for each flag, such as `  --yes -y boolean` or `  --rule string repeatable`.
  const released = readFileSync(here('released-flags.txt'), 'utf8')
    .trim()
    .split(/\n(?=\w)/);

  test.each(released.map((lines) => [lines.split(' ')[0], lines]))('%s keeps its flags', (name, lines) => {
    const { flags } = COMMANDS.find((command) => command.name === name);
    for (const line of lines.split('\n').slice(1)) {
      const [, flag, alias, takes, repeatable] = /^ {2}--(\S+)(?: -(\w))? (\S+)( repeatable)?$/.exec(line);
      expect(flags[flag], `--${flag}`).toMatchObject({
        ...(takes.includes('|') ? { choices: expect.arrayContaining(takes.split('|')) } : { type: takes }),
        ...(alias && { alias }),
        ...(repeatable && { array: true }),
      });
    }
  });
});

// `npm run typecheck` compiles it against the source, and test/real/package.test.ts against the packed types.
describe('a program written against the release', () => {
  test('repairs a project and undoes the repair', async () => {
    const aws = await fakeAws();
    aws.seedState(fixture('stored-v1/after/terraform.tfstate'));
    aws.targetActions.update('sale', { endTime: null });
    for (const [name, value] of Object.entries(aws.env())) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());

    const { scanned, ...rest } = await repairAndUndo(scratch('stored-v1/before'));
    expect(scanned.findings.map(({ rule }) => rule)).toContain('lost-end-time');
    expect(rest).toMatchObject({
      applied: { ok: true, changes: expect.arrayContaining([expect.objectContaining({ field: 'endTime' })]) },
      runs: [{ status: 'applied' }],
      undone: { ok: true },
      refusal: { name: 'SchedfixError', code: 'invalid-plan' },
      ruleIds: expect.arrayContaining(WORDS.rules),
    });
  });

  test.each(['pulumi-plan.json', 's3-plan.json'])('reads %s', async (file) => {
    const stored = await readPlan(fixture(`stored-v1/${file}`));
    expect(() => readWholePlan(stored)).not.toThrow();
  });

  test('has its options accepted', async () => {
    // Options are checked first, so a call that is stopped by its signal has passed that check.
    const signal = AbortSignal.abort('stopped');
    const calls = (extra) => [
      scan({ ...OPTIONS.scan, ...extra }),
      plan({ ...OPTIONS.plan, ...extra }),
      apply('plan.json', { ...OPTIONS.apply, ...extra }),
      rollback({ ...OPTIONS.rollback, ...extra }),
    ];
    const reasons = async (extra) => (await Promise.allSettled(calls(extra))).map(({ reason }) => reason);
    expect(await reasons({ signal })).toEqual(Array(4).fill('stopped'));
    expect(await reasons({ signal, misspelt: 1 })).toMatchObject(Array(4).fill({ code: 'usage' }));
  });
});
