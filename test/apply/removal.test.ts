// Deleting an action from AWS and its state, and the rollback that brings both back.
import { rmSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { migrate, previewRollback, scan } from '../../src/index.js';
import { renderPlanMarkdown } from '../../src/report/markdown/plan.js';
import { planRemoval } from './support/removal.js';
import { DATA_DIR } from './support/runners.js';
import { emptySite, STATE, statuses } from './support/site.js';
import {
  CRON,
  daysOn,
  END,
  groupSchedule,
  NEXT_RUN,
  pulumiCheckpoint,
  SECRET,
  STALE,
  targetAction,
  terraformState,
  withSerial,
} from './support/states.js';

const BOTH = /promo|nightly/;
const anyArn = (text) => text.replace(/"arn:.*"/g, 'ARN');
const errorOf = ({ outcomes }) => outcomes.find(({ error }) => error)?.error.message;
const operations = (site) => site.puts().map(({ iamAction }) => iamAction);
const live = ({ aws }) =>
  [...aws.targetActions.all(), ...aws.groupSchedules.all()].map((action) => ({
    ...action,
    arn: '',
    createdAt: '',
  }));

async function deployed(
  resources = [targetAction(), groupSchedule('nightly', { start_time: NEXT_RUN })],
  dataDir = undefined,
) {
  const site = await emptySite(undefined, dataDir);
  const original = terraformState(resources);
  site.deploy(original);
  site.aws.groups.put({ name: 'web', desiredCapacity: 3 });
  return { ...site, original };
}

function travelTo(time) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(time) });
  onTestFinished(() => void vi.useRealTimers());
}

test('both kinds leave AWS and the state, and come back with their values and new ARNs', async () => {
  const site = await deployed();
  const before = live(site);
  const { effects } = await planRemoval(site, BOTH);
  expect(effects.find(({ address }) => /nightly/.test(address)).removed.length).toBeGreaterThan(0);

  expect((await site.cli(['apply', 'plan.json', '--yes'])).stdout).toContain(
    '2 actions removed in AWS, 2 actions removed in state',
  );
  expect([live(site), site.read()]).toEqual([[], withSerial(terraformState([]), 1)]);
  expect(statuses(await site.apply())).toEqual(['already-applied']);
  expect(await scan({ cwd: site.cwd })).toMatchObject({ findings: [], states: [{ status: 'ok' }] });

  const { stdout } = await site.cli(['rollback', '--dry-run']);
  expect(stdout).toMatch(
    /Create action in AWS: nightly on web[^]*\+ Recurrence[^]*Restore to state[^]*2 actions to restore/,
  );
  const { changes } = await site.rollback();
  expect(changes).toContainEqual({
    source: STATE,
    address: 'aws_autoscaling_schedule.nightly',
    target: 'aws',
    field: 'schedule',
    from: null,
    to: CRON,
    action: 'restored',
  });
  expect(live(site)).toEqual(before);
  expect(anyArn(site.read())).toBe(anyArn(withSerial(site.original, 2)));
  expect(site.read()).toContain(site.aws.targetActions.get('promo').arn);
  expect(site.read()).toContain(site.aws.groupSchedules.get('nightly').arn);
  expect(statuses(await site.rollback())).toEqual(['already-rolled-back']);
});

test('the review shows every value that goes, and until when it can come back', async () => {
  const site = await deployed([groupSchedule('nightly', { start_time: NEXT_RUN, end_time: END })]);
  const markdown = renderPlanMarkdown(await planRemoval(site, BOTH));
  const { stdout } = await site.cli(['apply', 'plan.json', '--dry-run']);
  for (const text of [markdown, stdout.replace(/\s+/g, ' ')])
    for (const part of [
      'Delete action in AWS',
      '- MaxSize = 27',
      'Remove from state',
      '- max_size = 27',
      'only while it has a run left',
    ])
      expect(text).toContain(part);
  expect(stdout).toContain('1 AWS deletion, 1 state removal');
});

test('a Pulumi checkpoint loses the action, and gets it back', async () => {
  const site = await deployed();
  const [stack, original] = ['.pulumi/stacks/shop/dev.json', pulumiCheckpoint()];
  site.write(stack, original);
  await planRemoval(site, /promo/, { targets: [stack] });
  expect(statuses(await site.apply())).toEqual(['applied']);
  expect(site.read(stack)).not.toContain('promo');
  expect(site.aws.targetActions.all()).toEqual([]);
  expect(statuses(await site.rollback())).toEqual(['rolled-back']);
  expect(anyArn(site.read(stack))).toBe(anyArn(original));
});

