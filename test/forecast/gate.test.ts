// The rules that rest on the forecast, from files to exit codes. Their edge cases are in test/rules.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { plan, scan } from '../../src/index.js';
import { estate, schedule } from '../migrate/estate.js';
import { cli } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { targetAction, writeState } from '../support/states.js';
import { writeTerraformPlan } from './plans.js';
import { group, NEW_YORK, OFFICE_HOURS, setsMinimum, site } from './site.js';

const [morning, , , night] = OFFICE_HOURS;
const NOW = '2027-02-24T10:00:00Z';
const OFFICE = { during: 'Mon-Fri 08:00-18:00', zone: NEW_YORK, minAtLeast: 6 };
const ALONE = ['no-op'];

const spell = ({ findings }) =>
  findings.map(({ rule, severity, address }) => `${rule} ${severity} ${address}`);
const said = ({ notices }) => notices.map(({ message }) => message);

function scanPlan(changes, { providerVersion, cwd = scratch(), ...options } = {}) {
  writeTerraformPlan(cwd, changes, providerVersion);
  return scan({ cwd, targets: ['tfplan.json'], offline: true, now: NOW, ...options });
}

describe('a Terraform plan', () => {
  it('is stopped where an old provider would erase an end', async () => {
    const bigger = { scalable_target_action: [{ min_capacity: '25', max_capacity: '50' }] };
    const changes = [[targetAction('sale', 'service/shop/web'), ['update'], bigger]];
    expect(spell(await scanPlan(changes, { providerVersion: '5.38.0' }))).toEqual([
      'update-erases-window error aws_appautoscaling_scheduled_action.sale',
    ]);
    expect(spell(await scanPlan(changes, { providerVersion: '5.42.0' }))).toEqual([]);
  });

  it('answers for the actions that it leaves alone on a replaced group', async () => {
    const result = await scanPlan([
      [group('web'), ['delete', 'create']],
      [morning, ALONE],
      [night, ['delete', 'create']],
    ]);
    expect(spell(result)).toEqual(['replacement-drops-schedules warning aws_autoscaling_schedule.morning']);
  });

  it('is warned of a reset, also when it is scanned beside its state', async () => {
    const cwd = scratch();
    writeState(cwd, 'terraform.tfstate', [group('web'), morning, night]);
    const changes = [
      [group('web'), ['update'], { min_size: 1 }],
      [morning, ALONE],
      [night, ALONE],
    ];
    for (const targets of [['tfplan.json'], ['terraform.tfstate', 'tfplan.json']])
      expect(spell(await scanPlan(changes, { cwd, targets }))).toEqual([
        'apply-resets-capacity warning aws_autoscaling_group.web',
      ]);
  });

  it.for([
    ['moves', [morning, ['update'], { recurrence: '0 9 * * *' }]],
    ['deletes', [morning, ['delete']]],
  ])('is stopped where it %s the run that an expectation needs', async ([, change]) => {
    const { findings } = await scanPlan([change, [night, ALONE]], { settings: { expect: [OFFICE] } });
    expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([
      {
        address: 'aws_autoscaling_schedule.night',
        message: expect.stringContaining('is 2 at 2027-02-24T13:00:00Z'),
      },
    ]);
  });

  it('that changes nothing has no findings, whatever was wrong before', async () => {
    const shutdown = setsMinimum('shutdown', '0 21 * * *', 0, { max_size: 0, time_zone: null });
    const changes = [group('web'), shutdown, night].map((resource) => [resource, ALONE]);
    expect(spell(await scanPlan(changes, { settings: { expect: [OFFICE] } }))).toEqual([]);
  });
});

