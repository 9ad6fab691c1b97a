import type { ActionKind, Identity, Kind, Place } from './resource.js';

type Named<K extends Kind> = { [P in K]: { readonly kind: P; readonly identity: Identity<P> } }[K];

export function placeKey({ partition, account, region }: Place): string {
  return JSON.stringify([partition, account, region]);
}

/** Names, within one place, the group or scalable target that an action resizes. */
export function parentKey(action: Named<ActionKind>): string {
  if (action.kind === 'group-schedule') return JSON.stringify([action.identity.group]);
  const { namespace, resourceId, dimension } = action.identity;
  return JSON.stringify([namespace, resourceId, dimension]);
}

/** Names one live action, anywhere. */
export function actionKey(place: Place, action: Named<ActionKind>): string {
  return `${placeKey(place)}${parentKey(action)}${action.identity.name}`;
}

export function hasIdentity<R extends { readonly identity: object | null }>(
  resource: R,
): resource is R & { readonly identity: NonNullable<R['identity']> } {
  return resource.identity !== null;
}