test.each([undefined, DATA_DIR])(
  "a state under a KMS key rolls back with the data folder %s, which gets no other resource's text",
  async (dataDir) => {
    const site = await deployed(undefined, dataDir);
    const kms = { encryption: 'aws:kms', kmsKeyId: 'arn:aws:kms:us-east-1:123456789012:key/k' };
    rmSync(site.path(STATE));
    site.aws.s3.createBucket('journals');
    site.aws.s3.put('states', STATE, site.original, kms);
    await planRemoval(site, /promo/, { targets: [`s3://states/${STATE}`], lockTable: false });
    expect(statuses(await site.apply())).toEqual(['applied']);
    expect(statuses(await site.rollback())).toEqual(['rolled-back']);
    expect(anyArn(site.aws.s3.text('states', STATE))).toBe(anyArn(withSerial(site.original, 2)));
    expect(JSON.stringify(site.files())).not.toContain(SECRET);
    const backups = site.aws.s3.versions('journals').filter(({ key }) => key.endsWith('.backup'));
    expect(backups).toMatchObject(dataDir ? [kms, kms, kms, kms] : []);
  },
);

test('--output gets the smaller state, and its rollback the whole one', async () => {
  const site = await deployed();
  await planRemoval(site, BOTH, { output: 'out.json', via: 'aws' });
  await site.apply();
  expect([site.read(), site.read('out.json')]).toEqual([site.original, withSerial(terraformState([]), 1)]);
  expect(statuses(await site.rollback())).toEqual(['rolled-back']);
  expect(anyArn(site.read('out.json'))).toBe(anyArn(withSerial(site.original, 2)));
});

describe('an action that AWS no longer has', () => {
  async function ended() {
    const site = await deployed([groupSchedule('nightly', { end_time: STALE })]);
    site.aws.groupSchedules.delete('nightly');
    expect((await planRemoval(site, BOTH)).steps).toMatchObject([{ type: 'remove-resource' }]);
    return site;
  }

  test('leaves the state alone, and its rollback creates nothing', async () => {
    const site = await ended();
    await site.apply();
    expect(statuses(await site.rollback())).toEqual(['rolled-back']);
    expect([site.puts(), site.read()]).toEqual([[], withSerial(site.original, 2)]);
  });

  test.each(['apply', 'rollback'])('refuses the %s once its name is in use again', async (command) => {
    const site = await ended();
    if (command === 'rollback') await site.apply();
    const state = site.read();
    site.aws.groupSchedules.put({ group: 'web', name: 'nightly', schedule: CRON, minSize: 1 });
    expect(errorOf(await site[command]())).toContain('has an action with the name');
    expect([site.puts(), site.read()]).toEqual([[], state]);
  });

  test('is not created by the rollback if someone else deleted it after the plan', async () => {
    const site = await deployed();
    await planRemoval(site, /promo/);
    site.aws.targetActions.delete('promo');
    expect(statuses(await site.apply())).toEqual(['applied']);
    expect((await site.rollback()).outcomes[0].notes.join()).toContain('gone from AWS already');
    expect([site.puts(), site.read()]).toEqual([[], withSerial(site.original, 2)]);
  });
});