describe('expect', () => {
  const NINE_TO_FIVE = [schedule('up', '0 7 * * *', 6), schedule('down', '0 19 * * *', 1)];
  const SETTINGS =
    'expect:\n  - select: { target: web }\n    during: Mon-Fri 08:00-18:00\n    minAtLeast: 6\n';
  const step = (operation) => [{ select: { name: 'up' }, ...operation }];

  it('holds back a migration that would newly break it, whatever --rule says', async () => {
    const { planFor } = await estate(NINE_TO_FIVE, { 'schedfix.yaml': SETTINGS });
    for (const operation of [{ set: { minSize: 5 } }, { pause: { until: '2031-01-20T00:00:00Z' } }]) {
      const { puts, held } = await planFor(step(operation), { rules: ['lost-end-time'] });
      expect(puts).toEqual([]);
      expect(held.up).toContain('unmet-expectation would then report an error');
    }
    expect((await planFor(step({ set: { schedule: '0 8 * * *' } }))).held).toEqual({});
  });

  it('lets a migration through that leaves a breach to another action, but not one that adds a second', async () => {
    const settings = `${SETTINGS.replace('08:00', '06:00')}    maxAtMost: 12\n`;
    const { planFor } = await estate([...NINE_TO_FIVE, schedule('lunch', '0 13 * * *', 3)], {
      'schedfix.yaml': settings,
    });
    expect(
      (await planFor([{ select: { name: 'lunch' }, set: { minSize: 6, desiredCapacity: 6 } }])).held,
    ).toEqual({});
    expect((await planFor(step({ set: { maxSize: 20 } }))).held.up).toContain(
      'maximum of the group "web" is 20',
    );
  });

  it('holds back a repair that would newly break it, until that repair is allowed', async () => {
    const { aws, options } = await site([group('web'), morning, night]);
    aws.groupSchedules.update('morning', { timeZone: null, startTime: '2027-02-25T07:00:00Z' });
    const early = { ...OFFICE, during: 'Thu 04:00-18:00' };
    const asked = {
      ...options,
      now: '2027-02-24T13:00:00Z',
      rules: ['lost-timezone'],
      settings: { expect: [early] },
    };
    const broken = expect.stringMatching(/^unmet-expectation .* is 2 at 2027-02-25T09:00:00Z/);
    expect((await plan(asked)).plan).toMatchObject({
      entries: [],
      heldBack: [{ reason: broken, flag: '--allow lost-timezone' }],
    });
    const { entries } = (await plan({ ...asked, allow: ['lost-timezone'] })).plan;
    expect(entries[0].steps[0].notes).toContainEqual(broken);
  });

  it('says when it selects nothing, or cannot be decided', async () => {
    const cwd = scratch();
    writeState(cwd, 'terraform.tfstate', [morning, night]);
    const settings = {
      expect: [
        { select: { target: 'wbe' }, minAtLeast: 1 },
        { minAtLeast: 2, maxAtMost: 9 },
      ],
    };
    const result = await scan({ cwd, settings, offline: true, now: NOW });
    expect(spell(result)).toEqual([]);
    expect(said(result)).toEqual([
      'expect[0] was not checked: it selects no scheduled action.',
      expect.stringMatching(
        /^expect\[1\] was not fully checked: at times, the maximum of the group "web" is unknown/,
      ),
    ]);
  });

  it.for([
    ['{ during: Mon-Fri 8-18, minAtLeast: 1 }', 'expect[0].during must be days, hours or both'],
    ['{ zone: America/New_Yrok, minAtLeast: 1 }', 'Did you mean America/New_York?'],
    ['{ minAtleast: 1 }', 'Did you mean minAtLeast?'],
    ['{ during: Mon }', 'must have minAtLeast, maxAtMost or both'],
    ['{ minAtLeast: 5, maxAtMost: 4 }', 'can never hold together'],
    ['{ minAtLeast: -1 }', 'a whole number from 0 up'],
  ])('refuses %s', async ([entry, words]) => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'schedfix.yaml'), `expect:\n  - ${entry}\n`);
    await expect(scan({ cwd, offline: true })).rejects.toMatchObject({
      code: 'invalid-settings',
      message: expect.stringContaining(words),
    });
  });
});

