import type {
  ActionKind,
  Identity,
  Kind,
  LiveKind,
  Named,
  ParentKind,
  Place,
  Resource,
  Values,
} from '../model/resource.js';
import { ACTION_KINDS, actionSpec, isAction, isParent, SPECS, standsAlone } from './index.js';

// Each part of a key ends in a NUL, which no name in AWS can hold.

export function placeKey({ partition, account, region }: Place): string {
  return `${partition ?? ''}\0${account ?? ''}\0${region ?? ''}\0`;
}

/** Identifies a resource within one account and region. */
export function nameKey({ kind, identity }: Named<Kind>): string {
  const parts: Readonly<Record<string, string>> = identity;
  let key = `${kind}\0`;
  for (const part in SPECS[kind].identity) key += `${parts[part] ?? ''}\0`;
  return key;
}

/** Names a resource among all accounts and regions. */
export function refKey(ref: Named<Kind> & { readonly scope: Place }): string {
  return placeKey(ref.scope) + nameKey(ref);
}

/** The group or scalable target that AWS keeps an action on. */
export function parentOf({ kind, identity }: Named<ActionKind>): Named<ParentKind> | undefined {
  return actionSpec(kind).parent?.of(identity);
}

/**
 * Tells an action from others that resize the same resource. A scaling action's name is
 * enough. A Scheduler schedule needs `GROUP/NAME`.
 */
export function memberKey({ kind, identity }: Named<LiveKind>): string {
  if (!standsAlone(kind)) return identity.name;
  const parts: Readonly<Record<string, string>> = identity;
  return Object.keys(SPECS[kind].identity)
    .map((part) => parts[part])
    .join('/');
}

/** A placeholder action with an empty name, used to ask AWS for all the actions on a group or target. */
export function anyActionOn(resource: Resource | Named<ParentKind>): Named<ActionKind> | undefined {
  if (!isParent(resource) || !hasIdentity(resource)) return undefined;
  return ACTION_KINDS.map((kind) => actionSpec(kind).parent?.on(resource, '')).find(Boolean) ?? undefined;
}

/** The key that a group or scalable target shares with its actions, within one account and region. Any other resource has its own. */
export function familyKey(named: Named<Kind>): string {
  return nameKey((isAction(named) && parentOf(named)) || named);
}

/** Like `familyKey`, except that a resource such as an ECS service gets the key of the group or target that resizes it. */
export function scalingKey(named: Named<Kind> & { readonly stored?: Values<Kind> | null }): string {
  const spec: {
    scaledThrough?(identity: Identity<Kind>, stored: Values<Kind> | null): Named<ParentKind> | null;
  } = SPECS[named.kind];
  return familyKey(spec.scaledThrough?.(named.identity, named.stored ?? null) ?? named);
}

export function hasIdentity<R extends { readonly identity: object | null }>(
  resource: R,
): resource is R & { readonly identity: NonNullable<R['identity']> } {
  return resource.identity !== null;
}

/** How a schedule's `resizes` names this resource, such as `node-group:CLUSTER/NAME`. Only for kinds with `resizedAs`. */
export function resizedNameOf({ kind, identity }: Named<Kind>): string | undefined {
  const spec: { resizedAs?(identity: Identity<Kind>): string } = SPECS[kind];
  return spec.resizedAs?.(identity);
}