describe('the deletion', () => {
  test('is refused if the action has changed since the plan', async () => {
    const site = await deployed();
    await planRemoval(site, BOTH);
    site.aws.groupSchedules.update('nightly', { maxSize: 30 });
    expect(errorOf(await site.apply())).toContain('its maxSize is 30, not 27');
    expect([site.puts(), site.read()]).toEqual([[], site.original]);
  });

  test('goes ahead where only the start has moved on', async () => {
    const site = await deployed();
    await planRemoval(site, /nightly/);
    travelTo(daysOn(1.5));
    site.aws.groupSchedules.update('nightly', { startTime: daysOn(2) });
    expect(statuses(await site.apply())).toEqual(['applied']);
  });

  test('names a missing permission, loses nothing, and works once that is granted', async () => {
    const site = await deployed();
    await planRemoval(site, /promo/);
    const grant = site.aws.inject('DeleteScheduledAction', 'deny');
    const denied = await site.apply();
    expect([statuses(denied), site.read()]).toEqual([['refused: access-denied'], site.original]);
    expect(errorOf(denied)).toContain('application-autoscaling:DeleteScheduledAction. Grant it');
    expect(await site.runs()).toMatchObject([{ status: 'nothing-written' }]);
    grant();
    expect(statuses(await site.apply())).toEqual(['applied']);
  });

  test('counts as made when its answer is lost', async () => {
    const site = await deployed();
    await planRemoval(site, /promo/);
    site.aws.inject({ operation: 'DeleteScheduledAction', nth: 1 }, 'drop-after');
    expect(statuses(await site.apply())).toEqual(['applied']);
  });

  test('that stops halfway is reported by a scan, and can be finished', async () => {
    const site = await deployed();
    await planRemoval(site, BOTH);
    const grant = site.aws.inject('autoscaling:DeleteScheduledAction', 'deny');
    expect(statuses(await site.apply())).toEqual(['failed: access-denied']);
    expect((await scan({ cwd: site.cwd })).states[0].problems[0].message).toMatch(
      /half done: its change is in \S+promo in AWS/,
    );
    grant();
    expect(statuses(await site.apply())).toEqual(['applied']);
    expect(live(site)).toEqual([]);
  });
});

describe('the rollback', () => {
  async function removed(resources = undefined, addresses = /promo/) {
    const site = await deployed(resources);
    const { targetActions } = site.aws;
    const [record] = targetActions.all();
    await planRemoval(site, addresses);
    const { run } = await site.apply();
    site.aws.calls.length = 0;
    return { ...site, record, run };
  }

  test("keeps what someone's later apply did to the state", async () => {
    const site = await removed();
    site.write(STATE, withSerial(terraformState([groupSchedule('other')]), 5));
    expect(statuses(await site.rollback())).toEqual(['rolled-back']);
    expect(anyArn(site.read())).toBe(
      anyArn(withSerial(terraformState([targetAction(), groupSchedule('other')]), 6)),
    );
  });

  test.each([{}, { maxSize: 3 }])(
    'refuses to take over a new action of that name, with %j',
    async (values) => {
      const site = await removed();
      site.aws.targetActions.put({ ...site.record, ...values });
      const state = site.read();
      expect((await previewRollback({ cwd: site.cwd })).refusals).toHaveLength(1);
      expect(errorOf(await site.rollback())).toContain('Delete or rename that action first');
      expect([site.puts(), site.read()]).toEqual([[], state]);
    },
  );

  test('has nothing to write once an apply of the old source has brought the action back', async () => {
    const site = await removed();
    site.deploy(withSerial(site.original, 4));
    expect(statuses(await site.rollback())).toEqual(['rolled-back']);
    expect([site.puts(), site.read()]).toEqual([[], withSerial(site.original, 4)]);
  });

  test('leaves a start that has passed to AWS', async () => {
    const site = await removed(undefined, /nightly/);
    travelTo(daysOn(2.5));
    expect(statuses(await site.rollback())).toEqual(['rolled-back']);
    expect(site.aws.groupSchedules.get('nightly').startTime).toBe(daysOn(3));
  });

  test('restores only the state of a schedule that has ended since, and says so', async () => {
    const site = await removed(
      [groupSchedule('nightly', { start_time: NEXT_RUN, end_time: END })],
      /nightly/,
    );
    travelTo(daysOn(61));
    const { outcomes } = await site.rollback();
    expect(outcomes).toMatchObject([
      { status: 'rolled-back', notes: [expect.stringContaining('no run left')] },
    ]);
    expect([site.puts(), site.read()]).toEqual([[], withSerial(site.original, 2)]);
  });

  test('writes nothing if the kept record is damaged', async () => {
    const site = await removed();
    site.write(
      site.names().find((name) => name.includes('.removed.')),
      '[]',
    );
    expect(statuses(await site.rollback())).toEqual(['refused: invalid-journal']);
    expect(site.puts()).toEqual([]);
  });

  test('of an earlier run waits for that of the removal', async () => {
    const site = await deployed();
    const steps = [{ select: { name: 'promo' }, set: { maxSize: 12 } }];
    const { plan } = await migrate({ cwd: site.cwd, steps, allow: ['unedited-source'] });
    site.write('plan.json', JSON.stringify(plan));
    const first = await site.apply();
    await planRemoval(site, /promo/);
    const second = await site.apply();
    expect(errorOf(await site.rollback({ run: first.run }))).toContain(`The later run ${second.run} removed`);
    for (const { run } of [second, first]) expect((await site.rollback({ run })).ok).toBe(true);
    expect(site.aws.targetActions.get('promo').maxSize).toBe(9);
  });
});

