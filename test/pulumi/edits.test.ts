// Edits that previews prove, over a fake CLI. test/real has whole migrations over the real one.
import { describe, expect, test, vi } from 'vitest';
import { apply, beforeUp, formatPlan, plan as planRepair, previewRollback, scan } from '../../src/index.js';
import { owedIn } from '../../src/look/unit.js';
import { runTool } from '../../src/stores/run-tool.js';
import { statuses } from '../apply/support/site.js';
import { CRON, SECRET } from '../apply/support/states.js';
import {
  configuredStack,
  configWith,
  everywhere,
  FILE,
  RETIMED,
} from '../faults/support/configured-stack.js';
import { remember } from '../faults/support/drill.js';
import { cli } from '../support/cli.js';

vi.mock('../../src/stores/run-tool.js', async (original) => ({ ...(await original()), runTool: vi.fn() }));

const NOTE = '# Reviewed\r\n';
const SECOND = `The edit at ${FILE}:3 would also change the window of urn:pulumi:dev::shop::aws:rds/instance:Instance::db.`;
const ALLOW = { allow: ['unedited-source'] };
const messageOf = ({ outcomes }) => outcomes.find(({ source }) => source === FILE).error.message;

/** Calls `act` before the nth preview from now. */
function atPreview(stack, nth, act) {
  let seen = 0;
  stack.watchTool(({ name }) => name === 'before pulumi preview' && ++seen === nth && act());
}

function countPreviews(stack) {
  const counter = { count: 0 };
  stack.watchTool(({ name }) => name === 'before pulumi preview' && counter.count++);
  return counter;
}

/** Leaves the world as a kill before the nth preview would. */
async function killAtPreview(stack, nth, command = stack.apply) {
  let returnTo;
  atPreview(stack, nth, () => (returnTo = remember(stack)));
  await command();
  returnTo();
  for (const name of stack.names().filter((one) => one.endsWith('.jsonl')))
    stack.write(name, stack.read(name).replace(/"pid":\d+/, `"pid":${2 ** 30}`));
}

const owed = async ({ options }) => (await scan(options)).findings.filter(({ rule }) => rule === 'owed-edit');

async function expectUntouched(stack, result, code) {
  expect(statuses(result)).toEqual([`refused: ${code}`, `refused: ${code}`]);
  expect([stack.view(), stack.puts(), result.changes]).toEqual([everywhere(CRON), [], []]);
  expect(
    JSON.stringify([
      result,
      stack
        .names()
        .filter((name) => name.endsWith('.jsonl'))
        .map(stack.read),
    ]),
  ).not.toMatch(new RegExp(`half done|${SECRET}`));
  expect((await scan(stack.options)).states).toMatchObject([{ status: 'ok' }]);
}

describe('an edit is taken back', () => {
  test('if it changes a second resource', async () => {
    const stack = await configuredStack();
    stack.shareRecurrence();
    const result = await stack.apply();
    await expectUntouched(stack, result, 'unsafe-preview');
    expect(messageOf(result)).toBe(`${SECOND} To make the edit by hand, add --allow unedited-source.`);
    expect(await stack.runs()).toMatchObject([{ status: 'nothing-written' }]);
  });

  test.each([
    [1, 'without'],
    [2, 'with'],
  ])('if preview %i fails', async (nth, side) => {
    const stack = await configuredStack();
    atPreview(stack, nth, () => Promise.reject(new Error(`Unexpected token ${SECRET}`)));
    const result = await stack.apply();
    await expectUntouched(stack, result, 'tool-failed');
    expect(messageOf(result)).toContain(`could not be previewed ${side} the edit at ${FILE}:3.`);
  });

  test.each([{}, ALLOW])('on Ctrl-C, with %j', async (choices) => {
    const [stack, controller] = [await configuredStack(), new AbortController()];
    atPreview(stack, 2, () => controller.abort());
    await expectUntouched(stack, await stack.apply({ ...choices, signal: controller.signal }), 'aborted');
  });

  test.each([1, 2])('if an update locks the stack during preview %i', async (nth) => {
    const stack = await configuredStack();
    atPreview(stack, nth, () => stack.write('.pulumi/locks/organization/shop/dev/1.json', '{}'));
    const result = await stack.apply(ALLOW);
    expect(statuses(result)).toEqual(['refused: state-locked', 'refused: state-locked']);
    expect(stack.view()).toEqual(everywhere(CRON));
  });

  test("if Pulumi's update is declined", async () => {
    const stack = await configuredStack({ via: 'pulumi' });
    await expectUntouched(stack, await stack.apply({ confirm: () => false }), 'not-confirmed');
  });

  test('if its file is saved during the preview, and the rest of that save stays', async () => {
    const stack = await configuredStack();
    atPreview(stack, 2, () => stack.write(FILE, NOTE + stack.read(FILE)));
    expect(statuses(await stack.apply())).toContain('refused: configuration-changed');
    expect(stack.view()).toEqual({ ...everywhere(CRON), file: NOTE + configWith(CRON) });
  });

  test('if a kill left it unproved, and its proof then fails', async () => {
    const stack = await configuredStack();
    await killAtPreview(stack, 2);
    stack.shareRecurrence();
    await expectUntouched(stack, await stack.apply(), 'unsafe-preview');
  });

  test('under --allow unedited-source too, where the unit goes on and the edit is owed', async () => {
    const stack = await configuredStack();
    stack.shareRecurrence();
    const { ok, outcomes } = await stack.apply(ALLOW);
    expect([ok, outcomes[1].notes]).toEqual([
      true,
      expect.arrayContaining([
        SECOND,
        expect.stringContaining(
          `At ${FILE}:3, give urn:pulumi:dev::shop::aws:autoscaling/schedule:Schedule::nightly the recurrence ${RETIMED} by hand`,
        ),
      ]),
    ]);
    expect(stack.view()).toEqual({ ...everywhere(CRON), outputs: RETIMED, live: RETIMED });
    expect(await owed(stack)).toHaveLength(1);
  });
});

