// Reconciles a plan with the options of the call that applies it or rolls it back.
import { isDeepStrictEqual } from 'node:util';
import type { CommonOptions } from '../environment/options.js';
import type { Location } from '../model/location.js';
import type { Plan, Entry } from '../model/plan.js';
import { isInShard, type Shard } from '../model/shard.js';

/**
 * A plan that was made for a shard is that shard's share already, configuration files included.
 * Sharding it again would drop those of them whose own names fall elsewhere.
 */
export function shareOf(plan: Plan | null, { shard }: CommonOptions): Shard | null {
  return !shard || isDeepStrictEqual({ ...shard }, { ...plan?.madeWith?.shard }) ? null : shard;
}

export function isOwnShare(source: string, plan: Plan | null, options: CommonOptions): boolean {
  return isInShard(source, shareOf(plan, options) ?? undefined);
}

/**
 * `lockTable` overrides the plan, unless it is the one that the plan was made with.
 * In that case a target's own table won when the plan was made, and must win again.
 */
export function withChosenLockTable(
  location: Location,
  plan: Plan | null,
  { lockTable }: CommonOptions,
): Location {
  if (location.type !== 's3' || lockTable === undefined) return location;
  // A version 1 plan shows the option only in its entries.
  const names = (entry: Entry): boolean =>
    entry.type === 'state' && entry.location.type === 's3' && entry.location.lockTable === lockTable;
  const isPlanned = plan?.madeWith ? plan.madeWith.lockTable === lockTable : plan?.entries.some(names);
  return { ...location, lockTable: isPlanned ? (location.lockTable ?? lockTable) : lockTable };
}
