import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { adopt } from '../../src/index.js';
import { action, estate, schedule } from '../migrate/estate.js';
import { cli } from '../support/cli.js';
import { groupSchedule, writeState } from '../support/states.js';

const UP = schedule('up', '0 13 * * *', 6);
const OPEN = action('open', 'cron(0 13 * * ? *)', 6);
const ARN = 'arn:aws:autoscaling:us-east-1:123456789012:x';
const REMOVED =
  'removed {\n  from = aws_autoscaling_schedule.up\n  lifecycle {\n    destroy = false\n  }\n}\n';
const GROUP = {
  mode: 'managed',
  type: 'aws_autoscaling_group',
  name: 'web',
  instances: [{ attributes: { name: 'web', arn: ARN, min_size: 0, max_size: 50 } }],
};

async function site(old, more = {}) {
  const made = await estate({ old, ...more });
  const handOver = async (options = {}) => {
    const result = await adopt({ cwd: made.cwd, from: 'old', ...options });
    const steps = result.handover?.steps ?? [];
    return {
      ...result,
      steps,
      words: steps.map(({ instructions }) => instructions.join('\n')),
      said: result.notices.map(({ message }) => message).join('\n'),
    };
  };
  const run = (args, input?) => cli(['adopt', ...args], { cwd: made.cwd, env: made.aws.env(), input });
  return { ...made, handOver, run };
}

/** One block with an instance for each key. */
function repeated(keys, names = keys) {
  const instances = keys.map((key, at) => ({
    ...groupSchedule(names[at], 'web', { recurrence: `0 ${at} * * *` }).instances[0],
    index_key: key,
  }));
  return { stored: { ...groupSchedule('this', 'web'), instances }, block: '' };
}

function stack(project, outputs = {}, options = {}) {
  const type = 'aws:autoscaling/schedule:Schedule';
  const inputs = {
    autoscalingGroupName: 'web',
    scheduledActionName: 'up',
    recurrence: '0 13 * * *',
    minSize: 6,
    maxSize: 12,
    desiredCapacity: 6,
    ...outputs,
  };
  const resource = {
    urn: `urn:pulumi:dev::${project}::${type}::up`,
    type,
    inputs,
    outputs: { ...inputs, arn: ARN },
    ...options,
  };
  return JSON.stringify({ version: 3, deployment: { resources: [resource] } });
}