test("the program's other pending changes stand in no edit's way", async () => {
  const stack = await configuredStack();
  stack.program.db = { size: 'large' };
  expect(statuses(await stack.apply())).toEqual(['applied', 'applied']);
  const previews = countPreviews(stack);
  expect(statuses(await stack.apply())).toEqual(['already-applied', 'already-applied']);
  expect([stack.view(), previews.count]).toEqual([everywhere(RETIMED), 0]);
});

// The built CLI runs fake-tool.sh, which previews nothing.
describe('migrate --allow unedited-source', () => {
  async function migrateWith(stack, ...flags) {
    stack.write(
      'm.yaml',
      `version: 1\nsteps:\n  - { select: { name: nightly }, set: { schedule: ${RETIMED} } }\n`,
    );
    const args = ['migrate', 'm.yaml', 'pulumi:.#dev', '--write-config', '--allow', 'unedited-source'];
    return cli([...args, ...flags], { cwd: stack.cwd });
  }

  test('goes on without an edit that fails its proof', async () => {
    const stack = await configuredStack();
    const { code, stdout } = await migrateWith(stack, '--yes');
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/could not be previewed[^]*At Pulumi\.dev\.yaml:3/),
    ]);
    expect(stack.view()).toEqual({ ...everywhere(CRON), outputs: RETIMED, live: RETIMED });
  });

  test('keeps the flag in the commands that it offers', async () => {
    const stack = await configuredStack();
    expect((await migrateWith(stack, '--save-plan', 'saved.json')).stderr).toContain(
      'schedfix apply saved.json --allow unedited-source',
    );
    stack.write('.pulumi/locks/organization/shop/dev/1.json', '{}');
    expect((await migrateWith(stack, '--yes')).stdout).toMatch(
      /To go on: .*plan\.json --allow unedited-source/,
    );
  });
});

test('the list of edits to make by hand has each action of a step, in the words of its tool', () => {
  const step = { type: 'edit-value', address: 'open', path: ['max'], line: 7, changes: [] };
  const wanted = [
    { address: 'open', kind: 'target-action', changes: [{ field: 'maxSize', from: 1, to: 2 }] },
    { address: 'close', kind: 'group-schedule', changes: [{ field: 'timeZone', from: 'UTC', to: null }] },
  ].map((one) => ({ ...one, step: '["max"]' }));
  const listed = (proof) =>
    owedIn({ source: 'a.yaml', steps: [step], ...proof }).map(({ message }) => message);
  expect(listed({ previews: { wanted } })).toEqual([
    'It was not edited. At a.yaml:7, give open the scalableTargetAction.maxCapacity 2 by hand, before the next update.',
    'It was not edited. At a.yaml:7, remove the timeZone of close by hand, before the next update.',
  ]);
  expect(listed({ proof: { wanted } })[1]).toContain('remove the time_zone of close');
});

test('an edit may not remove an argument of a second resource', async () => {
  const stack = await configuredStack();
  const stored = JSON.parse(stack.store.get());
  const db = stored.deployment.resources.find(({ id }) => id === 'db');
  db.inputs = db.outputs = { window: CRON };
  stack.write('remote', JSON.stringify(stored));
  stack.write('plan.json', formatPlan(await stack.planNow()));
  const inputs = () => (stack.read(FILE).includes(RETIMED) ? {} : { window: CRON });
  Object.defineProperty(stack.program, 'db', { get: inputs });
  expect(messageOf(await stack.apply())).toContain(SECOND);
});

