// What actions resize. An EventBridge schedule names that in its `resizes` value, as `KIND:NAME`.
import type { Named, ParentKind } from '../model/resource.js';
import { hasComputedPart } from './computed-parts.js';
import { nameKey } from './keys.js';

/** What a schedule acts on. `job` covers every EventBridge target that is not a known resizing call, such as a Lambda function. */
export type ResizedKind =
  ParentKind | 'ecs-service' | 'node-group' | 'database' | 'database-cluster' | 'instance' | 'job';

/** `bounds`: a minimum, a maximum and a desired capacity. `count`: one number. `switch`: 0 for stopped, or 1 for running. */
export type Sizing = 'bounds' | 'count' | 'switch';

interface ResizedSpec {
  /** The kind's short name for a sentence, and its full name for a heading. */
  readonly noun: string;
  readonly title: string;
  readonly sizing: Sizing;
  /** The group or scalable target whose scheduled actions also resize this resource. */
  parent?(name: string): Named<ParentKind>;
}

export const RESIZED: Readonly<Record<ResizedKind, ResizedSpec>> = {
  group: {
    noun: 'group',
    title: 'Auto Scaling group',
    sizing: 'bounds',
    parent: (name) => ({ kind: 'group', identity: { name } }),
  },
  'scalable-target': { noun: 'scalable target', title: 'Scalable target', sizing: 'bounds' },
  'ecs-service': {
    noun: 'service',
    title: 'ECS service',
    sizing: 'count',
    parent: (resourceId) => ({
      kind: 'scalable-target',
      identity: { namespace: 'ecs', resourceId, dimension: 'ecs:service:DesiredCount' },
    }),
  },
  'node-group': { noun: 'node group', title: 'EKS node group', sizing: 'bounds' },
  database: { noun: 'database', title: 'RDS database', sizing: 'switch' },
  'database-cluster': { noun: 'database cluster', title: 'RDS cluster', sizing: 'switch' },
  instance: { noun: 'instance', title: 'EC2 instance', sizing: 'switch' },
  job: { noun: 'job', title: 'Jobs', sizing: 'bounds' },
};

export interface Resized {
  readonly kind: ResizedKind;
  /** `null` where the configuration computes it, and for a job. */
  readonly name: string | null;
}

/** One call can start or stop several instances. */
const BETWEEN_NAMES = ', ';

export function resizedText(kind: ResizedKind, names: readonly string[]): string {
  return `${kind}:${names.toSorted().join(BETWEEN_NAMES)}`;
}

export function parseResized(text: string | null | undefined): Resized {
  const [, kind = 'job', name = null] = /^([\w-]+):(.*)$/s.exec(text ?? '') ?? [];
  return { kind: kind as ResizedKind, name: name === null || hasComputedPart(name) ? null : name };
}

/** Splits the name of several instances: `i-1, i-2` gives `i-1` and `i-2`. Any other name stays whole. */
export function partsOfName({ kind, name }: Resized): string[] {
  if (name === null) return [];
  return kind === 'instance' ? name.split(BETWEEN_NAMES) : [name];
}

export function parentBehind(text: string | null | undefined): Named<ParentKind> | undefined {
  const { kind, name } = parseResized(text);
  return name === null ? undefined : RESIZED[kind].parent?.(name);
}

/** The `familyKey` of what is resized. `undefined` for a job, and where the name is computed. */
export function resizedKey(text: string | null | undefined): string | undefined {
  if (!text || parseResized(text).name === null) return undefined;
  const parent = parentBehind(text);
  return parent ? nameKey(parent) : `${text}\0`;
}

/** Whether runs set a task count or start and stop something. No minimum or maximum limits such a run. */
export function ignoresBounds(text: string | null | undefined): boolean {
  return Boolean(text) && RESIZED[parseResized(text).kind].sizing !== 'bounds';
}

/** Whether runs stop and start something that has no size, such as a database. */
export function switches(text: string | null | undefined): boolean {
  return RESIZED[parseResized(text).kind].sizing === 'switch';
}

/** The kind of group or target that may stand behind what is resized. EKS makes a group for each node group. */
export function parentKindBehind(text: string | null): ParentKind | undefined {
  return parseResized(text).kind === 'node-group' ? 'group' : parentBehind(text)?.kind;
}
