// Migrations that edit a Pulumi project, with the real Pulumi CLI and SDKs over the stand-ins.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { succeeds } from './support/process.js';
import { pulumiProject } from './support/pulumi/project.js';
import { filesUnder, SECRET } from './support/pulumi/shop.js';
import { TOOLS } from './support/tools.js';

/** Bogota is five hours behind UTC all year, so the run at 01:00 moves to the day before. */
const ZONE = 'America/Bogota';
const MIGRATE = ['migrate', 'zone.yaml', 'pulumi:.', '--all-stacks', '--write-config'];
const [BEFORE, AFTER] = [
  ['0 1 * * TUE-SAT UTC', '0 13 * * MON-FRI UTC'],
  [`0 20 * * MON-FRI ${ZONE}`, `0 8 * * MON-FRI ${ZONE}`],
];
const migrated = (text: string): string =>
  text
    .replaceAll('0 13 * * MON-FRI', '0 8 * * MON-FRI')
    .replaceAll('0 1 * * TUE-SAT', '0 20 * * MON-FRI')
    .replaceAll('UTC', ZONE);

const CONFIG = `  # The shop's hours
  shop:zone: UTC
  shop:hours:
    open: "0 13 * * MON-FRI" # a busy day
    close: 0 1 * * TUE-SAT
`;

const readingConfig = (more: string): string => `const pulumi = require('@pulumi/pulumi');
const aws = require('@pulumi/aws');
const config = new pulumi.Config();
const hours = config.requireObject('hours');
const schedules = [];
for (const [name, size] of [['open', 4], ['close', 1]]) {
  const schedule = new aws.autoscaling.Schedule(name, {
    autoscalingGroupName: pulumi.getStack(),
    scheduledActionName: name,
    recurrence: hours[name],
    timeZone: config.require('zone'),
    minSize: size,
    maxSize: 4,
    desiredCapacity: size,
  });
  schedules.push(schedule);
}
${more}
`;

const TYPESCRIPT = `import * as pulumi from "@pulumi/pulumi";
import * as aws from "@pulumi/aws";

const timeZone: string = 'UTC';
const group = { autoscalingGroupName: "dev", maxSize: 4 };

class Closing extends pulumi.ComponentResource {
  constructor(name: string, args: { recurrence: string; timeZone: string }) {
    super("shop:index:Closing", name, args);
    new aws.autoscaling.Schedule("close", {
      ...group,
      scheduledActionName: "close",
      recurrence: args.recurrence,
      timeZone: args.timeZone,
      minSize: 1,
      desiredCapacity: 1,
    }, { parent: this });
    this.registerOutputs({ timeZone: args.timeZone });
  }
}

const open = new aws.autoscaling.Schedule("open", {
  ...group,
  scheduledActionName: "open",
  recurrence: "0 13 * * MON-FRI",
  timeZone,
  minSize: 4,
  desiredCapacity: 4,
});
new Closing("evening", { recurrence: "0 1 * * TUE-SAT", timeZone });
export const arn = open.arn;
`;

const yamlSchedule = (name: string, recurrence: string, size: number): string => `  ${name}:
    type: aws:autoscaling:Schedule
    properties:
      autoscalingGroupName: dev
      scheduledActionName: ${name}
      recurrence: ${recurrence}
      timeZone: \${zone}
      minSize: ${size}
      maxSize: 4
      desiredCapacity: ${size}
`;
const YAML = `name: shop
runtime: yaml
variables:
  zone: UTC # for both
resources:
${yamlSchedule('open', '0 13 * * MON-FRI', 4)}${yamlSchedule('close', "'0 1 * * TUE-SAT'", 1)}`;

/** A project of `files`, with each stack deployed on a group of its own name. */
async function deployed(files: Record<string, string>, { stacks = ['dev'], config = '' } = {}) {
  const aws = await fakeAws();
  const shop = await pulumiProject(aws, {});
  const path = (name: string): string => join(shop.dir, name);
  for (const name of ['index.js', 'program.json']) rmSync(path(name));
  shop.write('zone.yaml', `version: 1\nsteps:\n  - zone: { to: ${ZONE}, keep: instants }\n`);
  for (const [name, text] of Object.entries(files)) shop.write(name, text);
  for (const stack of stacks) {
    aws.groups.put({ name: stack, minSize: 1, maxSize: 4, desiredCapacity: 4 });
    await succeeds(shop.pulumi('stack', 'init', stack));
    if (config) appendFileSync(path(`Pulumi.${stack}.yaml`), `config:\n${config}`);
    await succeeds(shop.up('--parallel', '1'));
  }
  aws.calls.length = 0;

  const names = [...Object.keys(files), ...stacks.map((stack) => `Pulumi.${stack}.yaml`)];
  const view = () => ({
    files: names.map((name) => readFileSync(path(name), 'utf8')),
    live: aws.groupSchedules
      .all()
      .map(({ schedule, timeZone }) => `${schedule} ${timeZone}`)
      .sort(),
  });
  const inEachStack = (lines: string[]): string[] => stacks.flatMap(() => lines).sort();
  const { files: original } = view();
  const before = { files: original, live: inEachStack(BEFORE) };
  // A salt is random text, which may hold "UTC".
  const edited = original.map((text) => text.replace(/^(?!encryptionsalt).*$/gm, migrated));
  const after = { files: edited, live: inEachStack(AFTER) };

  async function expectNoChanges() {
    await succeeds(shop.pulumi('preview', '--expect-no-changes', '--stack', 'dev'));
  }
  /** Migrates, and rolls back. `between` runs while the migration stands. */
  async function expectRoundTrip(flags: string[], between: () => Promise<void>) {
    const inputs = stacks.map((stack) => shop.stored('close', stack).inputs);
    const { stdout, stderr } = await succeeds(shop.schedfix([...MIGRATE, '--yes', ...flags]));
    expect(view()).toEqual(after);
    await between();
    await succeeds(shop.schedfix(['rollback', '--yes']));
    expect(view()).toEqual(before);
    expect(stacks.map((stack) => shop.stored('close', stack).inputs)).toEqual(inputs);
    return stdout + stderr;
  }
  return { ...shop, aws, path, view, before, after, expectNoChanges, expectRoundTrip };
}