test('the fake CLI previews an argument that the program has dropped as an update', async () => {
  const stack = await configuredStack();
  const { maxSize, ...others } = stack.program.nightly;
  const stepOfNightly = async () => {
    const { stdout } = await runTool('pulumi', ['preview'], { cwd: stack.cwd });
    return JSON.parse(stdout.toString().split('\n')[1]).resourcePreEvent.metadata;
  };
  expect([maxSize, await stepOfNightly()]).toMatchObject([expect.any(Number), { op: 'same' }]);
  Object.defineProperty(stack.program, 'nightly', { value: others });
  expect(await stepOfNightly()).toMatchObject({ op: 'update', diffs: ['maxSize'] });
});

const ENV = { TENANT: 'red', PULUMI_CONFIG_PASSPHRASE: SECRET };

test.each([
  ['a target', () => ({ target: 'pulumi:.#dev', env: { TENANT: 'red', OWN: SECRET }, passphraseEnv: 'OWN' })],
  ['a Stack', (workDir) => ({ name: 'dev', workspace: { workDir, envVars: ENV } })],
])('each preview has the env and passphrase of %s', async (_, targetIn) => {
  const stack = await configuredStack();
  const targets = [targetIn(stack.cwd)];
  stack.write('plan.json', formatPlan(await stack.planNow({ targets })));
  vi.mocked(runTool).mockClear();
  expect((await stack.apply({ targets })).ok).toBe(true);
  const previews = vi.mocked(runTool).mock.calls.filter(([, args]) => args[0] === 'preview');
  expect(previews.map(([, , options]) => options)).toMatchObject([{ env: ENV }, { env: ENV }]);
});

test('no other unit writes between the two previews', async () => {
  const stack = await configuredStack();
  const plan = JSON.parse(stack.read('plan.json'));
  const step = { ...plan.entries[1].steps[0], path: ['name'], line: 1, before: 'shop', after: 'mall' };
  plan.entries.push({ type: 'configuration', source: 'other/Pulumi.yaml', steps: [step] });
  stack.write('other/Pulumi.yaml', 'name: shop\n');
  const events = [];
  await apply(plan, {
    cwd: stack.cwd,
    onEvent: ({ type, source }) => source && events.push(`${type} ${source}`),
  });
  expect(events.slice(0, 3)).toEqual(['progress other/Pulumi.yaml', 'log pulumi:.#dev', 'log pulumi:.#dev']);
});

describe('an edit that was made by hand', () => {
  test.each([configWith(RETIMED), configWith(RETIMED).replaceAll("'", '"')])(
    'is proved, and left as it is',
    async (file) => {
      const stack = await configuredStack();
      stack.write(FILE, file);
      const previews = countPreviews(stack);
      expect((await stack.apply()).ok).toBe(true);
      expect([stack.view(), previews.count]).toEqual([{ ...everywhere(RETIMED), file }, 1]);
    },
  );

  test.each([
    ['changes a second resource', RETIMED, 'would also change the window of'],
    ['has a third value', '0 0 1 1 *', 'would not set the recurrence of'],
  ])('is refused if it %s', async (_, recurrence, reason) => {
    const stack = await configuredStack();
    stack.shareRecurrence();
    stack.write(FILE, configWith(recurrence));
    expect(messageOf(await stack.apply())).toContain(reason);
    expect(stack.view()).toEqual({ ...everywhere(CRON), file: configWith(recurrence) });
  });
});

