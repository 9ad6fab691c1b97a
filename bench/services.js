// States and configuration for services that scale on a schedule, in many accounts.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fixture } from './inputs.js';

export const END = '2099-01-01T00:00:00Z';
/** The role that the fake AWS lets anyone assume, in any account. */
export const ROLE_FLAGS = ['--role-name', 'scaling'];
export const ZONE = 'Asia/Tokyo';
export const ZONE_MIGRATION = `version: 1\nsteps:\n  - zone: { to: ${ZONE}, keep: instants }\n`;
const REGIONS = ['us-east-1', 'eu-west-1'];

/** Deals the states out to the accounts in turn, and each account's states to the regions. */
export function placeOf(index, accounts) {
  const region = REGIONS[Math.floor(index / accounts) % REGIONS.length];
  return { account: String(100_000_000_000 + (index % accounts)), region };
}

function template(path, name) {
  const { resources } = JSON.parse(readFileSync(fixture(path), 'utf8'));
  return resources.find((resource) => resource.name === name);
}

const GROUP_SCHEDULE = template('stale-start-aws6.46/terraform.tfstate', 'Test');
const TARGET_ACTION = template('lost-window-aws5.38/created.tfstate', 'untouched');

function resource({ instances: [instance], ...rest }, name, { account, region }, parent, attributes) {
  const arn = `arn:aws:autoscaling:${region}:${account}:${parent}:scheduledActionName/${name}`;
  const own = { ...attributes, arn, id: name, region, start_time: null };
  return { ...rest, name, instances: [{ ...instance, identity: undefined, attributes: own }] };
}

function block(type, name, values, nested = '') {
  const lines = Object.entries(values).map(([key, value]) => `  ${key} = ${JSON.stringify(value)}\n`);
  return `resource "${type}" "${name}" {\n${lines.join('')}${nested}}\n`;
}

/** A daily action, as the state stores it and as the configuration declares it. */
export function groupSchedule(name, group, place) {
  const values = {
    scheduled_action_name: name,
    autoscaling_group_name: group,
    recurrence: '0 3 * * *',
    time_zone: 'UTC',
    end_time: END,
    min_size: 1,
    max_size: 4,
    desired_capacity: 2,
  };
  const parent = `scheduledUpdateGroupAction:0:autoScalingGroupName/${group}`;
  return {
    stored: resource(GROUP_SCHEDULE, name, place, parent, values),
    declared: block(GROUP_SCHEDULE.type, name, values),
  };
}

/** The same for an ECS service. Its `nth` action runs 11 minutes after the one before. */
export function targetAction(name, service, place, nth = 0) {
  const values = {
    name,
    service_namespace: 'ecs',
    resource_id: `service/main/${service}`,
    scalable_dimension: 'ecs:service:DesiredCount',
    schedule: `cron(${(nth * 11) % 60} ${Math.floor((nth * 11) / 60)} * * ? *)`,
    timezone: 'UTC',
    end_time: END,
  };
  const sizes = { scalable_target_action: [{ min_capacity: '1', max_capacity: '4' }] };
  const nested = '  scalable_target_action {\n    min_capacity = 1\n    max_capacity = 4\n  }\n';
  const parent = `scheduledAction:ecs/${values.resource_id}`;
  return {
    stored: resource(TARGET_ACTION, name, place, parent, { ...values, ...sizes }),
    declared: block(TARGET_ACTION.type, name, values, nested),
  };
}

/** One action of each kind. */
export function actionsOf(service, place) {
  return [groupSchedule('nightly', service, place), targetAction('daily', service, place)];
}

export function stateOf(lineage, actions) {
  const resources = actions.map(({ stored }) => stored);
  return { version: 4, terraform_version: '1.15.5', serial: 1, lineage, outputs: {}, resources };
}

/** Writes a root under `cwd/roots` for each list of actions, and gives the paths of its two files. */
export function writeRoots(cwd, roots) {
  return roots.map((actions, index) => {
    const root = join(cwd, 'roots', String(index));
    const [state, configuration] = [join(root, 'terraform.tfstate'), join(root, 'main.tf')];
    mkdirSync(root, { recursive: true });
    writeFileSync(state, JSON.stringify(stateOf(String(index), actions), null, 2));
    writeFileSync(configuration, actions.map(({ declared }) => declared).join('\n'));
    return { state, configuration };
  });
}