test("a zone migration edits two stacks' configuration, and leaves nothing owed", async () => {
  const token = `new aws.ssm.Parameter('token', { name: 'token', type: 'String', value: config.requireSecret('token') });`;
  const shop = await deployed(
    { 'index.js': readingConfig(token) },
    { stacks: ['dev', 'prod'], config: `${CONFIG}  shop:token: ${SECRET}\n` },
  );
  const output = await shop.expectRoundTrip(['--verify'], async () => {
    const again = await succeeds(shop.schedfix([...MIGRATE, '--dry-run', '--format', 'json']));
    expect(again.json).toMatchObject({ plan: { entries: [], heldBack: [] }, findings: [] });
  });
  expect(output).toContain('Verified');
  expect(output + Object.values(filesUnder(shop.path('.schedfix'))).join()).not.toContain(SECRET);
});

test('a zone migration edits the literals of a TypeScript program with a component, which Pulumi then deploys', async () => {
  const shop = await deployed({ 'index.ts': TYPESCRIPT });
  const output = await shop.expectRoundTrip(['--via', 'pulumi'], async () => {
    // The next update only records the component's new arguments.
    const { steps } = JSON.parse((await succeeds(shop.pulumi('preview', '--json'))).stdout);
    expect(steps.filter(({ op }) => op !== 'same')).toMatchObject([
      { op: 'update', urn: 'urn:pulumi:dev::shop::shop:index:Closing::evening' },
    ]);
  });
  expect(output).toContain('Pulumi will deploy');
  await shop.expectNoChanges();
});

test('an edit that would change a second resource or an output is taken back, and AWS is not written to', async () => {
  // A preview shows the same "[secret]" with the edit as without it.
  const reader = `new aws.ssm.Parameter('zone', { name: 'zone', type: 'String', value: pulumi.secret(config.require('zone')) });`;
  const shop = await deployed({ 'index.js': readingConfig(reader) }, { config: CONFIG });
  const stack = readFileSync(shop.checkpointPath(), 'utf8');
  const refusal = async () => {
    const { code, json } = await shop.schedfix([...MIGRATE, '--yes', '--format', 'json']);
    expect([code, ...json.outcomes.map(({ status }) => status)]).toEqual([1, 'refused', 'refused']);
    return json.outcomes[1].error.message;
  };
  expect(await refusal()).toMatch(
    /Pulumi\.dev\.yaml:4.* would also change the value of urn:\S+Parameter::zone\./,
  );
  expect(shop.view()).toEqual(shop.before);

  shop.write(
    'index.js',
    readingConfig(`exports.hours = { arn: schedules[0].arn, zone: config.require('zone') };`),
  );
  expect(await refusal()).toContain("would also change the stack's output hours.");
  expect([shop.aws.writes(), readFileSync(shop.checkpointPath(), 'utf8')]).toEqual([[], stack]);
});

test('a saved edit of a YAML program waits for a new stack, and is finished after a kill before its preview', async () => {
  const shop = await deployed({ 'Pulumi.yaml': YAML });
  const script = `#!/bin/sh
[ "$1" = preview ] && [ -n "$KILL" ] && grep -q ${ZONE} Pulumi.yaml && kill -KILL $PPID && exit 1
exec '${TOOLS}/main/bin/pulumi' "$@"
`;
  writeFileSync(join(shop.bin, 'pulumi'), script, { mode: 0o755 });
  await shop.schedfix([...MIGRATE, '--save-plan', 'plan.json']);
  const apply = ['apply', 'plan.json', '--yes'];

  await succeeds(shop.pulumi('stack', 'init', 'late', '--no-select'));
  expect((await shop.schedfix(apply)).stdout).toContain('Pulumi.yaml is also read by the stack late');
  await succeeds(shop.pulumi('stack', 'rm', 'late', '--yes'));

  expect(await shop.schedfix(apply, { KILL: 'yes' })).toMatchObject({ code: null });
  expect(shop.view()).toEqual({ files: shop.after.files, live: BEFORE });
  expect((await succeeds(shop.schedfix(apply))).stderr).toMatch(/without the edit[^]*with the edit/);
  expect(shop.view()).toEqual(shop.after);
  await shop.expectNoChanges();
});