describe('a rollback', () => {
  test.each([
    ['is as the run left it', '', 0],
    ['has changed since', NOTE, 2],
  ])('of a file that %s', async (_, note, count) => {
    const stack = await configuredStack();
    await stack.apply();
    stack.write(FILE, note + stack.read(FILE));
    const previews = countPreviews(stack);
    expect((await stack.rollback()).ok).toBe(true);
    expect([stack.view(), previews.count]).toEqual([
      { ...everywhere(CRON), file: note + configWith(CRON) },
      count,
    ]);
  });

  describe('that was killed before its proof', () => {
    async function killed() {
      const stack = await configuredStack();
      stack.program.db = { size: 'large' };
      await stack.apply();
      stack.write(FILE, NOTE + stack.read(FILE));
      await killAtPreview(stack, 2, stack.rollback);
      expect(stack.view()).toEqual({ ...everywhere(RETIMED), file: NOTE + configWith(CRON) });
      return stack;
    }

    test.each([
      ['rollback', CRON, 'rolled-back'],
      ['apply', RETIMED, 'applied'],
    ])('is ended by %s, beside a pending change', async (command, recurrence, status) => {
      const stack = await killed();
      expect((await stack[command]()).ok).toBe(true);
      expect(stack.view()).toEqual({ ...everywhere(recurrence), file: NOTE + configWith(recurrence) });
      expect(await stack.runs()).toMatchObject([{ status }]);
    });

    test('leaves the run applied if that proof then fails', async () => {
      const stack = await killed();
      stack.shareRecurrence();
      const result = await stack.rollback();
      expect(messageOf(result)).toContain(SECOND);
      expect(JSON.stringify(result)).not.toContain('half done');
      expect(stack.view()).toEqual({ ...everywhere(RETIMED), file: NOTE + configWith(RETIMED) });
      expect(await stack.runs()).toMatchObject([{ status: 'applied' }]);
      expect((await scan(stack.options)).states).toMatchObject([{ status: 'ok' }]);
    });
  });

  test('warns of a third value in its dry run, and is then refused', async () => {
    const stack = await configuredStack();
    await stack.apply();
    stack.write(FILE, configWith('0 0 1 1 *'));
    const { notices } = await previewRollback({ cwd: stack.cwd });
    expect(notices).toMatchObject([{ message: expect.stringContaining('has been edited since') }]);
    expect(messageOf(await stack.rollback())).toContain('would not set the recurrence');
    expect(stack.view().live).toBe(RETIMED);
  });

  test('is refused whole if the changed file now feeds a second resource', async () => {
    const stack = await configuredStack();
    await stack.apply();
    stack.write(FILE, NOTE + stack.read(FILE));
    stack.shareRecurrence();
    expect(messageOf(await stack.rollback())).toContain(SECOND);
    expect(stack.view()).toEqual({ ...everywhere(RETIMED), file: NOTE + configWith(RETIMED) });
    expect(await stack.runs()).toMatchObject([{ status: 'applied' }]);
  });
});

test('an edit that is discarded is owed, until a migration has made and proved it again', async () => {
  const stack = await configuredStack();
  await stack.apply();
  expect(await owed(stack)).toEqual([]);
  stack.write(FILE, configWith(CRON));
  expect(await owed(stack)).toMatchObject([
    {
      repairs: [{ summary: expect.stringContaining(`In ${FILE}`) }],
      command: `schedfix repair pulumi:. --all-stacks --rule owed-edit --address 'urn:pulumi:*::shop::aws:autoscaling/schedule:Schedule::nightly' --write-config`,
    },
  ]);
  expect(await beforeUp(stack.store.target, { cwd: stack.cwd })).toMatchObject({ ok: false });

  stack.write('plan.json', formatPlan(await stack.planNow()));
  await killAtPreview(stack, 2);
  const [{ problems }] = (await scan(stack.options)).states;
  expect(problems).toMatchObject([{ message: expect.stringContaining('no preview has proved it') }]);
  expect(statuses(await stack.apply())).toEqual(['applied']);
  expect([stack.view(), await owed(stack)]).toEqual([everywhere(RETIMED), []]);
});

test("the command for an owed edit of a program reads the project's other stacks, and makes that edit", async () => {
  const stack = await configuredStack();
  const run = vi.mocked(runTool).getMockImplementation();
  const stacks = Buffer.from('[{"name":"dev","current":true},{"name":"prod"}]');
  const empty = Buffer.from('{"version":3,"deployment":{"manifest":{}}}');
  vi.mocked(runTool).mockImplementation(async (tool, args, options) => {
    if (args[1] === 'ls') return { ok: true, stdout: stacks, stderr: '' };
    return args.join().includes('prod') ? { ok: true, stdout: empty, stderr: '' } : run(tool, args, options);
  });
  const program = `new (require("@pulumi/aws").autoscaling.Schedule)("nightly", { recurrence: "${CRON}" });`;
  stack.write('Pulumi.yaml', 'name: shop\nruntime: nodejs\n');
  stack.write('Pulumi.prod.yaml', '');
  stack.write('index.js', program);
  await apply(await stack.planNow({ writeConfig: false, ...ALLOW }), stack.options);

  const [{ command }] = await owed(stack);
  const [, target, address] = /repair (\S+) --all-stacks --rule owed-edit --address '(.+)'/.exec(command);
  const choices = { targets: [target], stacks: 'all', rules: ['owed-edit'], addresses: [address] };
  expect((await planRepair({ cwd: stack.cwd, ...choices, writeConfig: true })).plan).toMatchObject({
    entries: [{ source: 'index.js', steps: [{ after: `"${RETIMED}"` }] }],
    heldBack: [],
  });
});

test('an edit that comes after its migration settles what was owed', async () => {
  const stack = await configuredStack();
  atPreview(stack, 1, () => Promise.reject(new Error('no')));
  await stack.apply(ALLOW);
  expect(statuses(await apply(await stack.planNow(), stack.options))).toEqual(['applied']);
  expect([stack.read(FILE), await owed(stack)]).toEqual([configWith(RETIMED), []]);
  expect(await stack.planNow()).toMatchObject({ entries: [], heldBack: [] });
});