describe('actions that only AWS has', () => {
  const shutdown = (name, hour) => ({ group: 'web', name, schedule: `0 ${hour} * * *`, minSize: 0 });

  it('are found on a group with no managed action, each with its own fingerprint, and count for expect', async () => {
    const { aws, options } = await site([group('web')]);
    for (const action of [shutdown('a', 20), shutdown('b', 22)]) aws.groupSchedules.put(action);
    const result = await scan({ ...options, settings: { expect: [{ minAtLeast: 2 }] } });
    expect(spell(result)).toEqual(
      ['unmet-expectation error', 'unmanaged-action info', 'unmanaged-action info'].map(
        (finding) => `${finding} aws_autoscaling_group.web`,
      ),
    );
    expect(new Set(result.findings.map(({ fingerprint }) => fingerprint)).size).toBe(3);
  });

  it.for([{ rules: ['lost-end-time'] }, { skipRules: ['unmanaged-action', 'unmet-expectation'] }])(
    'count for the findings that %j hides, as in a full scan',
    async (choice) => {
      const { aws, options } = await site([group('web')]);
      aws.groupSchedules.put(shutdown('a', 20));
      const { hidden } = await scan({ ...options, ...choice, settings: { expect: [{ minAtLeast: 2 }] } });
      expect(hidden.findings.map(({ rule }) => rule)).toEqual(['unmet-expectation', 'unmanaged-action']);
    },
  );

  it('cost a state with only a group a notice, and not its status, where AWS refuses', async () => {
    const { aws, options } = await site([group('web')]);
    aws.inject({ operation: 'DescribeScheduledActions' }, 'deny');
    const result = await scan(options);
    expect(result.states).toMatchObject([{ status: 'ok' }]);
    expect(said(result)).toEqual([expect.stringContaining('on 1 group or target were not looked for')]);

    aws.calls.length = 0;
    await scan({ ...options, skipRules: ['unmanaged-action'] });
    expect(aws.calls).toEqual([]);
  });
});

describe('the repair on request of apply-resets-capacity', () => {
  const GROUP =
    'variable "name" {}\n\nresource "aws_autoscaling_group" "web" {\n  name     = var.name\n  min_size = var.min\n  max_size = 50\n}\n';
  const REPAIR = ['repair', '--offline', '--dry-run', '--detailed-exitcode'];

  function root(variables) {
    const cwd = scratch();
    writeState(cwd, 'terraform.tfstate', [group('web'), morning, night]);
    const blocks = [schedule('morning', '0 7 * * *', 6), schedule('night', '0 21 * * *', 2)].map(
      ({ block }) => block,
    );
    writeFileSync(join(cwd, 'main.tf'), `variable "min" {}\n${GROUP}`);
    writeFileSync(
      join(cwd, 'schedules.tf'),
      blocks.join('').replaceAll(/(max_size|desired_capacity) = \d+/g, '$1 = -1'),
    );
    writeFileSync(join(cwd, variables), 'name = "web"\nmin = 2\n');
    return cwd;
  }

  it.for(['terraform.tfvars', 'prod.tfvars'])(
    'leaves a healthy root at exit code 0, with %s',
    async (variables) => {
      const cwd = root(variables);
      const { code, json } = await cli([...REPAIR, '--format', 'json'], { cwd });
      expect(spell(json)).toEqual(['apply-resets-capacity info aws_autoscaling_group.web']);
      expect([code, json.plan.entries, json.plan.heldBack]).toEqual([0, [], []]);
    },
  );

  it('is made by the printed command, and then is needed no more', async () => {
    const cwd = root('terraform.tfvars');
    const [{ command }] = (await scan({ cwd, offline: true })).findings;
    expect((await cli([...command.split(' ').slice(1), '--yes'], { cwd })).code).toBe(0);
    expect(readFileSync(join(cwd, 'main.tf'), 'utf8')).toContain('ignore_changes = [min_size]');
    expect(spell(await scan({ cwd, offline: true }))).toEqual([]);
  });
});
