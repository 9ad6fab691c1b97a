import type { LiveRef } from '../model/plan.js';
import type { Kind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';

/** The keys of a resource that was found in AWS, which takes knowing them all. */
export function liveRef<K extends Kind>({ kind, identity, place, address }: Subject<K>): LiveRef<K> {
  const { partition, account, region } = place;
  if (!identity || !partition || !account || !region) throw new Error(`${address} has no place in AWS.`);
  return { kind, identity, scope: { partition, account, region } };
}
