import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planRemoval } from '../apply/support/removal.js';
import { emptySite } from '../apply/support/site.js';
import { terraformState } from '../apply/support/states.js';
import { DATABASE, rule } from '../eventbridge/resources.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { estate } from '../migrate/estate.js';
import { cli } from '../support/cli.js';
import { fixture, ROOT, scratch } from '../support/files.js';
import { FAR_END, groupSchedule, targetAction, writeState } from '../support/states.js';

async function policy(purpose, isWanted = ({ Sid }) => !Sid.includes('EventBridge')) {
  const { json } = await cli(['explain', 'iam', purpose], { cwd: ROOT });
  return [...new Set(json.Statement.filter(isWanted).flatMap(({ Action }) => Action))].sort();
}

/** S3 asks for these when a put carries tags or an ACL. */
function impliedBy({ operation, input }) {
  if (operation !== 'PutObject') return [];
  const sent = JSON.stringify(input);
  return [
    ...(/tagging/i.test(sent) ? ['s3:PutObjectTagging'] : []),
    ...(/acl|grant/i.test(sent) ? ['s3:PutObjectAcl'] : []),
  ];
}

test('each policy holds exactly the calls that the code makes', async () => {
  const aws = await fakeAws();
  const cwd = scratch();
  const { resources } = JSON.parse(
    readFileSync(fixture('terraform/sizes-tf1.15.5-aws6.46.0/terraform.tfstate'), 'utf8'),
  );
  const service = resources.find(({ name }) => name === 'zero');
  const path = writeState(cwd, 'a.tfstate', [
    groupSchedule('g', 'g', { end_time: FAR_END, start_time: '2020-07-01T01:00:00Z' }),
    targetAction('t', 'service/c/s'),
    service,
  ]);
  aws.seedState(path);
  aws.groupSchedules.update('g', { endTime: null });
  aws.targetActions.update('t', { endTime: null });
  aws.at({ region: 'us-west-2' }).services.update('zero', {
    deploymentConfiguration: { minimumHealthyPercent: 100, maximumPercent: 200 },
  });
  aws.s3.createBucket('states', { versioned: true });
  aws.s3.put('states', 'a.tfstate', '{}');
  aws.s3.put('states', 'a.tfstate', readFileSync(path), {
    tags: { team: 'shop' },
    acl: 'authenticated-read',
  });
  aws.dynamodb.createTable('locks');

  const callsOf = async (...args) => {
    aws.calls.length = 0;
    const { stdout } = await cli([...args, 's3://states/', '--deep', '--role-name', 'schedfix'], {
      cwd,
      env: aws.env(),
    });
    expect(stdout).not.toMatch(/incomplete|refused|failed/);
    const actions = new Set(aws.calls.flatMap((call) => [call.iamAction, ...impliedBy(call)]));
    return [...actions].filter((action) => action !== 'sts:GetCallerIdentity').sort();
  };
  expect(await callsOf('scan')).toEqual(await policy('scan'));
  expect(
    await callsOf(
      'repair',
      '--yes',
      '--lock-table',
      'locks',
      '--allow',
      'lost-end-time',
      '--allow',
      'ecs-lost-zero-percent',
    ),
  ).toEqual(await policy('repair', ({ Sid }) => !/DeleteSchedules|EventBridge/.test(Sid)));
});

test('DeleteSchedules holds exactly the writes of a removal', async () => {
  const site = await emptySite();
  site.deploy(terraformState());
  site.aws.groups.update('web', { desiredCapacity: 3 });
  await planRemoval(site, /promo|nightly/);
  await site.apply();
  expect(
    site
      .puts()
      .map(({ iamAction }) => iamAction)
      .sort(),
  ).toEqual(await policy('repair', ({ Sid }) => Sid === 'DeleteSchedules'));
});

test("EventBridge's statements hold exactly the calls that the code makes", async () => {
  const { aws, cwd, saved } = await estate([...DATABASE, rule('report', 'rate(1 day)')]);
  const needsOf = async (...commands) => {
    aws.calls.length = 0;
    for (const args of commands) {
      const { code, stdout, stderr } = await cli(args, { cwd, env: aws.env() });
      expect(code, stdout + stderr).toBe(0);
    }
    return aws
      .permissions()
      .filter((action) => /^(scheduler|events|iam|kms):/.test(action))
      .sort();
  };
  const there = (step) => [
    'migrate',
    saved([step]),
    '--kind',
    'scheduler-schedule',
    '--write-config',
    '--yes',
  ];
  const back = ['rollback', '--yes'];
  const allBut = (pattern) =>
    policy('repair', ({ Sid }) => Sid.includes('EventBridge') && !pattern.test(Sid));
  const all = ['list', '--all'];

  expect(await needsOf(all)).toEqual(await policy('scan', ({ Sid }) => Sid.includes('EventBridge')));
  expect(await needsOf(['scan'])).toEqual(['events:ListRules', 'scheduler:GetSchedule']);
  expect(await needsOf(all, there({ zone: { to: 'Asia/Tokyo', keep: 'instants' } }), back)).toEqual(
    await allBut(/^Delete/),
  );
  expect(await needsOf(all, there({ remove: true }), back)).toEqual(await allBut(/^Write/));
});

test('iam:PassRole is only for Scheduler, and the command says what it grants', async () => {
  const { json } = await cli(['explain', 'iam', 'repair'], { cwd: ROOT });
  expect(json.Statement.filter(({ Action }) => Action.includes('iam:PassRole'))).toMatchObject([
    { Condition: { StringEquals: { 'iam:PassedToService': 'scheduler.amazonaws.com' } } },
  ]);
  expect((await cli(['explain', 'iam'], { cwd: ROOT })).stdout).toContain('can run whatever that role can');
});

test('the docs and the command say which statements take no narrower Resource', async () => {
  const { stdout } = await cli(['explain', 'iam'], { cwd: ROOT });
  for (const text of [stdout, readFileSync(join(ROOT, 'docs/iam.md'), 'utf8')]) {
    expect(text).toMatch(/ReadSchedules`? and `?ReadScalingHistory`? must keep `?"Resource": "\*"/);
    expect(text).not.toMatch(/narrow each/);
  }
});

test('the docs name every action', async () => {
  const page = readFileSync(join(ROOT, 'docs/iam.md'), 'utf8');
  expect((await policy('repair', () => true)).filter((action) => !page.includes(`\`${action}\``))).toEqual(
    [],
  );
});