describe('the steps', () => {
  test('the new owner comes first, and each later run says what is left', async () => {
    const { aws, cwd, write, handOver, run } = await site([UP]);
    const first = await handOver();
    expect(first.steps.map(({ owner }) => owner)).toEqual(['new', 'old']);
    expect(first.actions).toMatchObject([
      {
        source: 'old/terraform.tfstate',
        address: 'aws_autoscaling_schedule.up',
        newOwner: null,
        skipped: null,
      },
    ]);
    expect(first.files[0].text).toContain('import {\n  to = aws_autoscaling_schedule.up\n  id = "web/up"');
    expect(first.steps[1]).toMatchObject({
      code: { text: REMOVED },
      fallback: ['terraform state rm aws_autoscaling_schedule.up'],
    });

    write('new/main.tf', first.files[0].text);
    expect(await handOver()).toMatchObject({
      files: [],
      words: [expect.stringMatching(/^Apply new,/), expect.stringContaining('In one change')],
    });

    writeState(cwd, 'new/terraform.tfstate', [UP.stored]);
    expect(await handOver()).toMatchObject({
      actions: [{ newOwner: { source: 'new/terraform.tfstate', applied: true } }],
      steps: [{ owner: 'old', code: { text: REMOVED } }],
    });

    write('old/main.tf', 'locals {}\n');
    expect((await handOver()).said).toContain('an apply would delete the action in AWS');
    write('old/main.tf', REMOVED);
    expect(await handOver()).toMatchObject({
      said: 'new/terraform.tfstate already holds 1 action of these, and so counts as the new owner.',
      words: [expect.stringContaining('It has the removed blocks')],
    });

    writeState(cwd, 'old/terraform.tfstate', []);
    expect(await run(['--from', 'old'])).toMatchObject({
      code: 0,
      stdout: '',
      stderr: expect.stringContaining('Nothing is left to hand over: old/terraform.tfstate holds no action.'),
    });
    expect(aws.writes()).toEqual([]);
  });

  test('a root that still declares what its state has dropped is not done', async () => {
    const { cwd, handOver } = await site([UP], { new: [UP] });
    writeState(cwd, 'old/terraform.tfstate', []);
    expect((await handOver()).words).toEqual([
      expect.stringMatching(/would create them.*\n {2}aws_autoscaling_schedule.up$/),
    ]);
  });

  test("--config-dir is the old state's alone", async () => {
    const { cwd, write, handOver } = await site([UP], { new: [UP] });
    writeState(cwd, 'pulled.tfstate', [UP.stored]);
    write('code/main.tf', REMOVED);
    const { words } = await handOver({ from: 'pulled.tfstate', configDir: 'code', targets: ['new'] });
    expect(words).toEqual([expect.stringContaining('It has the removed blocks')]);
  });

  test('a copy of the old state is no new owner, nor is the same name in another region', async () => {
    const { cwd, write, read, handOver } = await site([UP]);
    write('backup/terraform.tfstate', read('old/terraform.tfstate'));
    writeState(cwd, 'eu/terraform.tfstate', [groupSchedule('up', 'web', {}, { region: 'eu-west-1' })]);
    const { actions, files } = await handOver({ targets: ['backup', 'eu', './old/'] });
    expect([actions.map(({ newOwner }) => newOwner), files.length]).toEqual([[null], 1]);
  });

  test('an instance whose block stays is moved out of it, and its address survives a shell', async () => {
    const key = `a'b "$(exit 3)" \${x}`;
    const { handOver, read, write } = await site([repeated([key, 'stays'], ['goes', 'stays'])]);
    write('lone/state.tfstate', read('old/terraform.tfstate'));
    const options = { from: 'lone/state.tfstate', targets: ['lone'] };
    const { code, fallback } = (await handOver({ ...options, names: ['goes'] })).steps[1];
    const address = 'aws_autoscaling_schedule.this["a\'b \\"$(exit 3)\\" $${x}"]';
    expect(code.text).toContain(
      `moved {\n  from = ${address}\n  to   = aws_autoscaling_schedule.handed_over_goes\n}`,
    );
    expect(code.text.match(/removed \{\n.*/g)).toEqual([
      'removed {\n  from = aws_autoscaling_schedule.handed_over_goes',
    ]);
    expect(
      execFileSync('sh', ['-c', `terraform() { printf %s "$3"; }; ${fallback[0]}`], { encoding: 'utf8' }),
    ).toBe(address);
    expect((await handOver(options)).steps[1].code.text).toBe(REMOVED.replace('.up', '.this'));
  });

  test('the later instances of a count close the gaps, lowest first', async () => {
    const keys = Array.from({ length: 12 }, (_, index) => index);
    const { handOver } = await site([
      repeated(
        keys,
        keys.map((key) => `n${key}`),
      ),
    ]);
    const { steps } = await handOver({ names: ['n7', 'n9'] });
    expect(steps[1].code.text.replaceAll(/'?aws_autoscaling_schedule.this|'/g, '').split(' &&\n')).toEqual([
      'terraform state rm [7] [9]',
      'terraform state mv [8] [7]',
      'terraform state mv [10] [8]',
      'terraform state mv [11] [9]\n',
    ]);
    expect((await handOver({ names: ['n11'] })).steps[1].code.language).toBe('hcl');
  });

  test('Pulumi retains before it drops, for a new owner in either tool', async () => {
    const { write, handOver } = await site([UP]);
    const options = { from: 'a.json', targets: ['a.json'] };
    write('a.json', stack('a'));
    expect((await handOver(options)).steps.map(({ code }) => code?.language)).toEqual([
      'hcl',
      'typescript',
      undefined,
    ]);
    const { steps } = await handOver({ ...options, tool: 'pulumi' });
    expect(steps[0].code.text).toContain('}, { import: "web/up" });');
    expect(steps[1].code.text).toBe('retainOnDelete: true\n');

    write('a.json', stack('a', {}, { retainOnDelete: true }));
    write('b.json', stack('b'));
    expect((await handOver({ ...options, targets: ['b.json'] })).words).toEqual([
      expect.stringMatching(/^Delete these/),
    ]);
  });
});

describe('the code', () => {
  test("it has AWS's values, and says where those differ", async () => {
    const { aws, handOver } = await site([
      UP,
      action('open', 'cron(0 13 * * ? *)', 6, { written: { timezone: 'Asia/Tokyo' } }),
    ]);
    aws.groupSchedules.update('up', { minSize: 2 });
    const { files, said } = await handOver();
    expect(files[0].text).toMatch(/min_size += 2/);
    expect(said).toMatch(/up on web has AWS's values: its minimum.* is 2 in AWS, and 6 in the old state\./);
    expect(said).toContain('its time zone is "UTC" in AWS, and "Asia/Tokyo" in the old configuration');
  });

  test('a pause is kept, and so is ignore_changes', async () => {
    const extra = '  lifecycle {\n    ignore_changes = [start_time]\n  }\n';
    const { aws, handOver } = await site([UP, action('open', 'cron(0 13 * * ? *)', 6, { extra })]);
    aws.groupSchedules.update('up', { startTime: '2031-02-01T13:00:00Z' });
    aws.targetActions.update('open', { startTime: '2031-02-01T12:59:00Z' });
    const { files, said } = await handOver();
    expect(files[0].text.match(/start_time.*/g)).toEqual([
      expect.stringContaining('"2031-02-01T12:59:00Z"'),
      'start_time]',
    ]);
    expect(said.match(/stays paused until 2031-02-01T13:00:00Z/g)).toHaveLength(2);
    expect((await handOver({ tool: 'pulumi' })).files[0].text).toContain('{ ignoreChanges: ["startTime"] }');
  });

  test('a declared start that would go stale is left to the import', async () => {
    const { handOver } = await site([
      schedule('up', '0 13 * * *', 6, { start_time: '2031-03-01T13:00:00Z' }),
    ]);
    const { files, said } = await handOver();
    expect(files[0].text).not.toContain('start_time');
    expect(said).toContain('The import keeps the one in AWS');
  });

  test('what cannot be handed over stays with the old owner, each with its reason', async () => {
    const { aws, handOver, run } = await site([
      schedule('once', null, 1, { start_time: '2031-02-01T00:00:00Z' }),
      schedule('gone', '0 1 * * *', 1),
      schedule('slash', '0 2 * * *', 1, { group: 'a/b' }),
      action('soon', 'at(2031-02-01T00:00:00)', 1),
      action('past', 'at(2030-02-01T00:00:00)', 1),
      action('ended', 'cron(0 1 * * ? *)', 1, { end_time: '2030-01-01T00:00:00Z' }),
      action('tick', 'rate(2 hours)', 1),
      action('anchored', 'rate(2 hours)', 1, { start_time: '2030-01-01T00:00:00Z' }),
    ]);
    aws.groupSchedules.delete('gone');
    const { actions, files, steps } = await handOver();
    expect(Object.fromEntries(actions.map(({ name, skipped }) => [name, skipped]))).toEqual({
      once: null,
      soon: null,
      anchored: null,
      gone: expect.stringContaining('AWS does not have it'),
      slash: expect.stringContaining('slash'),
      past: expect.stringContaining('will not run again'),
      ended: expect.stringContaining('will not run again'),
      tick: expect.stringContaining('would move its runs'),
    });
    expect(files[0].text).toMatch(/start_time += "2031-02-01T00:00:00Z"/);
    expect(steps[1].code.text.match(/(?<=from = \w+\.)\w+/g).sort()).toEqual(['anchored', 'once', 'soon']);
    expect((await run(['--from', 'old', '--name', 'tick'])).stderr).toContain('Nothing can be handed over');
  });

  test('with no answer from AWS there is no step, and the command fails', async () => {
    const { aws, run } = await site([UP]);
    aws.inject('DescribeScheduledActions', 'deny');
    expect(await run(['--from', 'old'])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('not compared with AWS'),
    });
  });

  test('a Pulumi secret is never printed, and its action is released once it has a new owner', async () => {
    const { write, run } = await site([UP]);
    const secret = {
      '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
      plaintext: '"0 13 * * *"',
    };
    write('a.json', stack('a', { recurrence: secret }));
    const alone = await run(['a.json', '--from', 'a.json', '--format', 'json']);
    expect(alone.json).toMatchObject({
      actions: [{ skipped: expect.stringContaining('Pulumi secret') }],
      handover: { steps: [] },
    });
    const shared = await run(['old', '--from', 'a.json']);
    expect(shared.stdout).toContain('retainOnDelete');
    expect(alone.stdout + shared.stdout + shared.stderr).not.toContain('0 13');
  });

  test('a hostile name stays text', async () => {
    const name = 'x");\nprocess.exit(3);("\u2028\u001b[2J${y}';
    const { handOver, run } = await site([repeated([name])]);
    const made = [];
    const Schedule = function (_label, inputs, options) {
      made.push([inputs.scheduledActionName, options.import]);
    };
    const [{ text }] = (await handOver({ tool: 'pulumi' })).files;
    new Function('aws', text.replace(/^import .*/, ''))({ autoscaling: { Schedule } });
    expect(made).toEqual([[name, `web/${name}`]]);
    const { stdout, stderr } = await run(['--from', 'old']);
    expect(stdout + stderr).not.toMatch(/[^\n -~]|^process/m);
  });
});

describe('the command', () => {
  test('it warns of a group that stays behind, and of an action that has lost its owner', async () => {
    const { cwd, write, handOver } = await site([UP]);
    writeState(cwd, 'old/terraform.tfstate', [GROUP, UP.stored]);
    expect((await handOver()).said).toContain(
      'still holds aws_autoscaling_group.web. Destroying or replacing that deletes every action on web',
    );
    writeState(cwd, 'old/terraform.tfstate', [GROUP]);
    write('old/main.tf', REMOVED);
    expect((await handOver()).said).toContain('No scanned state manages 1 action on web: up.');
  });

  test("--output takes the new owner's code alone, and overwrites nothing", async () => {
    const { run, read, handOver } = await site([UP, OPEN]);
    const before = read('old/main.tf');
    expect(await run(['--from', 'old', '--output', 'old/main.tf'])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('old/main.tf already exists, so it was not overwritten.'),
    });
    expect(read('old/main.tf')).toBe(before);
    const { files } = await handOver();
    const { stdout } = await run(['--from', 'old', '--output', 'new.txt']);
    expect(read('new.txt')).toBe(files[0].text);
    expect(stdout).toContain(REMOVED);
    expect(stdout).not.toContain('resource "');
  });

  test('the old state may come on standard input, and the new folder may be empty', async () => {
    const { aws, cwd, write, read } = await site([UP]);
    write('new/README', '');
    const input = read('old/terraform.tfstate');
    expect(await cli(['adopt', '--from=-'], { cwd: `${cwd}/new`, env: aws.env(), input })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(REMOVED),
    });
  });

  test('--address narrows, and a --name that matches nothing is an error', async () => {
    const { cwd, write, handOver, run } = await site([UP, OPEN], { new: [UP] });
    expect((await handOver({ addresses: ['*.open'] })).actions).toMatchObject([{ name: 'open' }]);
    expect(await run(['--from', 'old', '--name', 'opn'])).toMatchObject({
      code: 1,
      stderr:
        'schedfix: No scanned action matches --name opn. Did you mean open? If its handover is over, name the new owner as a target.\n',
    });
    await expect(handOver({ names: ['up', 'opn'] })).rejects.toThrow('--name opn');
    expect((await run(['--from', 'old', '--address', '*.opn'])).stderr).not.toContain('Nothing is left');

    writeState(cwd, 'old/terraform.tfstate', [OPEN.stored]);
    write('old/main.tf', OPEN.block);
    expect(await run(['--from', 'old', '--name', 'up'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Nothing is left to hand over'),
    });
  });

  test.for([
    ['for_each = var.hours', 'each.key', ['a', 'b'], '{\n  a = 0\n  b = 1\n}', 'the key "b" of the map'],
    ['count = length(var.hours)', 'var.hours[count.index]', [0, 1], '["a", "b"]', 'item 2 of the list'],
  ])(
    'an instance of %s is taken out where its root lists it',
    async ([repeater, name, keys, value, entry]) => {
      const { write, handOver } = await site([repeated(keys, ['a', 'b'])]);
      write(
        'old/main.tf',
        `variable "hours" {}
resource "aws_autoscaling_schedule" "this" {
  ${repeater}
  scheduled_action_name  = ${name}
  autoscaling_group_name = "web"
}
`,
      );
      write('old/terraform.tfvars', `# Office hours\nhours = ${value}\n`);
      expect((await handOver({ names: ['b'] })).words[1]).toContain(`] (${entry} at old/terraform.tfvars:2)`);
    },
  );

  test("both steps for a Pulumi program have that program's comments", async () => {
    const { write, run } = await site([UP]);
    write('stack.json', stack('shop'));
    write('new/README', '');
    const { stdout } = await run(['new', '--from', 'stack.json']);
    expect(stdout.match(/^\S+ Step \d/gm)).toEqual(['# Step 1', '// Step 2', '// Step 3']);
  });

  test.each([
    ['--from old --all', 'Pass one of the two'],
    ['--from old --offline', 'takes its values from AWS'],
    ['--from old --shard 1/2', 'both owners'],
    ['--all --address x', 'Narrow it with --name'],
    ['--from old --tool cdk', 'pulumi'],
    ['--from .', '--from takes one state, and found 3'],
    ['--from absent', '--from absent:'],
    ['--from bare', 'No state was found there'],
  ])('%s is refused', async (flags, message) => {
    const { run, write } = await site([UP], { other: [OPEN] });
    write('bare/main.tf', UP.block);
    expect(await run(flags.split(' '))).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });

  test.each([{ from: ['old'] }, { from: '' }, { from: { tagret: 'old' } }, { tool: 'cdk' }])(
    'the library refuses %j',
    async (options) => {
      await expect(adopt(options)).rejects.toMatchObject({
        code: 'usage',
        message: expect.stringMatching(/^options\.(from|tool)/),
      });
    },
  );
});
