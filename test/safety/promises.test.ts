// The ten promises of docs/safety.md, through the built CLI against the fake AWS.
import { chmodSync, closeSync, openSync, readFileSync, statSync } from 'node:fs';
import locks from 'fs-native-extensions';
import { describe, expect, test } from 'vitest';
import { brokenSite, emptySite, STATE, statuses } from '../apply/support/site.js';
import {
  CONFIGURATION,
  CRON,
  daysOn,
  END,
  groupSchedule,
  NEXT_RUN,
  pulumiCheckpoint,
  repaired,
  SECRET,
  STALE,
  START,
  targetAction,
  terraformState,
  withSerial,
} from '../apply/support/states.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { startCli } from '../support/cli.js';

const JSON_OUT = ['--format', 'json'];
const REPAIR = ['repair', '--yes', ...JSON_OUT];
const ROLLBACK = ['rollback', '--yes', ...JSON_OUT];
const OTHER_ACCOUNT = '999999999999';

/** Whether Terraform could take its lock on the file now. */
function isFree(path) {
  const fd = openSync(path, 'r+');
  try {
    return locks.tryLock(fd);
  } finally {
    closeSync(fd);
  }
}

test('promise 1: scan and --dry-run only read', async () => {
  const site = await brokenSite();
  site.write('app/main.tf', CONFIGURATION);
  site.aws.s3.put('states', 'other.tfstate', terraformState([groupSchedule()], 'other'));
  site.aws.dynamodb.createTable('locks');
  const look = () => [site.files(), statSync(site.path(STATE)).mtimeMs];
  const [before, targets] = [look(), ['.', 's3://states/', '--lock-table', 'locks', ...JSON_OUT]];

  const scan = await site.cli(['scan', '--deep', ...targets]);
  const dryRun = await site.cli(['repair', '--dry-run', '--yes', '--write-config', ...targets]);
  expect([scan.code, dryRun.code, dryRun.json.plan.entries.length]).toEqual([2, 0, 3]);
  expect(site.aws.calls).not.toEqual([]);
  expect(site.aws.writes()).toEqual([]);
  expect(look()).toEqual(before);
});

test('promise 2: a patch changes the named values and the serial, and no other byte', async () => {
  const site = await emptySite();
  const spellings = {
    'plain.tfstate': (text) => Buffer.from(text),
    'windows.tfstate': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'one-line.tfstate': (text) => Buffer.from(text.replace(/\n */g, '')),
  };
  for (const [name, spell] of Object.entries(spellings)) site.write(name, spell(terraformState()));
  site.write('.pulumi/stacks/shop/dev.json', pulumiCheckpoint());
  chmodSync(site.path('plain.tfstate'), 0o640);
  const { ino, mode } = statSync(site.path('plain.tfstate'));

  expect((await site.cli([...REPAIR, '--offline'])).code).toBe(0);
  for (const [name, spell] of Object.entries(spellings))
    expect(readFileSync(site.path(name))).toEqual(spell(repaired(terraformState())));
  expect(site.read('.pulumi/stacks/shop/dev.json')).toBe(repaired(pulumiCheckpoint()));
  expect(statSync(site.path('plain.tfstate'))).toMatchObject({ ino, mode });
});

