import type { AccessOptions } from '../aws/accounts.js';
import type { Listener } from '../model/events.js';
import type { Settings } from '../model/settings.js';
import type { Shard } from '../model/shard.js';

/** What every library function takes. An option does what the flag of its name does. */
export interface CommonOptions extends AccessOptions {
  /** The path of a settings file, or its content. By default `schedfix.yaml`, if there is one. */
  readonly settings?: string | Settings;
  readonly concurrency?: number;
  /** `false` is `--no-lock-table`. */
  readonly lockTable?: string | false;
  readonly shard?: Shard;
  /** Where journals and backups are kept. By default `.schedfix`. */
  readonly dataDir?: string;
  /** The folder that relative paths start from. */
  readonly cwd?: string;
  /** Gives the bytes of the target `-`. */
  readonly stdin?: () => Promise<Buffer>;
  readonly signal?: AbortSignal;
  readonly onEvent?: Listener;
}
