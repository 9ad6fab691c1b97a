import type { ActionKind, Identity, Place } from './resource.js';

/** What names an action within one place. */
export type ActionName = {
  [K in ActionKind]: { readonly kind: K; readonly identity: Identity<K> };
}[ActionKind];

export function placeKey({ partition, account, region }: Place): string {
  return JSON.stringify([partition, account, region]);
}

/** Names, within one place, the group or scalable target that an action resizes. */
export function parentKey(action: ActionName): string {
  if (action.kind === 'group-schedule') return JSON.stringify([action.identity.group]);
  const { namespace, resourceId, dimension } = action.identity;
  return JSON.stringify([namespace, resourceId, dimension]);
}

/** Names one live action, anywhere. */
export function actionKey(place: Place, action: ActionName): string {
  return `${placeKey(place)}${parentKey(action)}${action.identity.name}`;
}

export function hasIdentity<R extends { readonly identity: object | null }>(
  resource: R,
): resource is R & { readonly identity: NonNullable<R['identity']> } {
  return resource.identity !== null;
}