describe("promise 3: a write holds the owner's own lock, where there is one", () => {
  test('and releases it, also after an error', async () => {
    const site = await brokenSite();
    const seen = [];
    site.aws.before('PutScheduledAction', () => seen.push(isFree(site.path(STATE))));
    site.aws.inject('PutScheduledAction', 'deny');
    expect(statuses((await site.cli(REPAIR)).json)).toEqual(['refused: access-denied']);
    expect([seen, isFree(site.path(STATE))]).toEqual([[false], true]);
    expect(site.names().filter((name) => name.includes('lock'))).toEqual([]);
  });

  test("and reports someone else's, without forcing it", async () => {
    const { aws, cli, loseWindow } = await emptySite();
    aws.s3.put('states', STATE, terraformState());
    aws.seedState(JSON.parse(terraformState()));
    loseWindow();
    const lock = { LockID: `states/${STATE}`, Info: JSON.stringify({ ID: 'f00d', Who: 'ci@runner-7' }) };
    aws.dynamodb.put('locks', lock);

    const { code, json } = await cli([...REPAIR, 's3://states/', '--lock-table', 'locks']);
    expect([code, statuses(json)]).toEqual([1, ['refused: state-locked']]);
    expect(json.outcomes[0].error.message).toMatch(/ci@runner-7.*terraform force-unlock f00d/);
    expect([aws.dynamodb.all('locks'), aws.s3.keys('states')]).toEqual([[lock], [STATE]]);
    expect([aws.s3.text('states', STATE), aws.targetActions.get('promo').endTime]).toEqual([
      terraformState(),
      null,
    ]);
  });
});

test('promise 4: a private backup and a journal entry are on disk before each write', async () => {
  const site = await emptySite();
  site.aws.s3.put('states', STATE, terraformState());
  site.aws.seedState(JSON.parse(terraformState()));
  site.loseWindow();
  const kept = (suffix) => site.names().find((name) => name.endsWith(suffix));
  const lastRecord = () => JSON.parse(site.read(kept('.jsonl')).trim().split('\n').at(-1)).type;

  const { child, result } = startCli([...REPAIR, 's3://states/', '--no-lock-table'], site);
  const seen = [];
  const stateWrite = { operation: 'PutObject', nth: 2 };
  site.aws.before('PutScheduledAction', () => seen.push(lastRecord()));
  site.aws.before(stateWrite, () => {
    seen.push(lastRecord(), site.read(kept('.backup')), statSync(site.path(kept('.backup'))).mode & 0o777);
  });
  site.aws.after(stateWrite, () => child.kill('SIGKILL'));
  await result;
  expect(seen).toEqual(['aws-write', 'state-write', terraformState(), 0o600]);

  site.aws.heal();
  expect(statuses((await site.cli(ROLLBACK)).json)).toEqual(['rolled-back']);
  expect(site.aws.s3.text('states', STATE)).toBe(withSerial(terraformState(), 2));
  expect([site.aws.s3.keys('states'), site.aws.targetActions.get('promo').endTime]).toEqual([[STATE], null]);
});

