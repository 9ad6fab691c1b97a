import type { LiveRef } from '../model/plan.js';
import type { LiveKind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';

/** The keys of a resource that was found in AWS, which takes knowing them all. */
export function liveRef<S extends Subject<LiveKind>>({
  kind,
  identity,
  place,
  address,
}: S): LiveRef<S['kind']> {
  const { partition, account, region } = place;
  if (!identity || !partition || !account || !region) throw new Error(`${address} has no place in AWS.`);
  return { kind, identity, scope: { partition, account, region } } as LiveRef<S['kind']>;
}
