import type { AccessOptions } from '../aws/accounts.js';
import type { Listener } from '../model/events.js';
import type { RuleId, Severity } from '../model/finding.js';
import type { Target } from '../model/location.js';
import type { Settings } from '../model/settings.js';
import type { Shard } from '../model/shard.js';

/** What every library function takes. Each option but the last three does what the flag of its name does. */
export interface CommonOptions extends AccessOptions {
  /** The path of a settings file, or its content. By default `schedfix.yaml`, if there is one. */
  readonly settings?: string | Settings;
  readonly concurrency?: number;
  /** `false` is `--no-lock-table`. */
  readonly lockTable?: string | false;
  readonly shard?: Shard;
  /** The folder that relative paths start from. */
  readonly cwd?: string;
  /** Gives the bytes of the target `-`. */
  readonly stdin?: () => Promise<Buffer>;
  readonly signal?: AbortSignal;
  readonly onEvent?: Listener;
}

export interface ScanOptions extends CommonOptions {
  /** By default the targets in the settings, else `.`. */
  readonly targets?: readonly (string | Target)[];
  readonly offline?: boolean;
  readonly liveFrom?: readonly string[];
  /** The account of resources that have no ARN. */
  readonly account?: string;
  readonly rules?: readonly RuleId[];
  readonly skipRules?: readonly RuleId[];
  readonly addresses?: readonly string[];
  readonly minSeverity?: Severity;
  readonly now?: Date | string;
  readonly deep?: boolean;
  readonly configDir?: string;
  readonly tfPlan?: string;
  readonly previous?: readonly string[];
  readonly workspaces?: readonly string[];
  readonly stacks?: readonly string[] | 'all';
  readonly baseline?: string;
}
