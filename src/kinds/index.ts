import { unique } from '../model/collections.js';
import { matchesGlob } from '../model/glob.js';
import type { ActionKind, Kind, LiveKind, ParentKind } from '../model/resource.js';
import type { Field } from '../model/values.js';
import { ecsService } from './ecs-service/index.js';
import { eventRule } from './event-rule/index.js';
import { groupSchedule } from './group-schedule/index.js';
import { group } from './group/index.js';
import type { ActionSpec, AnyLiveSpec, AnyParentSpec, KindSpec, WindowRules } from './kind.js';
import { nodeGroup } from './node-group/index.js';
import { scalableTarget } from './scalable-target/index.js';
import { schedulerSchedule } from './scheduler-schedule/index.js';
import { targetAction } from './target-action/index.js';

export const SPECS: { readonly [K in Kind]: KindSpec<K> } = {
  'group-schedule': groupSchedule,
  'target-action': targetAction,
  group,
  'scalable-target': scalableTarget,
  'ecs-service': ecsService,
  'node-group': nodeGroup,
  'scheduler-schedule': schedulerSchedule,
  'event-rule': eventRule,
};

export const KINDS = Object.keys(SPECS) as readonly Kind[];
export const LIVE_KINDS = KINDS.filter((kind): kind is LiveKind => 'connect' in SPECS[kind]);
export const ACTION_KINDS = KINDS.filter((kind): kind is ActionKind => 'dialect' in SPECS[kind]);
export const OPT_IN_KINDS = ACTION_KINDS.filter(standsAlone);
const PARENT_KINDS = KINDS.filter((kind) => 'label' in SPECS[kind]);
/** The fields that a plan can change, and so the ones that a rollback can restore. */
export const EDITABLE_FIELDS = unique(LIVE_KINDS.flatMap((kind) => liveSpec(kind).editable));

export function isLiveKind(kind: Kind): kind is LiveKind {
  return LIVE_KINDS.includes(kind as LiveKind);
}

export function isActionKind(kind: Kind): kind is ActionKind {
  return ACTION_KINDS.includes(kind as ActionKind);
}

/**
 * Whether `globs` select a kind. An opt-in kind needs a glob that matches no scaling action:
 * `scheduler-*` selects one, `*` does not.
 */
export function reachesKind(globs: readonly string[], kind: Kind): boolean {
  const namesIt = (glob: string): boolean =>
    matchesGlob(glob, kind) && ACTION_KINDS.every((other) => standsAlone(other) || !matchesGlob(glob, other));
  return !standsAlone(kind) || globs.some(namesIt);
}

/** Whether the kind is an action that is not attached to a group or scalable target: an EventBridge schedule or rule. */
export function standsAlone(kind: Kind): boolean {
  return isActionKind(kind) && actionSpec(kind).parent === null;
}

export function isParentKind(kind: Kind): kind is ParentKind {
  return PARENT_KINDS.includes(kind);
}

/** Whether the kind is resized through a group or scalable target, as an ECS service or an EKS node group is. */
export function isScaledThrough(kind: Kind): boolean {
  return 'scaledThrough' in SPECS[kind];
}

export function isAction<R extends { kind: Kind }>(
  resource: R,
): resource is Extract<R, { kind: ActionKind }> {
  return isActionKind(resource.kind);
}

export function isParent<R extends { kind: Kind }>(
  resource: R,
): resource is Extract<R, { kind: ParentKind }> {
  return isParentKind(resource.kind);
}

export function isLive<R extends { kind: Kind }>(resource: R): resource is Extract<R, { kind: LiveKind }> {
  return isLiveKind(resource.kind);
}

export function liveSpec(kind: LiveKind): AnyLiveSpec {
  return SPECS[kind];
}

export function actionSpec(kind: ActionKind): ActionSpec<ActionKind> {
  return SPECS[kind];
}

export function parentSpec(kind: ParentKind): AnyParentSpec {
  return SPECS[kind];
}

export function windowOf(kind: ActionKind): WindowRules {
  return SPECS[kind].window;
}

/** The times that a Put deletes by leaving them out. None for a kind that is no action. */
export function erasedByPut(kind: Kind): WindowRules['erasedByPut'] {
  return isActionKind(kind) ? windowOf(kind).erasedByPut : [];
}

/** Whether AWS changes the field with no apply. */
export function isVolatile(resource: { readonly kind: Kind } | undefined, field: Field): boolean {
  return resource !== undefined && SPECS[resource.kind].volatile.some((volatile) => volatile === field);
}
