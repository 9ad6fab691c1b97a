// A Pulumi program's input stays out of all but a run's backups too.
import { describe, expect, test, vi } from 'vitest';
import { rollback } from '../../src/index.js';
import { runTool } from '../../src/stores/run-tool.js';
import { estate } from '../migrate/estate.js';
import { ARN, arnOf, CRON, INPUT, leaks, MARKER, on, REMOVE, ROLE, SHIFT } from './marker.js';

vi.mock('../../src/stores/run-tool.js', async (original) => ({ ...(await original()), runTool: vi.fn() }));

const SCRIPT = `import * as aws from '@pulumi/aws';

new aws.scheduler.Schedule('job', {
  name: 'job',
  scheduleExpression: '${CRON}',
  flexibleTimeWindow: { mode: 'OFF' },
  target: { arn: '${ARN}', roleArn: '${ROLE}', input: JSON.stringify({ password: '${MARKER}' }) },
});
`;
const YAML = `name: shop
runtime: yaml
resources:
  job:
    type: aws:scheduler:Schedule
    properties:
      name: job
      scheduleExpression: ${CRON}
      flexibleTimeWindow: { mode: 'OFF' }
      target: { arn: '${ARN}', roleArn: '${ROLE}', input: '${INPUT}' }
`;

const ROOT = { urn: 'urn:pulumi:dev::shop::pulumi:pulumi:Stack::shop-dev', type: 'pulumi:pulumi:Stack' };

/** A stack behind a fake Pulumi CLI, whose previews read the program's text. */
async function stackOf(file, program) {
  const inputs = {
    name: 'job',
    scheduleExpression: CRON,
    flexibleTimeWindow: { mode: 'OFF' },
    target: { arn: ARN, roleArn: ROLE, input: INPUT },
  };
  const type = 'aws:scheduler/schedule:Schedule';
  const urn = `urn:pulumi:dev::shop::${type}::job`;
  const outputs = {
    ...inputs,
    arn: arnOf('job'),
    groupName: 'default',
    scheduleExpressionTimezone: 'UTC',
    state: 'ENABLED',
  };
  const position = file === 'index.ts' && { sourcePosition: 'project:///index.ts#3,1' };
  const resources = [ROOT, { urn, type, custom: true, id: 'default/job', inputs, outputs, ...position }];
  const stack = { version: 3, deployment: { manifest: {}, resources } };
  const files = {
    'Pulumi.yaml': 'name: shop\nruntime: nodejs\n',
    [file]: program,
    remote: JSON.stringify(stack, null, 4),
  };
  const site = await estate({}, files);
  site.aws.seedState(stack);
  function preview() {
    const stored = JSON.parse(site.read('remote')).deployment.resources.find((one) => one.urn === urn);
    const [scheduleExpression] = /cron\(.*\)/.exec(site.read(file)) ?? [];
    const metadata = {
      urn,
      op: !scheduleExpression
        ? 'delete'
        : !stored
          ? 'create'
          : scheduleExpression === stored.inputs.scheduleExpression
            ? 'same'
            : 'update',
      old: stored,
      new: scheduleExpression && { custom: true, inputs: { ...inputs, scheduleExpression } },
    };
    const events = stored || scheduleExpression ? [{ resourcePreEvent: { metadata } }] : [];
    return [...events, { summaryEvent: {} }].map((event) => JSON.stringify(event)).join('\n');
  }
  vi.mocked(runTool).mockImplementation(async (_, args, { input }) => {
    const command = args[0] === 'stack' ? args[1] : args[0];
    if (command === 'import') site.write('remote', input);
    const answers = {
      version: 'v3.125.0\n',
      whoami: '{"url": "file://."}',
      ls: '[{ "name": "dev" }]',
      export: site.read('remote'),
      preview: preview(),
    };
    return { ok: true, stdout: Buffer.from(answers[command] ?? ''), stderr: '' };
  });
  return site;
}

describe.each([
  ['index.ts', SCRIPT],
  ['Pulumi.yaml', YAML],
])('under Pulumi, in %s', (file, program) => {
  test.each([REMOVE, SHIFT])('%j shows and stores no input, and rolls back', async (operation) => {
    const site = await stackOf(file, program);
    const done = await site.run([on(operation)], { targets: ['pulumi:.#dev'], record: 'm.lock.json' });
    expect(done, JSON.stringify(done.outcomes)).toMatchObject({ ok: true, plan: { heldBack: [] } });
    expect(
      [site.read(file), JSON.stringify(site.aws.schedules.all()), site.read('remote')].join(),
    ).not.toContain(CRON);
    const undone = await rollback({ cwd: site.cwd });
    expect(undone, JSON.stringify(undone.outcomes)).toMatchObject({ ok: true });
    expect(site.read(file)).toBe(program);
    expect(site.aws.schedules.get('job')).toMatchObject({ schedule: CRON, target: { Input: INPUT } });
    expect(JSON.stringify([done, undone])).not.toContain(MARKER);
    expect(leaks(site, [file, 'remote'])).toEqual([]);
  });
});
