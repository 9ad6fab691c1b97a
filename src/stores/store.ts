import { hostname, userInfo } from 'node:os';
import type { AwsCredentialIdentityProvider } from '../model/access.js';
import type { Env } from '../model/env.js';
import type { Notice } from '../model/results.js';
import type { State } from '../model/state.js';
import type { VarFlag } from '../model/variables.js';

/** How S3 encrypts an object under a KMS key, in the words of a put. */
export interface KmsKey {
  readonly ServerSideEncryption: 'aws:kms' | 'aws:kms:dsse';
  readonly SSEKMSKeyId?: string;
  readonly BucketKeyEnabled?: boolean;
}

/** A state's bytes exactly as the store holds them, so gzip and UTF-16 are still undecoded. */
export interface Snapshot {
  readonly bytes: Buffer;
  /** The store keeps these bytes encrypted, so they must never reach the disk. */
  readonly encrypted?: boolean;
  /** Set where S3 does that encrypting. A copy may then be kept in S3, under the same key. */
  readonly kmsKey?: KmsKey;
  /** The object's version, in a bucket that keeps versions. */
  readonly versionId?: string;
  readonly notices?: readonly Notice[];
}

export interface LockRequest {
  /** A UUID. The journal has it before the lock is taken. */
  readonly id: string;
  /** The ids of locks that dead schedfix processes left behind. Only these may be removed. */
  readonly abandoned: ReadonlySet<string>;
}

/** A state while its owner's own lock is held. Only `apply/` holds one. */
export interface LockedState {
  read(): Promise<Snapshot>;
  /** Throws `stale-digest` if the owner would refuse what `read` last returned. */
  checkDigest(): Promise<void>;
  /** Stores `bytes` if the state is still what `read` last returned, else throws `state-changed`. */
  replace(bytes: Buffer): Promise<void>;
  /** Brings a digest or checksum in line with the stored bytes, after a crash between the two. */
  settle(): Promise<void>;
  /** Must work after an abort, too. */
  release(): Promise<void>;
}

/** A resource that the owner's tool plans to change. */
export interface PendingChange {
  readonly address: string;
  /** For an update in place, where the tool says: the innermost names of what differs. */
  readonly attributes?: readonly string[] | undefined;
}

/** Where one state lives. A store knows bytes and locks, and nothing of resources. */
export interface Store {
  /** Takes no lock and writes nothing. */
  read(): Promise<Snapshot>;
  /** Earlier versions of the state, newest first, read as they are asked for. */
  history(): AsyncIterable<{ readonly source: string; readonly bytes: Buffer }>;
  /** Throws `state-locked` if a Pulumi update holds the state, which it rewrites at every step. Takes no lock. */
  checkIdle(state: Pick<State, 'lineage'>): Promise<void>;
  /**
   * The `addresses` that the owner's tool plans to change. Only a store behind a tool can say. Writes nothing.
   * `detailed` are those whose attributes are worth another run of the tool. `removed` may be in neither the state nor the source.
   */
  pending(
    addresses: readonly string[],
    inputs: readonly VarFlag[],
    detailed: readonly string[],
    removed?: readonly string[],
  ): Promise<PendingChange[]>;
  /** Throws `state-locked`, naming the holder and the command that frees it. Never waits or forces. */
  lock(request: LockRequest): Promise<LockedState>;
}

/** What a store implements. It leaves out what it lacks, such as a digest or earlier versions. */
export interface StoreParts
  extends Pick<Store, 'read'>, Partial<Pick<Store, 'history' | 'checkIdle' | 'pending'>> {
  lock(request: LockRequest): Promise<LockedParts>;
}
export type LockedParts = Pick<LockedState, 'read' | 'replace'> & Partial<LockedState>;

/** What every store in one run shares. */
export interface StoreContext {
  /** The folder that relative paths start from. */
  readonly cwd: string;
  readonly signal?: AbortSignal;
  /** The bytes of the target `-`. */
  readonly stdin?: () => Promise<Buffer>;
  /** Credentials and home region for the state bucket and its lock table. */
  readonly stateAccess: () => Promise<{
    credentials: AwsCredentialIdentityProvider;
    region: string;
    profile?: string;
    env?: Env;
  }>;
  /** The variables of the target whose state this is. */
  readonly env?: Env;
  /** The context for one state or folder, with the `env` of the target that covers it. */
  readonly within?: (source: string) => Promise<StoreContext>;
}

/** Who we are, for the locks that we take. */
export function ourselves(): { username: string; hostname: string } {
  try {
    return { username: userInfo().username, hostname: hostname() };
  } catch {
    // Containers often run under a user id that has no name.
    return { username: 'unknown', hostname: hostname() };
  }
}
