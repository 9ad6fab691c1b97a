import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NOW } from '../inputs.js';
import { CLI, duration, megabytes, race, run, times } from '../measure.js';
import { BASELINE, buildCommit } from '../release.js';

const ROOTS = 174;
const OTHER_FILES = 20;

const repeat = (count, write) => Array.from({ length: count }, (_, index) => write(index)).join('\n');

const SCHEDULE_MODULE = `variable "schedules" {
  type = map(object({ recurrence = string, size = number, start = optional(string) }))
}

resource "aws_autoscaling_schedule" "this" {
  for_each               = var.schedules
  autoscaling_group_name = "web"
  scheduled_action_name  = each.key
  recurrence             = each.value.recurrence
  start_time             = each.value.start
  min_size               = -1
  max_size               = -1
  desired_capacity       = each.value.size
}
`;

/** Its start has passed, which is the finding that both sides must make. */
const scheduleCall = (name) => `module "schedules" {
  source    = "../../modules/schedules"
  schedules = local.schedules
}

locals {
  schedules = {
    "${name}-down" = { recurrence = "0 19 * * 1-5", size = 0 }
    "${name}-up"   = { recurrence = "0 7 * * 1-5", size = 2, start = "2025-01-06T07:00:00Z" }
  }
}
`;

const role = (name) => `# Lets ${name} read its bucket.
resource "aws_iam_role" "${name}" {
  count = local.is_production ? 1 : 0
  name  = "\${local.application}-\${terraform.workspace}-${name}"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:AssumeRole"]
      Principal = { Service = "ec2.amazonaws.com" }
    }]
  })
  tags = merge(local.tags, { Name = lower(format("%s-%s", local.application, "${name}")) })
}
`;

const alarms = (name) => `locals {
  ${name} = {
${repeat(
  5,
  (index) => `    "${name}-${index}" = {
      metric_name = "CPUUtilization"
      threshold   = ${50 + index}
      actions     = [for topic in local.topics : topic.arn if topic.enabled]
    }`,
)}
  }
}
`;

const remoteCall = (name) => `module "${name}" {
  source = "github.com/example/bucket?ref=v1.0.0"
  prefix = "\${local.application}-${name}"
  tags   = local.tags
}
`;

/** No two roots share a file's text. All call modules, and every fifth calls one with schedules. */
function writeRepository(dir) {
  const repository = { files: 0, bytes: 0, scheduled: 0 };
  const write = (folder, name, text) => {
    mkdirSync(join(dir, folder), { recursive: true });
    writeFileSync(join(dir, folder, name), text);
    repository.files++;
    repository.bytes += text.length;
  };
  write('modules/schedules', 'main.tf', SCHEDULE_MODULE);
  for (let root = 0; root < ROOTS; root++) {
    const [name, folder] = [`app${root}`, `environments/app${root}`];
    write(folder, 'backend.tf', `terraform {\n  backend "s3" {\n    key = "${name}"\n  }\n}\n`);
    write(folder, 'providers.tf', `# For ${name}.\nprovider "aws" {\n  region = "eu-west-2"\n}\n`);
    write(
      folder,
      'buckets.tf',
      repeat(4, (index) => remoteCall(`${name}_${index}`)),
    );
    for (let file = 0; file < OTHER_FILES; file++) {
      const blocks = repeat(5, (index) => role(`${name}_${file}_${index}`));
      write(folder, `part${file}.tf`, `${blocks}\n${alarms(`${name}_alarms${file}`)}`);
    }
    if (root % 5 !== 0) continue;
    write(folder, 'schedules.tf', scheduleCall(name));
    repository.scheduled++;
  }
  return repository;
}

export async function repository(dir) {
  const baseline = buildCommit(dir, BASELINE);
  const cwd = join(dir, 'repository');
  const { files, bytes, scheduled } = writeRepository(cwd);
  const scanWith = (cli) => async () => {
    const args = [cli, 'scan', 'environments', '--offline', '--now', NOW, '--format', 'json'];
    const { ms, stdout } = await run(process.execPath, args, { cwd, code: 2 });
    const { states, findings } = JSON.parse(stdout);
    assert.equal(states.length, ROOTS);
    assert.equal(findings.filter(({ rule }) => rule === 'pinned-start-time').length, scheduled);
    return { ms };
  };
  const [old, ours] = await race(3, scanWith(baseline), scanWith(CLI));
  return [
    {
      work: `Offline scan of ${ROOTS} roots with ${files.toLocaleString('en')} .tf files (${megabytes(bytes)})`,
      ours: duration(ours.ms),
      peer: `The commit ${BASELINE}: ${duration(old.ms)}`,
      result: `${times(old.ms / ours.ms)} as fast`,
    },
  ];
}