describe('the judge', () => {
  const sized = (name, recurrence, size) =>
    groupSchedule(name, {
      recurrence,
      start_time: null,
      min_size: size,
      max_size: size,
      desired_capacity: size,
    });
  const [up, down, spare] = [
    sized('up', '7 6 * * *', 4),
    sized('down', '7 20 * * *', 0),
    sized('spare', '7 9 * * *', 4),
  ];

  test('holds back the removal of the only rise', async () => {
    const site = await deployed([up, down]);
    expect((await planRemoval(site, /up$/)).held).toEqual([
      expect.stringMatching(/zero for good.*\[--allow zero-capacity\]/),
    ]);
  });

  test('refuses it if the other rise has gone since the plan, unless that is allowed', async () => {
    const site = await deployed([up, down, spare]);
    expect((await planRemoval(site, /up$/)).held).toEqual([]);
    site.aws.groupSchedules.delete('spare');
    expect(errorOf(await site.apply())).toContain('zero for good');
    expect(site.puts()).toEqual([]);
    expect(statuses(await site.apply({ allow: ['zero-capacity'] }))).toEqual(['applied']);
  });

  test('holds back a removal that breaks an expectation which selects that action', async () => {
    const site = await deployed([up, sized('down', '7 20 * * *', 1)]);
    site.write(
      'schedfix.yaml',
      'expect:\n  - { select: { name: up }, minAtLeast: 4, during: "Mon-Fri 09:00-17:00" }\n',
    );
    expect((await planRemoval(site, /up$/)).held).toEqual([expect.stringContaining('unmet-expectation')]);
  });

  test('refuses to bring back a fall whose rise has gone since', async () => {
    const site = await deployed([up, down]);
    site.aws.groups.update('web', { minSize: 4, maxSize: 4, desiredCapacity: 4 });
    await planRemoval(site, /down$/);
    await site.apply();
    site.aws.groupSchedules.update('up', { endTime: daysOn(3) });
    expect(errorOf(await site.rollback())).toContain('zero for good');
    expect(site.aws.groupSchedules.find('down')).toBeUndefined();
  });

  test('takes two resources that manage one action together, with one deletion', async () => {
    const site = await deployed([targetAction(), { ...targetAction(), name: 'twin' }]);
    expect((await planRemoval(site, /promo/)).held).toEqual([
      expect.stringMatching(/also managed by \S+twin/),
    ]);
    await planRemoval(site, /promo|twin/);
    await site.apply();
    expect(site.read()).toBe(withSerial(terraformState([]), 1));
    await site.rollback();
    expect(operations(site)).toEqual([
      'application-autoscaling:DeleteScheduledAction',
      'application-autoscaling:PutScheduledAction',
    ]);
    expect(anyArn(site.read())).toBe(anyArn(withSerial(site.original, 2)));
  });
});

describe('a removal is held back', () => {
  test('under --via state', async () => {
    expect((await planRemoval(await deployed(), /promo/, { via: 'state' })).held).toEqual([
      expect.stringMatching(/removes no action.*\[--via aws\]/),
    ]);
  });

  test.each([
    [
      'another resource depends on it',
      ([promo, , db]) => (db.dependencies = [promo.urn]),
      'The stack refers to it',
    ],
    [
      'a value is secret',
      ([{ outputs }]) =>
        (outputs.scalableTargetAction.minCapacity = {
          '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
          ciphertext: 'x',
        }),
      'Pulumi secret',
    ],
  ])('in a stack where %s', async (_, alter, reason) => {
    const [site, stack] = [await deployed(), JSON.parse(pulumiCheckpoint())];
    alter(stack.checkpoint.latest.resources);
    site.write('dev.json', JSON.stringify(stack));
    expect((await planRemoval(site, /promo/, { targets: ['dev.json'] })).held).toEqual([
      expect.stringContaining(reason),
    ]);
  });
});
