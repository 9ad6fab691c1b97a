import { parseInstant } from '../model/instant.js';
import type { Identity, Kind, Tool, Values } from '../model/resource.js';
import type { Field, Value } from '../model/values.js';

export type ValueType =
  | 'text'
  | 'instant'
  | 'number'
  /** A number, where `-1` means "leave alone". */
  | 'size'
  /** An ECS cluster's name or ARN, read as its name. */
  | 'cluster'
  /** A list of blocks, read as whether there is one. */
  | 'has-blocks'
  /** A list of suspended processes, read as whether scheduled actions are among them. */
  | 'processes';

/** Where each tool keeps a value: the names of the blocks around it, then its own. */
export interface Attribute extends Readonly<Record<Tool, readonly string[]>> {
  readonly type: ValueType;
}

export interface Schema<K extends Kind = Kind> extends Readonly<Record<Tool, string>> {
  readonly identity: Readonly<Record<keyof Identity<K>, Attribute>>;
  /** `null` for a field that this kind never has. */
  readonly fields: Readonly<Record<keyof Values<K>, Attribute | null>>;
}

function attribute(type: ValueType, terraform: string, pulumi = camelCase(terraform)): Attribute {
  return { type, terraform: terraform.split('.'), pulumi: pulumi.split('.') };
}

function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** Each kind's type name and attributes, as each tool spells them. */
export const SCHEMAS: { readonly [K in Kind]: Schema<K> } = {
  'group-schedule': {
    terraform: 'aws_autoscaling_schedule',
    pulumi: 'aws:autoscaling/schedule:Schedule',
    identity: {
      group: attribute('text', 'autoscaling_group_name'),
      name: attribute('text', 'scheduled_action_name'),
    },
    fields: {
      schedule: attribute('text', 'recurrence'),
      timeZone: attribute('text', 'time_zone'),
      startTime: attribute('instant', 'start_time'),
      endTime: attribute('instant', 'end_time'),
      minSize: attribute('size', 'min_size'),
      maxSize: attribute('size', 'max_size'),
      desiredCapacity: attribute('size', 'desired_capacity'),
    },
  },
  'target-action': {
    terraform: 'aws_appautoscaling_scheduled_action',
    pulumi: 'aws:appautoscaling/scheduledAction:ScheduledAction',
    identity: {
      namespace: attribute('text', 'service_namespace'),
      resourceId: attribute('text', 'resource_id'),
      dimension: attribute('text', 'scalable_dimension'),
      name: attribute('text', 'name'),
    },
    fields: {
      schedule: attribute('text', 'schedule'),
      timeZone: attribute('text', 'timezone'),
      startTime: attribute('instant', 'start_time'),
      endTime: attribute('instant', 'end_time'),
      minSize: attribute('size', 'scalable_target_action.min_capacity'),
      maxSize: attribute('size', 'scalable_target_action.max_capacity'),
      desiredCapacity: null,
    },
  },
  group: {
    terraform: 'aws_autoscaling_group',
    pulumi: 'aws:autoscaling/group:Group',
    identity: { name: attribute('text', 'name') },
    fields: {
      minSize: attribute('number', 'min_size'),
      maxSize: attribute('number', 'max_size'),
      onDemandBase: attribute(
        'number',
        'mixed_instances_policy.instances_distribution.on_demand_base_capacity',
      ),
      hasInitialHook: attribute('has-blocks', 'initial_lifecycle_hook', 'initialLifecycleHooks'),
      suspended: attribute('processes', 'suspended_processes'),
    },
  },
  'ecs-service': {
    terraform: 'aws_ecs_service',
    pulumi: 'aws:ecs/service:Service',
    identity: { cluster: attribute('cluster', 'cluster'), name: attribute('text', 'name') },
    fields: {
      minimumPercent: attribute('number', 'deployment_minimum_healthy_percent'),
      maximumPercent: attribute('number', 'deployment_maximum_percent'),
      strategy: attribute('text', 'scheduling_strategy'),
      controller: attribute('text', 'deployment_controller.type'),
    },
  },
  'scheduler-schedule': {
    terraform: 'aws_scheduler_schedule',
    pulumi: 'aws:scheduler/schedule:Schedule',
    identity: { name: attribute('text', 'name') },
    fields: {
      schedule: attribute('text', 'schedule_expression'),
      startTime: attribute('instant', 'start_date'),
    },
  },
};

