// A target's input may be secret, so nothing but a run's backups may hold it.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apply, previewRollback, rollback } from '../../src/index.js';
import { estate } from '../migrate/estate.js';
import { cli } from '../support/cli.js';
import { ARN, arnOf, CRON, INPUT, leaks, MARKER, on, PAUSE, REMOVE, ROLE, SHIFT, ZONE } from './marker.js';

function resource(block, keys?: string[]) {
  const instances = (keys ?? ['job']).map((name) => ({
    ...(keys && { index_key: name }),
    schema_version: 0,
    attributes: {
      arn: arnOf(name),
      id: `default/${name}`,
      name,
      group_name: 'default',
      schedule_expression: CRON,
      schedule_expression_timezone: 'UTC',
      start_date: '',
      end_date: '',
      state: 'ENABLED',
      flexible_time_window: [{ mode: 'OFF' }],
      target: [{ arn: ARN, role_arn: ROLE, input: INPUT }],
    },
  }));
  const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
  return {
    block,
    stored: { mode: 'managed', type: 'aws_scheduler_schedule', name: 'job', provider, instances },
  };
}

const blockWith = (head, input, tail = '') => `resource "aws_scheduler_schedule" "job" {
${head}

  flexible_time_window {
    mode = "OFF"
  }

  target {
    arn      = "${ARN}"
    role_arn = "${ROLE}"
    input    = ${input}
  }
${tail}}
`;
const HEAD = `  name                = "job"\n  schedule_expression = "${CRON}"`;
const LITERAL = `jsonencode({ password = "${MARKER}" }) # was ${MARKER}`;
const PLAIN = resource(blockWith(HEAD, LITERAL));
const IGNORING = resource(
  blockWith(HEAD, LITERAL, '\n  lifecycle {\n    ignore_changes = [description]\n  }\n'),
);

const looped = (jobs, each) =>
  resource(
    `locals {\n  jobs = ${jobs}\n}\n\n${blockWith(
      `  for_each            = ${each}\n  name                = each.key\n  schedule_expression = each.value.cron`,
      'jsonencode({ password = each.value.password })',
    )}`,
    ['job', 'other'],
  );
const FIELDS = `cron = "${CRON}", password = "${MARKER}"`;
const MAP = looped(`{\n    job   = { ${FIELDS} }\n    other = { ${FIELDS} }\n  }`, 'local.jobs');
const LIST = looped(
  `[\n    { name = "job", ${FIELDS} },\n    { name = "other", ${FIELDS} },\n  ]`,
  '{ for job in local.jobs : job.name => job }',
);

function commandsIn({ cwd, aws }) {
  return async (...args) => {
    const result = await cli(args, { cwd, env: aws.env() });
    expect(result.stdout + result.stderr, args.join(' ')).not.toContain(MARKER);
    return result;
  };
}

describe.each(['text', 'json'])('with --format %s', (format) => {
  test.each([
    [
      'zone',
      PLAIN,
      [on(ZONE)],
      `  name                         = "job"\n  schedule_expression          = "${CRON}"\n  schedule_expression_timezone = "Asia/Tokyo"\n`,
    ],
    [
      'set',
      PLAIN,
      [on({ set: { endTime: '2035-01-01T00:00:00Z' } })],
      '  end_date            = "2035-01-01T00:00:00Z"\n',
    ],
    ['shift', PLAIN, [on(SHIFT)], '  schedule_expression = "cron(30 1 * * ? *)"\n'],
    ['pause', PLAIN, [on(PAUSE)], '  }\n\n  lifecycle {\n    ignore_changes = [start_date]\n  }\n}\n'],
    ['a pause that extends a list', IGNORING, [on(PAUSE)], 'ignore_changes = [description, start_date]\n'],
    ['remove', PLAIN, [on(REMOVE)], /^$/],
    ["the removal of a map's entry", MAP, [on(REMOVE)], /jobs = \{\n {4}other = .*\n {2}\}/],
    [
      'a removal from a map beside a shift',
      MAP,
      [on(REMOVE), on(SHIFT, 'other')],
      /\{\n {4}other = .*30 1.*\n {2}\}/,
    ],
    [
      'a removal from a list beside a shift',
      LIST,
      [on(REMOVE), on(SHIFT, 'other')],
      /\[\n.*"other".*30 1.*\n {2}\]/,
    ],
  ])('%s shows and stores no input, and rolls back', async (_, one, steps, edited) => {
    const site = await estate([one]);
    const [run, file] = [commandsIn(site), site.saved(steps)];
    const succeeds = async (...args) => {
      const { code, stdout, stderr } = await run(...args, '--format', format);
      expect(code, stdout + stderr).toBe(0);
    };
    await run('migrate', file, '--dry-run', '--format', format);
    const review = await run(
      'migrate',
      file,
      '--write-config',
      '--dry-run',
      '--format',
      format === 'text' ? 'markdown' : 'html',
    );
    expect(review.stdout).toContain('main.tf');
    await succeeds('migrate', file, '--write-config', '--save-plan', 'plan.json');
    await succeeds('apply', 'plan.json', '--yes');
    const after = site.read('main.tf');
    expect(after).toMatch(edited);
    await succeeds('apply', 'plan.json', '--yes');
    expect(site.read('main.tf')).toBe(after);
    await run('status', file, '--format', format);
    await run('scan', '--format', format === 'text' ? 'sarif' : format);

    await succeeds('rollback', '--dry-run');
    expect(JSON.stringify(await previewRollback({ cwd: site.cwd }))).not.toContain(MARKER);
    await succeeds('rollback', '--yes');
    expect(site.read('main.tf')).toBe(one.block);
    expect(site.aws.schedules.get('job')).toMatchObject({ schedule: CRON, target: { Input: INPUT } });
    expect(leaks(site)).toEqual([]);
  });
});

