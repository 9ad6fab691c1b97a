import type { AccessOptions } from '../aws/accounts.js';
import type { Listener } from '../model/events.js';
import type { Target } from '../model/location.js';
import type { PulumiStack } from '../model/pulumi-stack.js';
import type { Settings } from '../model/settings.js';
import type { Shard } from '../model/shard.js';

/** What every library function takes. An option does what the flag of its name does. */
export interface CommonOptions extends AccessOptions {
  /** By default the targets in the settings, else `.`. `apply` and `rollback` take from them only each state's `env`. */
  readonly targets?: readonly (string | Target | PulumiStack)[];
  /** The path of a settings file, or its content. By default `schedfix.yaml`, if there is one. */
  readonly settings?: string | Settings;
  readonly concurrency?: number;
  /** `false` is `--no-lock-table`. */
  readonly lockTable?: string | false;
  readonly shard?: Shard;
  /** Where journals and backups are kept. By default `.schedfix`. */
  readonly dataDir?: string;
  /** How many days of a plan's effects are listed run by run. By default 14. */
  readonly effectDays?: number;
  /** The folder that relative paths start from. */
  readonly cwd?: string;
  /** Gives the bytes of the target `-`. */
  readonly stdin?: () => Promise<Buffer>;
  readonly signal?: AbortSignal;
  readonly onEvent?: Listener;
}

/**
 * How many small objects, or regions, a scan reads at once. Such a read is nearly all waiting. AWS limits calls for each
 * account and region, and each of those gets one call at a time to a service, whatever this is.
 */
export function readsAtOnce({ concurrency = 64 }: CommonOptions): number {
  return concurrency;
}