export const KINDS = Object.keys(SCHEMAS) as readonly Kind[];

function byKind<T>(derive: (schema: (typeof SCHEMAS)[Kind]) => T): Record<Kind, T> {
  return Object.fromEntries(KINDS.map((kind) => [kind, derive(SCHEMAS[kind])])) as Record<Kind, T>;
}

const IDENTITY_ATTRIBUTES = byKind(({ identity }) => Object.entries<Attribute>(identity));
const FIELD_ATTRIBUTES = byKind(({ fields }) =>
  Object.entries<Attribute | null>(fields).filter((entry): entry is [Field, Attribute] => entry[1] !== null),
);

export function kindOfTerraformType(type: unknown): Kind | undefined {
  return KINDS.find((kind) => SCHEMAS[kind].terraform === type);
}

export function kindOfPulumiType(type: unknown): Kind | undefined {
  return KINDS.find((kind) => SCHEMAS[kind].pulumi === type);
}

/** The fields that a kind has, each with its attribute. */
export function fieldAttributes(kind: Kind): readonly [Field, Attribute][] {
  return FIELD_ATTRIBUTES[kind];
}

/** The members of a kind's identity, each with its attribute. */
export function identityAttributes(kind: Kind): readonly [string, Attribute][] {
  return IDENTITY_ATTRIBUTES[kind];
}

export function attributeOf(kind: Kind, field: Field): Attribute | undefined {
  return fieldAttributes(kind).find(([name]) => name === field)?.[1];
}

/** A field as the user's tool spells it, such as `scalable_target_action.min_capacity`. */
export function attributeName(tool: Tool, kind: Kind, field: Field): string {
  return attributeOf(kind, field)?.[tool].join('.') ?? field;
}

/** Whether a raw value leaves its attribute unset. */
export function isUnset(raw: unknown): raw is '' | null | undefined {
  return raw === undefined || raw === null || raw === '';
}

/** Spelled as the model spells it, on a day that every month has. Most times are, and parsing is slow. */
const PLAIN_INSTANT = /^2\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/;

/** The model's value for a raw JSON value, or `undefined` if it is not of that type. */
export function toValue(type: ValueType, raw: unknown): Value | undefined {
  switch (type) {
    case 'text':
      if (isUnset(raw)) return null;
      return typeof raw === 'string' ? raw : undefined;
    case 'instant':
      if (isUnset(raw)) return null;
      if (typeof raw !== 'string') return undefined;
      return PLAIN_INSTANT.test(raw) ? raw : (parseInstant(raw) ?? undefined);
    case 'number':
      return toInteger(raw);
    case 'size': {
      const size = toInteger(raw);
      return size === -1 ? null : size;
    }
    case 'cluster':
      if (isUnset(raw)) return 'default';
      return typeof raw === 'string' ? raw.replace(/^arn:.*?:cluster\//, '') : undefined;
    case 'has-blocks':
      if (isUnset(raw)) return false;
      return Array.isArray(raw) ? raw.length > 0 : undefined;
    case 'processes':
      if (isUnset(raw)) return false;
      if (!Array.isArray(raw) || raw.some((name) => typeof name !== 'string')) return undefined;
      return raw.includes('ScheduledActions');
  }
}

function toInteger(raw: unknown): number | null | undefined {
  if (isUnset(raw)) return null;
  const number = typeof raw === 'string' && /^-?\d+$/.test(raw) ? Number(raw) : raw;
  return typeof number === 'number' && Number.isSafeInteger(number) ? number : undefined;
}
