import { Buckets } from './buckets.js';
import { Clock } from './clock.js';
import { accountOf, partitionOf } from './identity.js';
import { LockTables } from './lock-tables.js';
import type { Behaviour } from './options.js';
import { Region } from './region.js';

/** All that the fake remembers. */
export class World {
  readonly #regions = new Map<string, Region>();
  readonly clock = new Clock(() => this.#regions.forEach((region) => region.settle()));
  readonly s3 = new Buckets(this.clock);
  readonly dynamodb = new LockTables();
  /** The ARN behind each access key that AssumeRole gave out. */
  readonly sessions = new Map<string, string>();

  constructor(readonly behaviour: Behaviour) {}

  at(account: string, name: string): Region {
    const key = `${account}/${name}`;
    const region = this.#regions.get(key) ?? new Region(account, name, this.clock, this.behaviour);
    this.#regions.set(key, region);
    return region;
  }

  callerArn(accessKeyId: string, region: string): string {
    const partition = this.behaviour.partition ?? partitionOf(region);
    return this.sessions.get(accessKeyId) ?? `arn:${partition}:iam::${accountOf(accessKeyId)}:user/fake`;
  }
}
