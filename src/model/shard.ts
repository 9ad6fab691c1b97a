import { sha256 } from './hash.js';

/** One of `count` parts of a fleet, counted from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** Depends on the source alone, so a state keeps its shard as others come and go. */
export function isInShard(source: string, shard: Shard | undefined): boolean {
  return !shard || (Number.parseInt(sha256(source).slice(0, 8), 16) % shard.count) + 1 === shard.index;
}
