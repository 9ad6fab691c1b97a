import type { Location } from '../model/location.js';
import type { AnyAwsStep, EditStep, Reversal } from '../model/plan.js';
import type { Shard } from '../model/shard.js';
import type { StateEdit } from '../model/state.js';

/** In a bucket, a process's exclusive hold on its shard of a run. It lasts while the process keeps writing to its journal. */
export interface Claim {
  readonly id: string;
  /** After this long a silence, another runner may take the run over. */
  readonly seconds: number;
  /** Tells apart runners that have the same host name. */
  readonly machine: string | null;
  /** `null` for the whole run. */
  readonly shard: Shard | null;
}

/** The first line of a journal: who wrote it, and from where. */
export interface Header {
  readonly format: 'schedfix-journal';
  readonly version: 1 | 2 | 3;
  readonly command: 'apply' | 'rollback';
  readonly startedAt: string;
  readonly host: string;
  readonly pid: number;
  /** The folder that the paths of states start from. */
  readonly cwd: string;
  /** The relative path from the data folder to `cwd`, if the data folder is inside `cwd`, so that both can move together. */
  readonly cwdFromData: string | null;
  readonly claim?: Claim;
}

export interface StateWrite {
  readonly type: 'state-write';
  readonly source: string;
  readonly location: Location;
  readonly lineage: string | null;
  readonly edits: readonly StateEdit[];
  readonly undo: readonly StateEdit[];
  /** The addresses of the resources that the write takes out, or puts back. */
  readonly removed?: readonly string[];
  readonly restored?: readonly string[];
  /** The backup that holds the records of those resources, and nothing else of the state. */
  readonly excerpts?: string;
  readonly beforeHash: string;
  readonly afterHash: string;
  /** Relative to the run's folder. `null` for an encrypted state that got none, and for the new file of `--output`. */
  readonly backup: string | null;
  /** The version of the object in S3 that the write replaces, where the bucket keeps versions. */
  readonly versionId?: string;
}

export interface AwsWrite {
  readonly type: 'aws-write';
  readonly source: string;
  /** Its `before` is what was read just before the write. */
  readonly step: AnyAwsStep;
}

export interface ConfigurationWrite {
  readonly type: 'configuration-write';
  readonly source: string;
  readonly steps: readonly EditStep[];
  /** A file in which a single value is edited may hold secrets, and is not copied. */
  readonly backup: string | null;
  readonly reversal?: Reversal;
  /** The backup of the removed text that the steps identify only by its digest. */
  readonly cuts?: string;
}

/** A write that Pulumi makes itself, so that nobody can tell beforehand which bytes it will store. */
export interface PulumiWrite {
  readonly type: 'pulumi-write';
  readonly source: string;
  readonly operation: 'refresh' | 'update';
  readonly location: Location;
  readonly lineage: string | null;
  readonly urns: readonly string[];
  /** Reverses the outputs that it is expected to store. */
  readonly undo: readonly StateEdit[];
  readonly backup: string;
}

/** How an attempt left a stack, with its true inputs. The next attempt must find this hash. */
export interface PulumiOutcome {
  readonly type: 'pulumi-outcome';
  readonly source: string;
  readonly hash: string;
  readonly undo: readonly StateEdit[];
}

/** Stored before the write that it announces, which a kill may then have prevented. */
export type Write = StateWrite | AwsWrite | ConfigurationWrite | PulumiWrite;

export type JournalRecord =
  | Write
  | PulumiOutcome
  | { readonly type: 'lock'; readonly source: string; readonly location: Location; readonly id: string }
  | { readonly type: 'unlock'; readonly source: string; readonly id: string }
  /** The write last announced for this source is known not to have happened, or was taken back. */
  | { readonly type: 'withdrawn'; readonly source: string }
  /** The edit of a Pulumi program or its configuration has passed its previews, or needs none. */
  | { readonly type: 'proved'; readonly source: string }
  /** The state was found whole, or was mended, after the unfinished `write` of an earlier process. */
  | { readonly type: 'inspected'; readonly source: string; readonly write: string }
  | { readonly type: 'applied' | 'rolled-back'; readonly source: string }
  | { readonly type: 'failed'; readonly source: string; readonly code: string }
  /** The process wrote nothing more. A journal without it is still being written, or was cut off by a kill. */
  | {
      readonly type: 'end';
      /** Another runner ended the journal. Its own process can announce nothing more, but may still hold a lock. */
      readonly takenOver?: true;
    };

/** What one process did to a run. A run that is resumed or rolled back has several. */
export interface Journal {
  /** The name of its file. */
  readonly name: string;
  readonly header: Header;
  readonly records: readonly JournalRecord[];
  /** For a journal in a bucket that is not yet closed: its last part's number, and the milliseconds since that part was stored. */
  readonly pulse?: { readonly part: number; readonly silence: number };
}
