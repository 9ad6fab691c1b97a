import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fixture } from './files.js';

type Attributes = Record<string, unknown>;

export interface Placed {
  readonly account?: string;
  readonly region?: string;
  readonly partition?: string;
  /** A `for_each` key. */
  readonly key?: string;
}

interface StateResource {
  type: string;
  name: string;
  instances: { attributes: Attributes; index_key?: string }[];
}

/** An end that stays ahead, whenever the tests run. */
export const FAR_END = '2099-01-01T00:00:00Z';

function template(path: string, name: string): StateResource {
  const { resources } = JSON.parse(readFileSync(fixture(path), 'utf8')) as { resources: StateResource[] };
  const found = resources.find((resource) => resource.name === name);
  if (!found) throw new Error(`${path} has no resource ${name}`);
  return found;
}

const GROUP_SCHEDULE = template('terraform/stale-start-aws6.46/terraform.tfstate', 'Test');
const TARGET_ACTION = template('terraform/lost-window-aws5.38/created.tfstate', 'untouched');

function from(
  source: StateResource,
  name: string,
  arnTail: string,
  attributes: Attributes,
  placed: Placed,
): StateResource {
  const { account = '123456789012', region = 'us-east-1', partition = 'aws', key } = placed;
  const arn = `arn:${partition}:autoscaling:${region}:${account}:${arnTail}:scheduledActionName/${name}`;
  const instances = source.instances.map((instance) => ({
    ...instance,
    ...(key !== undefined && { index_key: key }),
    attributes: { ...instance.attributes, arn, region, ...attributes },
  }));
  return { ...source, name, instances };
}

/** A group schedule as Terraform wrote it, under another name. It is healthy, with no stored start. */
export function groupSchedule(
  name: string,
  group: string,
  attributes: Attributes = {},
  placed: Placed = {},
): StateResource {
  const own = {
    id: name,
    scheduled_action_name: name,
    autoscaling_group_name: group,
    start_time: null,
    recurrence: '0 3 1 7 *',
  };
  return from(
    GROUP_SCHEDULE,
    name,
    `scheduledUpdateGroupAction:0:autoScalingGroupName/${group}`,
    { ...own, ...attributes },
    placed,
  );
}

/** A target action as Terraform wrote it, under another name. It has an end and no start. */
export function targetAction(
  name: string,
  resourceId: string,
  attributes: Attributes = {},
  placed: Placed = {},
): StateResource {
  const own = { name, resource_id: resourceId, start_time: null, end_time: FAR_END };
  return from(
    TARGET_ACTION,
    name,
    `scheduledAction:0:resource/ecs/${resourceId}`,
    { ...own, ...attributes },
    placed,
  );
}

/** Writes a state of these resources, and gives its path. */
export function writeState(dir: string, file: string, resources: readonly StateResource[]): string {
  const path = join(dir, file);
  mkdirSync(dirname(path), { recursive: true });
  const state = { version: 4, terraform_version: '1.15.5', serial: 1, lineage: file, outputs: {}, resources };
  writeFileSync(path, `${JSON.stringify(state, null, 2)}\n`);
  return path;
}