test.each([PLAIN, MAP, LIST])(
  'a removal is rolled back in a file that has changed since (%#)',
  async (one) => {
    const site = await estate([one]);
    const events = [];
    const options = { cwd: site.cwd, onEvent: (event) => events.push(event) };
    await apply((await site.planFor([on(REMOVE)], options)).plan, options);
    const added = 'variable "new" {}\n';
    site.write('main.tf', site.read('main.tf') + added);
    expect(await rollback(options)).toMatchObject({ ok: true });
    expect(site.read('main.tf').replace(added, '').trim()).toBe(one.block.trim());
    expect([leaks(site), JSON.stringify(events).includes(MARKER)]).toEqual([[], false]);
  },
);

test('a block that has changed since the plan is not removed', async () => {
  const site = await estate([PLAIN]);
  const { plan } = await site.planFor([on(REMOVE)]);
  const changed = PLAIN.block.replace('password', 'pin');
  site.write('main.tf', changed);
  expect(await apply(plan, { cwd: site.cwd })).toMatchObject({ ok: false });
  expect([site.read('main.tf'), site.aws.schedules.all().length]).toEqual([changed, 1]);
});

test('a rollback without the backup of the cut text writes nothing', async () => {
  const site = await estate([PLAIN]);
  await site.run([on(REMOVE)]);
  const names = readdirSync(site.cwd, { recursive: true, encoding: 'utf8' });
  rmSync(
    join(
      site.cwd,
      names.find((name) => name.includes('main.tf.cut')),
    ),
  );
  const { stdout, stderr } = await commandsIn(site)('rollback', '--yes');
  expect(stdout + stderr).toMatch(/is\s+missing/);
  expect([site.read('main.tf'), site.aws.schedules.all()]).toEqual(['', []]);
});

test('the edits that are left to a person hold no input', async () => {
  const site = await estate([PLAIN]);
  const run = commandsIn(site);
  await run('migrate', site.saved([on(REMOVE)]), '--allow', 'unedited-source', '--yes', '--format', 'json');
  await run('scan', '--format', 'sarif');
  expect(leaks(site)).toEqual([]);
});

test.each([`Value '${INPUT}' at 'target.input' is wrong`, `Token ${MARKER} is wrong`])(
  "AWS's refusal is told without the input: %s",
  async (message) => {
    const site = await estate([PLAIN]);
    const run = commandsIn(site);
    for (const operation of ['UpdateSchedule', 'CreateSchedule'])
      site.aws.inject(operation, { code: 'ValidationException', message });
    const update = await run(
      'migrate',
      site.saved([on(ZONE)]),
      '--write-config',
      '--yes',
      '--debug',
      '--format',
      'json',
    );
    await site.run([on(REMOVE)]);
    const creation = await run('rollback', '--yes', '--debug', '--format', 'json');
    for (const { stdout } of [update, creation]) expect(stdout).toMatch(/\[input\].* is wrong/);
    expect(leaks(site)).toEqual([]);
  },
);
