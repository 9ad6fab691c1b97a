import type { ActionKind } from '../model/resource.js';
import type { Connection } from './connection.js';
import type { ScalingApi } from './scaling-api.js';

/** Loads a service's SDK package, which is slow, only once an action of its kind turns up. */
export async function openScalingApi(aws: Connection, kind: ActionKind): Promise<ScalingApi<ActionKind>> {
  if (kind === 'group-schedule') return (await import('./group-api.js')).groupApi(aws);
  return (await import('./target-api.js')).targetApi(aws);
}
