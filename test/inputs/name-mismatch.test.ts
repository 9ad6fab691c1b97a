import { describe, expect, test } from 'vitest';
import { plan } from '../../src/index.js';
import { estate, schedule } from '../migrate/estate.js';
import { declareIn, schedule as block, stored } from '../declared/support.js';

const GROW = [{ set: { maxSize: 50 } }];
const ADVICE = /pass the state's own\. If .* apply that first\. \[null\]$/;
const VARIABLES = 'variable "group" { default = "dev" }\nvariable "most" { default = 1 }\n';
const varFile = (group) => `most = 12\ngroup = "${group}"\n`;
const byVariable = { max_size: { hcl: 'var.most' } };

/** `up` is on the group that `var.group` names. `side` is on a group of a fixed name, and `fixed` reads no variable. */
function twoEnvironments(files = {}) {
  const written = { ...byVariable, autoscaling_group_name: { hcl: 'var.group' } };
  return estate(
    [
      schedule('up', '0 13 * * *', 6, { group: 'web-prod', written }),
      schedule('side', '0 9 * * *', 6, { group: 'api', time_zone: 'Asia/Tokyo', written: byVariable }),
      schedule('fixed', '0 9 * * *', 1, { group: 'batch' }),
    ],
    {
      'variables.tf': VARIABLES,
      'prod.tfvars': varFile('web-prod'),
      'staging.tfvars': varFile('web-staging'),
      ...files,
    },
  );
}

describe("another environment's inputs", () => {
  test('hold back every migration that reads them, whatever is allowed', async () => {
    const { planFor } = await twoEnvironments();
    const wrong = await planFor(GROW, { varFiles: ['staging.tfvars'], allow: ['unedited-source'] });
    expect(wrong.held.up).toMatch(
      'The var file staging.tfvars gives aws_autoscaling_schedule.up the autoscaling_group_name "web-staging" (staging.tfvars:2), and the state has "web-prod".',
    );
    expect(wrong.held.up).toMatch(ADVICE);
    expect(wrong.held.side).toMatch(/"web-staging" \(staging.tfvars:2\).*"web-prod"/);
    expect(wrong.puts).toEqual(['fixed maxSize=50']);
    expect(wrong.plan.entries.map(({ source }) => source)).toEqual(['terraform.tfstate']);

    const right = await planFor(GROW, { varFiles: ['prod.tfvars'], addresses: ['*.up', '*.side'] });
    expect(right.held).toEqual({});
    expect(right.plan.entries.map(({ source }) => source)).toContain('prod.tfvars');
  });

  test('hold back a repair', async () => {
    const { cwd, aws } = await twoEnvironments();
    aws.groupSchedules.put({ ...aws.groupSchedules.get('side'), timeZone: undefined });
    const repair = async (file) => (await plan({ cwd, varFiles: [file], writeConfig: true })).plan;
    expect((await repair('prod.tfvars')).entries).toHaveLength(1);
    expect(await repair('staging.tfvars')).toMatchObject({
      entries: [],
      heldBack: [{ reason: expect.stringMatching(/staging.tfvars:2/), flag: null }],
    });
  });

  test('are named when they are a --var', async () => {
    const { planFor } = await twoEnvironments();
    const { held } = await planFor(GROW, { varFiles: ['prod.tfvars'], vars: { group: 'web-test' } });
    expect(held.up).toMatch(/^--var group gives .* "web-test" \(main.tf:3\), and the state has "web-prod"/);
  });

  test('are named when they are a folder, and hold back its literals too', async () => {
    const [up, fixed] = [schedule('up', '0 13 * * *', 6), schedule('fixed', '0 9 * * *', 1, { group: 'b' })];
    const other = up.block.replace('"web"', '"web-staging"') + fixed.block;
    const { planFor } = await estate({ prod: [up, fixed] }, { 'staging/main.tf': other });
    const { held, puts } = await planFor(GROW, { targets: ['prod/terraform.tfstate'], configDir: 'staging' });
    expect(puts).toEqual([]);
    expect(held.fixed).toMatch(
      /^The folder staging gives .* \(staging\/main.tf:3\), and the state has "web"/,
    );
  });

  test.each([
    [
      'other keys',
      '{ dawn = 12 }',
      /^The var file a.tfvars gives .*\.s the key "dawn" \(a.tfvars:1\), and the state has "up"/,
    ],
    ['no keys', '{}', /gives .*\.s no instance \(a.tfvars:1\), and the state has "up"/],
  ])('are told by a for_each with %s', async (_, sizes, reason) => {
    const written = { max_size: { hcl: 'each.value' } };
    const { stored: one, block: text } = schedule('up', '0 13 * * *', 6, {
      written,
      extra: 'for_each = var.sizes\n',
    });
    const keyed = { ...one, name: 's', instances: [{ ...one.instances[0], index_key: 'up' }] };
    const { planFor } = await estate([{ stored: keyed, block: text.replace('"up" {', '"s" {') }], {
      'variables.tf': 'variable "sizes" {}',
      'a.tfvars': `sizes = ${sizes}`,
    });
    const { held, puts } = await planFor(GROW, { varFiles: ['a.tfvars'], allow: ['unedited-source'] });
    expect(puts).toEqual([]);
    expect(held['s["up"]']).toMatch(reason);
  });
});

test('a rename that is yet to be applied holds back only its own action', async () => {
  const { planFor } = await estate([
    schedule('up', '0 13 * * *', 6, { written: { scheduled_action_name: 'rise' } }),
    schedule('other', '0 9 * * *', 1, { group: 'api' }),
  ]);
  const { held, puts } = await planFor(GROW);
  expect(held.up).toMatch(/scheduled_action_name "rise" \(main.tf:2\), and the state has "up"/);
  expect(held.up).toMatch(ADVICE);
  expect(puts).toEqual(['other maxSize=50']);
});

describe('an action that refers to its group', () => {
  const group = { ...stored('aws_autoscaling_group.g'), kind: 'group', identity: { name: 'web' } };
  const misfitWith = async (naming, more = '') => {
    const text =
      `resource "aws_autoscaling_group" "g" {\n${naming}\n}\n${more}\n` +
      block('scheduled_action_name = "up"\nautoscaling_group_name = aws_autoscaling_group.g.name');
    const address = more.startsWith('moved') ? 'aws_autoscaling_schedule.old' : 'aws_autoscaling_schedule.a';
    return (await declareIn({ 'main.tf': text }, [stored(address), group]))[0].nameMismatch;
  };

  test.each([
    ['name = "shop"', /"shop" \(main.tf:2\), and the state has "web"/],
    ['name_prefix = "shop-"', /name_prefix "shop-" \(main.tf:2\), and the state has "web"/],
  ])('does not fit with %s', async (naming, reason) => {
    expect(await misfitWith(naming)).toMatch(reason);
  });

  test.each([
    ['name_prefix = "we"', ''],
    ['name = data.a.b.name', ''],
    ['name = "shop"\nlifecycle { ignore_changes = [name] }', ''],
    ['name = var.given_by_ci', 'variable "given_by_ci" { default = "dev" }'],
    ['name = "web"', 'moved {\nfrom = aws_autoscaling_schedule.old\nto = aws_autoscaling_schedule.a\n}'],
  ])('fits with %j %j', async (naming, more) => {
    expect(await misfitWith(naming, more)).toBeUndefined();
  });
});
