import { loadConfiguration } from '../../src/declared/configuration.js';
import { declare } from '../../src/declared/declare.js';
import type { Resource } from '../../src/model/resource.js';
import type { ActionValues } from '../../src/model/values.js';
import { tree } from '../stores/tree.js';

type Tree = Record<string, string | Buffer>;

export async function load(files: Tree) {
  return loadConfiguration('.', { cwd: tree(files) });
}

export async function declareIn(files: Tree, resources: Resource[] = []) {
  return declare({ resources, unreadable: [] }, await load(files)).resources;
}

export function schedule(body: string, name = 'a') {
  return `resource "aws_autoscaling_schedule" "${name}" {\n${body}\n}\n`;
}

export function stored(address: string, values: Partial<ActionValues> = {}): Resource {
  const unset = { schedule: null, timeZone: null, startTime: null, endTime: null };
  return {
    kind: 'group-schedule',
    tool: 'terraform',
    address,
    identity: { group: 'web', name: 'up' },
    place: { partition: 'aws', account: '123456789012', region: 'us-east-1' },
    stored: { ...unset, minSize: 0, maxSize: 0, desiredCapacity: 0, ...values },
    declared: {},
  };
}

/** A module as Terraform installs it from a registry, for a call named `asg`. */
export function installed(text: string): Tree {
  return {
    '.terraform/modules/modules.json': '{"Modules":[{"Key":"asg","Dir":".terraform/modules/asg"}]}',
    '.terraform/modules/asg/main.tf': text,
  };
}

export function call(body: string, source = 'acme/asg/aws') {
  return `module "asg" {\n  source = "${source}"\n${body}\n}\n`;
}
