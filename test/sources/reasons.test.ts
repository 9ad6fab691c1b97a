import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { describePendingEdit } from '../../src/report/steps.js';
import { call, installed, schedule } from '../declared/support.js';
import { scanIn } from '../inputs/support.js';
import { estate, schedule as applied } from '../migrate/estate.js';
import { tree } from '../stores/tree.js';
import { setValues } from './editing.js';

const BY_VARIABLE = `variable "n" {}\n${schedule('max_size = var.n')}`;

test.each([
  ['main.tf:2: max_size is computed by the operator +.', { 'main.tf': schedule('max_size = 1 + 1') }],
  [
    'locals.tf:2: max_size is computed by max().',
    { 'main.tf': schedule('max_size = local.n'), 'locals.tf': 'locals {\nn = max(1, 2)\n}' },
  ],
  ['main.tf:3: max_size needs var.n, whose value is not known', { 'main.tf': BY_VARIABLE }],
  ['main.tf:2: max_size needs data.a.b', { 'main.tf': schedule('max_size = data.a.b.n') }],
  [
    'main.tf:3: max_size comes from --var n, which no file holds.',
    { 'main.tf': BY_VARIABLE },
    { vars: { n: '1' } },
  ],
  [
    'terraform.tfvars:1: max_size comes from the sensitive var.n',
    { 'main.tf': BY_VARIABLE.replace('{}', '{ sensitive = true }'), 'terraform.tfvars': 'n = 1' },
  ],
  [
    "main.tf:2: max_size is computed by toset(), whose items are also the instances' keys.",
    { 'main.tf': schedule('for_each = toset(["1"])\nmax_size = each.value') },
  ],
  [
    'main.tf:1: The override at override.tf:2 changes this block.',
    { 'main.tf': schedule('max_size = 0'), 'override.tf': `\n${schedule('min_size = 0')}` },
  ],
  ['main.tf:1: The file is not UTF-8.', { 'main.tf': Buffer.from(schedule('max_size = 0 # é'), 'latin1') }],
  [
    'An edit at main.tf:1 also changes n of x.y (other.tf:2) in .',
    {
      'main.tf': `locals { n = 0 }\n${schedule('max_size = local.n')}`,
      'other.tf': 'resource "x" "y" {\nn = local.n\n}',
    },
  ],
])('a reason names its place: %s', async (reason, files, options = {}) => {
  expect(await setValues(tree(files), { maxSize: 10 }, options)).toContain(reason);
});

describe('a downloaded module', () => {
  const LACKS = 'main.tf:1: The downloaded module acme/asg/aws 1.2.0 has no input for time_zone.';
  const pinned = (text) => ({
    'main.tf': call('version = "~> 1.0"\nn = 1'),
    ...installed(`variable "n" {}\n${text}`),
    '.terraform/modules/modules.json':
      '{"Modules":[{"Key":"asg","Version":"1.2.0","Dir":".terraform/modules/asg"}]}',
  });

  test.each([
    ['', LACKS],
    ['time_zone = "UTC"', LACKS],
    [
      'time_zone = upper("utc")',
      'main.tf:1: The downloaded module acme/asg/aws 1.2.0 works out time_zone itself.',
    ],
  ])('is named with its version where it has %j', async (body, reason) => {
    expect(await setValues(tree(pinned(schedule(body))), { timeZone: 'CET' })).toContain(reason);
  });

  test("is named without its source's credentials", async () => {
    const source = 'git::https://me:hunter2@example.com/asg.git?sshkey=hunter2&ref=v3';
    const files = { 'main.tf': call('', source), ...installed(schedule('')) };
    expect(await setValues(tree(files), { timeZone: 'CET' })).toContain(
      'module git::https://example.com/asg.git v3 has no input',
    );
  });

  test("is named by a Terragrunt unit's source", async () => {
    const copy = '.terragrunt-cache/a/b';
    const files = {
      'terragrunt.hcl': 'terraform { source = "tfr:///acme/asg/aws?version=1.2.0" }\ninputs = { n = 1 }',
      [`${copy}/.terragrunt-source-version`]: createHash('sha1').update('version=1.2.0').digest('base64url'),
      [`${copy}/main.tf`]: `variable "n" {}\n${schedule('')}`,
    };
    expect(await setValues(tree(files), { timeZone: 'CET' })).toContain(
      'terragrunt.hcl:2: The downloaded module tfr:///acme/asg/aws 1.2.0 has no input for time_zone.',
    );
  });

  test("is named in a rule's advice, which asks for no input", async () => {
    const { findings } = await scanIn(
      tree(pinned(schedule('recurrence = "0 2 * * *"\nstart_time = "2020-01-01T02:00:00Z"'))),
    );
    expect(findings.find(({ rule }) => rule === 'pinned-start-time').advice).toMatch(
      /^main.tf:1: The downloaded module acme\/asg\/aws 1.2.0 has no input for start_time\. .* In the module's source: Remove/,
    );
  });

  test('is named among the edits that are left to a person', async () => {
    const { stored, block } = applied('up', '0 13 * * *', 6);
    const { planFor } = await estate(
      [{ stored: { ...stored, module: 'module.asg' }, block: '' }],
      pinned(block),
    );
    const { plan } = await planFor([{ set: { maxSize: 50 } }], { allow: ['unedited-source'] });
    expect(plan.pendingEdits.map(describePendingEdit)).toEqual([
      "main.tf:1: acme/asg/aws 1.2.0 has no input for max_size. In the module's source, for module.asg.aws_autoscaling_schedule.up, set max_size to 50",
    ]);
  });
});

test('an edit that is left to a person is listed at the piece that must change', async () => {
  const written = { recurrence: { hcl: '"0 ${local.hour} * * *"' } };
  const { planFor } = await estate([applied('up', '0 13 * * *', 6, { written })], {
    'locals.tf': 'locals {\n  hour = 13\n}\noutput "hour" { value = local.hour }',
  });
  const steps = [{ zone: { to: 'Asia/Tokyo', keep: 'instants' } }];
  const { plan } = await planFor(steps, { allow: ['unedited-source'] });
  expect(describePendingEdit(plan.pendingEdits.find(({ field }) => field === 'schedule'))).toBe(
    'locals.tf:2: in aws_autoscaling_schedule.up, change "13" to "22" at locals.tf:2, so that recurrence is "0 22 * * *"',
  );
});

test('a key that is left to a person has the name that the file needs', async () => {
  const written = { time_zone: { hcl: 'try(local.data.tz, null)' } };
  const { planFor } = await estate([applied('up', '0 13 * * *', 6, { written })], {
    'locals.tf':
      'locals {\n  data = yamldecode(file("s.yaml"))\n}\noutput "zone" { value = aws_autoscaling_schedule.up.time_zone }',
    's.yaml': 'owner: shop\n',
  });
  const { plan } = await planFor([{ zone: { to: 'Asia/Tokyo', keep: 'clock' } }], {
    allow: ['unedited-source', 'skipped-run'],
  });
  expect(plan.pendingEdits.map(describePendingEdit)).toEqual([
    's.yaml:1: in aws_autoscaling_schedule.up, set tz to "Asia/Tokyo"',
  ]);
});
