// Faults in what a team passes to a downloaded module are found at its own lines, cured there, and then apply.
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { DEFAULT_REGION } from '../fake-aws/index.js';
import { tree } from '../stores/tree.js';
import { run, succeeds } from './support/process.js';
import { providerFile } from './support/providers.js';
import { workspace } from './support/workspace.js';

// AWS refuses parallel puts on one group.
const IN_TURN = { TF_CLI_ARGS_apply: '-parallelism=1' };
const SECRET = 'correct-horse';

/** Shaped like the public modules: one map of schedules, read through optional(), try() and lookup(). */
const MODULE = `variable "create" { default = true }
variable "group" { type = string }
variable "token" { default = null }
variable "schedules" {
  type = map(object({
    recurrence       = string
    start_time       = optional(string)
    min_size         = optional(number)
    max_size         = optional(number)
    desired_capacity = optional(number)
  }))
  default = null
}

resource "aws_autoscaling_schedule" "this" {
  for_each = var.create && var.schedules != null ? { for k, v in var.schedules : k => v } : {}

  autoscaling_group_name = var.group
  scheduled_action_name  = each.key
  recurrence             = each.value.recurrence
  start_time             = try(each.value.start_time, null)
  min_size               = lookup(each.value, "min_size", null)
  max_size               = each.value.max_size
  desired_capacity       = each.value.desired_capacity
}

output "arns" { value = { for k, v in aws_autoscaling_schedule.this : k => v.arn } }
`;

/** Each comment names the rule that must point at its line. */
const FAULTS = `{
  launch = {
    recurrence       = "0 10 * * *"
    start_time       = "2020-01-01T10:00:00Z" # pinned-start-time
    min_size         = 2
    max_size         = 20
    desired_capacity = 4
  }
  lunch = { # implicit-zero-size
    recurrence = "0 11 * * *"
    min_size   = 3
  }
  night = {
    recurrence       = "0 20 * * *"
    min_size         = 0
    max_size         = 0 # max-below-on-demand-base
    desired_capacity = 0
  }
}`;
const RULES = ['pinned-start-time', 'implicit-zero-size', 'max-below-on-demand-base'];
const NESTED = FAULTS.replaceAll('\n', '\n  ');

async function published(files) {
  const cwd = tree(files);
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@localhost'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Publish']])
    await succeeds(run('git', args, { cwd }));
  return `git::file://${cwd}`;
}

async function withGroups(...names) {
  const aws = await fakeAws();
  for (const name of names) aws.groups.put({ name, minSize: 0, maxSize: 30, onDemandBase: 2 });
  return aws;
}

/** Scans, repairs and scans again, checking each file's planted faults on the way. */
async function findAndCure(tf, files, ...args) {
  const selected = [...args, ...RULES.flatMap((rule) => ['--rule', rule])];
  const planted = files.flatMap((file) =>
    tf
      .read(file)
      .split('\n')
      .flatMap((line, index) =>
        RULES.filter((rule) => line.includes(rule)).map((rule) => `${file}:${index + 1} ${rule}`),
      ),
  );
  const scan = async () => (await tf.schedfix('scan', ...selected, '--format', 'json')).json;
  const found = (await scan()).findings.map(({ origin, rule }) => `${origin.file}:${origin.line} ${rule}`);
  expect(planted).toHaveLength(RULES.length * files.length);
  expect(found.sort()).toEqual(planted.sort());

  const { stdout } = await succeeds(tf.schedfix('repair', ...selected, '--write-config', '--yes'));
  expect(stdout).not.toContain(SECRET);
  expect(await scan()).toMatchObject({ findings: [], coverage: { actions: planted.length, unknown: [] } });
}

function expectCured(aws, groups) {
  const sizes = aws.groupSchedules
    .all()
    .map(({ group, name, minSize, maxSize }) => `${group} ${name} ${minSize} ${maxSize}`);
  const cured = groups.flatMap((group) => [
    `${group} launch 2 20`,
    `${group} lunch 3 null`,
    `${group} night 0 2`,
  ]);
  expect(sizes.sort()).toEqual(cured.sort());
}

test('literal arguments, terraform.tfvars and -var-file', async () => {
  const groups = ['literal', 'automatic', 'named'];
  const aws = await withGroups(...groups);
  const source = await published({ 'main.tf': MODULE });
  const call = (name, schedules) =>
    `module "${name}" {\n  source = "${source}"\n  group  = "${name}"\n\n  schedules = ${schedules}\n}\n`;
  const files = {
    'main.tf': [
      'variable "automatic" {}\nvariable "named" {}\nvariable "token" {}\n',
      call('literal', NESTED),
      call('automatic', 'var.automatic'),
      call('named', 'var.named'),
    ].join('\n'),
    'terraform.tfvars': `automatic = ${FAULTS}\n`,
    'prod.tfvars': `token = "${SECRET}"\nnamed = ${FAULTS}\n`,
  };
  const tf = await workspace(aws, { files, env: IN_TURN });
  const apply = () => tf.apply('-var-file=prod.tfvars');
  const failed = await apply();
  expect(failed.output.match(/Given start time is in the past/g)).toHaveLength(groups.length);

  await findAndCure(tf, Object.keys(files), '--var-file', 'prod.tfvars');
  expect(tf.read('.terraform/modules/named/main.tf')).toBe(MODULE);
  await succeeds(tf.run('fmt', '-check', ...Object.keys(files)));
  await succeeds(apply());
  expectCured(aws, groups);
});

test('Terragrunt inputs', async () => {
  const aws = await withGroups('unit');
  const source = await published({ 'main.tf': MODULE, 'provider.tf': providerFile('6.46', DEFAULT_REGION) });
  const unit = `terraform {\n  source = "${source}"\n}\n\ninputs = {\n  group = lower("UNIT")\n  token = "${SECRET}"\n\n  schedules = ${NESTED}\n}\n`;
  const files = { 'terragrunt.hcl': unit };
  const tf = await workspace(aws, { files, tool: 'terragrunt', provider: null, env: IN_TURN });

  await findAndCure(tf, ['terragrunt.hcl'], 'terragrunt:.');
  await succeeds(tf.run('hcl', 'fmt', '--check', '--file', 'terragrunt.hcl'));
  await succeeds(tf.apply());
  expectCured(aws, ['unit']);
});