describe.each([false, true])('where a Put keeps what it omits: %s', (putKeepsOmitted) => {
  /** `nightly` has lost its end, and its start is stuck. */
  async function stuckSite(behaviour = {}) {
    const site = await emptySite({ putKeepsOmitted, ...behaviour });
    site.deploy(terraformState([targetAction(), groupSchedule('nightly', { end_time: END })]));
    site.loseWindow();
    site.aws.groupSchedules.update('nightly', { endTime: null, stuck: true, startTime: STALE });
    return site;
  }
  const ALLOW = ['--allow', 'stale-start-time', '--allow', 'lost-end-time'];

  describe('promise 5: an AWS write is the live action plus the repair', () => {
    test('in one Put that has every field, and no invented start', async () => {
      const site = await stuckSite();
      site.aws.targetActions.update('promo', { maxSize: 40 });
      expect((await site.cli([...REPAIR, ...ALLOW])).code).toBe(0);
      expect(site.puts().map(({ input }) => input)).toEqual([
        {
          ServiceNamespace: 'ecs',
          ResourceId: 'service/shop/web',
          ScalableDimension: 'ecs:service:DesiredCount',
          ScheduledActionName: 'promo',
          Schedule: 'cron(45 07 * * ? *)',
          Timezone: 'Asia/Jakarta',
          StartTime: START,
          EndTime: END,
          ScalableTargetAction: { MinCapacity: 1, MaxCapacity: 40 },
        },
        {
          AutoScalingGroupName: 'web',
          ScheduledActionName: 'nightly',
          Recurrence: CRON,
          EndTime: END,
          MinSize: 1,
          MaxSize: 27,
          DesiredCapacity: 3,
        },
      ]);
      expect(site.aws.groupSchedules.get('nightly')).toMatchObject({ startTime: NEXT_RUN, endTime: END });
    });

    test('alone on its group, keeping a start that someone chose', async () => {
      const site = await emptySite({ putKeepsOmitted, putMillis: 100 });
      for (const day of [2, 3, 4]) {
        const schedule = groupSchedule(`day${day}`, { start_time: daysOn(day), end_time: END });
        site.deploy(terraformState([schedule], `day${day}`), `${day}.tfstate`);
        site.aws.groupSchedules.update(`day${day}`, { endTime: null });
      }
      expect((await site.cli([...REPAIR, ...ALLOW])).code).toBe(0);
      expect(site.puts().map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
      for (const day of [2, 3, 4])
        expect(site.aws.groupSchedules.get(`day${day}`)).toMatchObject({
          startTime: daysOn(day),
          endTime: END,
        });
    });

    test('and fails if it reads back as something else', async () => {
      const site = await brokenSite({ putKeepsOmitted });
      site.aws.after('PutScheduledAction', () => site.aws.targetActions.update('promo', { timeZone: null }));
      const { code, json } = await site.cli(REPAIR);
      expect([code, statuses(json), site.read()]).toEqual([
        1,
        ['failed: verification-failed'],
        terraformState(),
      ]);
    });

    test('and never creates an action that has gone since the plan', async () => {
      const site = await brokenSite({ putKeepsOmitted });
      await site.plan();
      site.aws.targetActions.delete('promo');
      const { json } = await site.cli(['apply', 'plan.json', '--yes', ...JSON_OUT]);
      expect([statuses(json), site.puts()]).toEqual([['refused: live-changed'], []]);
    });

    test.each([false, true])('whether or not computed starts collide: %s', async (computedStartsCollide) => {
      const site = await stuckSite({ computedStartsCollide });
      site.aws.groupSchedules.put({ group: 'web', name: 'sibling', schedule: CRON, minSize: 1 });
      const { json } = await site.cli([...REPAIR, ...ALLOW, '--address', '*.nightly']);
      expect(statuses(json)).toEqual([computedStartsCollide ? 'refused: aws-refused' : 'applied']);
      expect(site.puts().map(({ input }) => input.StartTime)).toEqual([undefined]);
      expect(site.aws.groupSchedules.get('nightly').startTime).toBe(computedStartsCollide ? STALE : NEXT_RUN);
      expect(site.read().includes(STALE)).toBe(computedStartsCollide);
    });
  });

  test('promise 6: a resource is compared with, and written to, its own account alone', async () => {
    const site = await brokenSite({ putKeepsOmitted });
    site.aws.seedState(JSON.parse(terraformState()), { account: OTHER_ACCOUNT });
    site.aws.at({ account: OTHER_ACCOUNT }).targetActions.update('promo', { startTime: null, endTime: null });
    await site.plan();
    const env = site.aws.env(OTHER_ACCOUNT);
    const scan = await site.cli(['scan', ...JSON_OUT], { env });
    expect([scan.code, scan.json.states[0].problems[0].code]).toEqual([1, 'account-mismatch']);
    expect(scan.json.findings.map(({ rule }) => rule)).toEqual(['stale-start-time']);
    const applied = await site.cli(['apply', 'plan.json', '--yes', ...JSON_OUT], { env });
    expect(statuses(applied.json)).toEqual(['refused: account-mismatch']);

    site.write(STATE, terraformState([targetAction('promo', { arn: null })]));
    const assumed = await site.cli([...REPAIR, STATE]);
    expect(new Set(assumed.json.plan.heldBack.map(({ flag }) => flag))).toEqual(
      new Set(['--account 123456789012']),
    );
    expect(site.puts()).toEqual([]);
    await site.cli([...REPAIR, STATE, '--account', '123456789012']);
    expect(site.puts()).toMatchObject([{ account: '123456789012' }]);
  });

  describe('promise 7: rollback restores the repaired fields', () => {
    test('in state and in AWS, keeping other changes and a start that has advanced', async () => {
      const site = await emptySite({ putKeepsOmitted });
      const zoned = groupSchedule('nightly', { time_zone: 'Etc/GMT-1' });
      site.deploy(terraformState([targetAction(), zoned]));
      site.loseWindow();
      site.aws.groupSchedules.update('nightly', { timeZone: null, startTime: NEXT_RUN });
      const original = site.read();
      expect((await site.cli([...REPAIR, '--allow', 'lost-timezone'])).code).toBe(0);
      expect(site.aws.groupSchedules.get('nightly').timeZone).toBe('Etc/GMT-1');

      const refreshed = site.aws.groupSchedules.get('nightly').startTime;
      site.write(
        STATE,
        site
          .read()
          .replace('untouched', 'edited')
          .replace('"start_time": null', `"start_time": "${refreshed}"`),
      );
      expect(statuses((await site.cli(ROLLBACK)).json)).toEqual(['rolled-back']);
      // The old start has passed, and would fail the next update.
      expect(site.read()).toBe(
        withSerial(original, 1)
          .replace('untouched', 'edited')
          .replace(/(?<="nightly",\s+"start_time": ")[^"]+/, refreshed),
      );
      expect(site.aws.targetActions.get('promo')).toMatchObject({
        startTime: null,
        endTime: null,
        maxSize: 9,
      });
      expect(site.aws.groupSchedules.get('nightly')).toMatchObject({
        timeZone: 'Etc/UTC',
        startTime: NEXT_RUN,
      });
    });

    test('but for what the plan marks as beyond undoing', async () => {
      const site = await stuckSite();
      const { json } = await site.cli([...REPAIR, ...ALLOW, '--address', '*.nightly']);
      expect(json.plan.entries[0].steps[0].irreversible).toMatch(/no start in the past.*may keep an end/);
      const undone = (await site.cli(ROLLBACK)).json;
      expect(statuses(undone)).toEqual([putKeepsOmitted ? 'failed: verification-failed' : 'rolled-back']);
      expect(undone.outcomes[0].notes.join()).toContain('keeps its new start');
      expect(site.aws.groupSchedules.get('nightly')).toMatchObject({
        startTime: NEXT_RUN,
        endTime: putKeepsOmitted ? END : null,
      });
    });
  });

  test('promise 8: a second repair plans nothing', async () => {
    const site = await stuckSite();
    // The fixed value is in the inputs alone, so the repair must fill in the stored one.
    const stack = JSON.parse(pulumiCheckpoint().replaceAll('promo', 'sale'));
    const [sale] = stack.checkpoint.latest.resources.splice(0, 2);
    delete sale.outputs.endTime;
    stack.checkpoint.latest.resources.push(sale);
    site.write('.pulumi/stacks/shop/dev.json', JSON.stringify(stack));
    site.aws.targetActions.put({ ...site.aws.targetActions.get('promo'), name: 'sale', arn: undefined });

    expect(statuses((await site.cli([...REPAIR, ...ALLOW])).json)).toEqual(['applied', 'applied']);
    const [files, puts] = [site.files(), site.puts()];
    const second = await site.cli([...REPAIR, ...ALLOW, '--detailed-exitcode']);
    const repairs = second.json.findings.flatMap((finding) => finding.repairs);
    expect([second.code, second.json.plan.entries, repairs]).toEqual([0, [], []]);
    expect([site.files(), site.puts()]).toEqual([files, puts]);
  });
});

describe("promise 9: no other resource's values are shown", () => {
  test('in a report, a plan, a journal or an error', async () => {
    const site = await brokenSite();
    const text = terraformState().replace(/\n */g, '');
    site.write(STATE, text);
    site.write('cut.tfstate', text.slice(0, text.indexOf(SECRET) + SECRET.length));
    site.write('corrupt.tfstate', text.replace(`"${SECRET}"`, SECRET));
    let shown = '';
    for (const args of [
      ['scan', '--debug'],
      ['repair', '--dry-run', '--format', 'html'],
      ['repair', '--save-plan', 'plan.json'],
      ['apply', 'corrupt.tfstate', '--debug'],
      ['apply', 'plan.json', '--dry-run', '--format', 'markdown'],
      ['apply', 'plan.json', '--yes', ...JSON_OUT],
      ['rollback', '--yes'],
    ]) {
      const { stdout, stderr } = await site.cli(args);
      expect(stdout + stderr).toMatch(/\.tfstate/);
      shown += stdout + stderr;
    }
    expect(shown).not.toContain('hunter2');
    const holders = site.names().filter((name) => site.read(name).includes('hunter2'));
    expect(holders.filter((name) => !/\.(tfstate|backup)$/.test(name))).toEqual([]);
    expect(site.read()).toBe(withSerial(text, 2));
  });

  test('and a Pulumi secret in a judged field is unknown, not unset', async () => {
    const site = await brokenSite();
    const secret =
      '{"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "ciphertext": "v1:c2VhbGVk"}';
    site.write('stack.json', pulumiCheckpoint().replaceAll(`"${END}"`, secret));
    const { code, json, stdout } = await site.cli([...REPAIR, 'stack.json']);
    expect(code).toBe(0);
    expect(json.coverage.unknown).toMatchObject([{ field: 'endTime' }]);
    expect(stdout).not.toContain('c2VhbGVk');
    expect([site.puts(), site.read('stack.json').split(secret).length]).toEqual([[], 3]);
  });
});

describe('promise 10: state is untrusted input', () => {
  test('whose text stays text', async () => {
    const site = await emptySite();
    const schedule = groupSchedule();
    schedule.instances[0].index_key = '\u001b[2J<img src=x>\u202e';
    site.deploy(terraformState([schedule]), '$(odd) name.tfstate');
    const outputs = [];
    for (const format of ['text', 'html', 'markdown', 'junit'])
      outputs.push((await site.cli(['scan', '--offline', '--format', format])).stdout);
    outputs.push((await site.cli(['repair', '--offline', '--yes'])).stdout);
    outputs.push((await site.cli(['rollback', '--dry-run'])).stdout);

    const [text, html, markdown, junit] = outputs;
    for (const output of outputs) {
      expect(output).toContain('img src');
      expect([output.includes('\u001b'), output.includes('\u202e')]).toEqual([false, false]);
    }
    expect(text).toContain("'$(odd) name.tfstate'");
    expect(html + junit + markdown.replace(/(`+)[^]*?\1/g, '')).not.toMatch(/(?<!\\)<img/);
  });

  test('whose region is checked, and whose endpoint, profile and role are not used', async () => {
    const [site, decoy] = [await brokenSite(), await fakeAws()];
    const stack = JSON.parse(pulumiCheckpoint());
    const { resources } = stack.checkpoint.latest;
    const urn = 'urn:pulumi:dev::shop::pulumi:providers:aws::main';
    const inputs = {
      region: 'us-east-1',
      profile: 'absent',
      endpoints: JSON.stringify([{ autoscaling: decoy.url, appautoscaling: decoy.url, sts: decoy.url }]),
      assumeRole: JSON.stringify({ roleArn: 'arn:aws:iam::123456789012:role/admin' }),
    };
    for (const resource of resources) resource.provider = `${urn}::1`;
    resources.unshift({ urn, custom: true, id: '1', type: 'pulumi:providers:aws', inputs, outputs: inputs });
    site.write('stack.json', JSON.stringify(stack));
    site.write(STATE, terraformState([groupSchedule('odd', { region: 'localhost/' })]));

    const { json } = await site.cli(['scan', 'stack.json', STATE, ...JSON_OUT]);
    expect(json.states).toMatchObject([{ status: 'ok' }, { problems: [{ code: 'invalid-region' }] }]);
    expect(decoy.calls).toEqual([]);
    expect(
      site.aws.calls.filter(({ operation, region }) => operation === 'AssumeRole' || region !== 'us-east-1'),
    ).toEqual([]);
  });
});
