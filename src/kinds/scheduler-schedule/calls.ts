// What a schedule's target does, where it is one of the calls that start, stop or resize something.
import { isObject } from '../../model/fields.js';
import type { SizeField } from '../../model/values.js';
import { computedPart, hasComputedPart } from '../computed-parts.js';
import { resizedText, type ResizedKind } from '../resized.js';

/** A size is `undefined` where the input is not known well enough to tell. */
export type CallEffect = Readonly<Record<SizeField, number | null | undefined> & { resizes: string | null }>;

/** Reads the value at a path in the target's JSON input. */
type InputReader = (...path: string[]) => unknown;

interface KnownApiCall {
  readonly kind: ResizedKind;
  /** The name of each resource that the call resizes, in parts that are then joined with slashes. */
  names(at: InputReader): unknown[][];
  sizes(at: InputReader): Partial<Record<SizeField, unknown>>;
}

/** An ARN stands for the name at its end. */
function lastPart(name: unknown): unknown {
  return typeof name === 'string' ? name.replace(/^arn:.*[:/]/, '') : name;
}

function switching(kind: ResizedKind, key: string, desiredCapacity: number): KnownApiCall {
  const tidy = (name: unknown): unknown =>
    typeof name === 'string' && !hasComputedPart(name) ? lastPart(name.toLowerCase()) : name;
  return {
    kind,
    names: (at) => [at(key)].flat().map((name) => [tidy(name)]),
    sizes: () => ({ desiredCapacity }),
  };
}

const resizeGroup: KnownApiCall = {
  kind: 'group',
  names: (at) => [[at('AutoScalingGroupName')]],
  sizes: (at) => ({ minSize: at('MinSize'), maxSize: at('MaxSize'), desiredCapacity: at('DesiredCapacity') }),
};

const CALLS = new Map<string, KnownApiCall>(
  Object.entries({
    'ec2:startinstances': switching('instance', 'InstanceIds', 1),
    'ec2:stopinstances': switching('instance', 'InstanceIds', 0),
    'rds:startdbinstance': switching('database', 'DbInstanceIdentifier', 1),
    'rds:stopdbinstance': switching('database', 'DbInstanceIdentifier', 0),
    'rds:startdbcluster': switching('database-cluster', 'DbClusterIdentifier', 1),
    'rds:stopdbcluster': switching('database-cluster', 'DbClusterIdentifier', 0),
    'autoscaling:updateautoscalinggroup': resizeGroup,
    'autoscaling:setdesiredcapacity': {
      ...resizeGroup,
      sizes: (at) => ({ desiredCapacity: at('DesiredCapacity') }),
    },
    'ecs:updateservice': {
      kind: 'ecs-service',
      names: (at) => [['service', lastPart(at('Cluster') ?? 'default'), lastPart(at('Service'))]],
      sizes: (at) => ({ desiredCapacity: at('DesiredCount') }),
    },
    'eks:updatenodegroupconfig': {
      kind: 'node-group',
      names: (at) => [[at('ClusterName'), at('NodegroupName')]],
      sizes: (at) => ({
        minSize: at('ScalingConfig', 'MinSize'),
        maxSize: at('ScalingConfig', 'MaxSize'),
        desiredCapacity: at('ScalingConfig', 'DesiredSize'),
      }),
    },
  } satisfies Record<string, KnownApiCall>),
);

const JOB: CallEffect = { resizes: null, minSize: null, maxSize: null, desiredCapacity: null };

function isComputed(value: unknown): boolean {
  return typeof value === 'string' && hasComputedPart(value);
}

/** Keys match in any letter case, since public code spells them in several. Any value inside a computed part is computed too. */
function readerOf(input: string): InputReader {
  let parsed: unknown;
  try {
    parsed = JSON.parse(input);
  } catch {
    parsed = hasComputedPart(input) ? computedPart() : undefined;
  }
  const member = (value: unknown, key: string): unknown =>
    isObject(value)
      ? Object.entries(value).find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1]
      : isComputed(value)
        ? value
        : undefined;
  return (...path) => path.reduce(member, parsed);
}

function sizeOf(value: unknown): number | null | undefined {
  if (isComputed(value)) return undefined;
  return (typeof value === 'number' || typeof value === 'string') && /^\d{1,9}$/.test(String(value))
    ? Number(value)
    : null;
}

/**
 * What a target's call resizes, and to which sizes. An unknown call is a job, and so is one
 * that sets no size, such as a forced deployment.
 */
export function effectOf(arn: string | null | undefined, input: string | null | undefined): CallEffect {
  const call = CALLS.get(/^arn:[^:]+:scheduler:::aws-sdk:(.+)$/.exec(arn ?? '')?.[1]?.toLowerCase() ?? '');
  if (!call || !input) return JOB;
  const at = readerOf(input);
  const [names, { minSize, maxSize, desiredCapacity }] = [call.names(at), call.sizes(at)];
  const sizes = {
    minSize: sizeOf(minSize),
    maxSize: sizeOf(maxSize),
    desiredCapacity: sizeOf(desiredCapacity),
  };
  const isNamed = names.length > 0 && names.flat().every((part) => typeof part === 'string');
  if (!isNamed || Object.values(sizes).every((size) => size === null)) return JOB;
  return {
    ...sizes,
    resizes: resizedText(
      call.kind,
      names.map((parts) => parts.join('/')),
    ),
  };
}
