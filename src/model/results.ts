import type { Position } from './block.js';
import { hasBlindSpots, type Coverage } from './coverage.js';
import type { Effect } from './effect.js';
import type { Problem } from './errors.js';
import type { Finding, Repair, RuleId } from './finding.js';
import type { WaitingPause } from './migration.js';
import type { HeldBack, Plan } from './plan.js';
import type { StateFormat } from './state.js';
import type { FieldChange, Instant } from './values.js';

/** Something worth knowing that is neither a finding nor a failure. */
export interface Notice {
  readonly message: string;
  readonly position?: Position;
}

export interface StateReport {
  readonly source: string;
  /** `incomplete`: some resources could not be read, or not be compared with AWS. */
  readonly status: 'ok' | 'incomplete' | 'error';
  readonly format?: StateFormat;
  /** The source is a Terraform root module with no state, so only its configuration was checked. */
  readonly configurationOnly?: true;
  /** How many resources were judged. */
  readonly resources?: number;
  /** Why the state could not be read. */
  readonly error?: Problem;
  /** Why the status is `incomplete`. Many resources can share one message. */
  readonly problems?: readonly Problem[];
  readonly notices?: readonly Notice[];
}

/** What the flags that narrow a scan kept out of it. */
export interface Hidden {
  readonly findings: readonly (Pick<Finding<string>, 'rule' | 'severity' | 'source' | 'address'> & {
    readonly flag: '--rule' | '--skip-rule' | '--min-severity';
  })[];
  /** How many resources `--address` kept from being judged. */
  readonly resources: number;
  /** For a migration under `--shard`: how many selected actions are still to be migrated in the other shards. */
  readonly inOtherShards?: number;
}

/** The result of a scan. With `customRules`, `Id` includes their ids. */
export interface ScanResult<Id extends string = RuleId> {
  readonly schemaVersion: 1;
  /** The instant as of which everything was judged. */
  readonly now: Instant;
  readonly states: readonly StateReport[];
  readonly findings: readonly Finding<Id>[];
  /** How many findings an ignore or the baseline kept out of `findings`. */
  readonly suppressed: { readonly ignored: number; readonly baselined: number };
  /** The findings and resources that flags such as `--rule` and `--address` left out. Absent if there are none. */
  readonly hidden?: Hidden;
  readonly notices: readonly Notice[];
  readonly coverage: Coverage;
  /** Set when a Terraform plan is among the targets: what its apply does. */
  readonly effects?: readonly Effect[];
  /** The `effectDays` option, where it was given: how many days `effects` covers in detail. */
  readonly effectDays?: number;
}

/** A result whose findings may also come from `customRules`. */
export type WithOwnRules<Result extends ScanResult, Id extends string> = Omit<Result, 'findings'> &
  Pick<ScanResult<RuleId | Id>, 'findings'>;

export interface PlanResult extends ScanResult {
  readonly plan: Plan;
  /** What the plan does to the runs, with the apply or the pauses that are to follow it. */
  readonly effects: readonly Effect[];
  /** The pauses that are not due yet. Absent if there are none. */
  readonly waiting?: readonly WaitingPause[];
}

/** One value that a run changed. */
export interface Change extends FieldChange {
  readonly source: string;
  readonly address: string;
  readonly target: Repair['target'];
  /** Set where the value changed because the whole action was removed or restored. */
  readonly action?: 'removed' | 'restored';
}

export interface Outcome {
  readonly source: string;
  /**
   * `refused`: nothing was written to the source. `failed`: something may have been written, and `rollback` undoes it.
   * `deferred`: left for later by `limit`. `skipped`: not begun, after too many failures or an interruption.
   */
  readonly status:
    | 'applied'
    | 'already-applied'
    | 'rolled-back'
    | 'already-rolled-back'
    | 'refused'
    | 'failed'
    | 'deferred'
    | 'skipped';
  readonly error?: Problem;
  readonly notes: readonly string[];
}

export interface RunResult {
  readonly schemaVersion: 1;
  /** The run's id, which `rollback` takes. `null` if there was nothing to do. */
  readonly run: string | null;
  /** Whether everything that was due is done. False if a migration holds an action back. */
  readonly ok: boolean;
  readonly states: readonly StateReport[];
  readonly findings: readonly Finding[];
  readonly changes: readonly Change[];
  readonly outcomes: readonly Outcome[];
  /** The changes that the plan left out. */
  readonly heldBack: readonly HeldBack[];
  /**
   * For a rollback: earlier runs that were interrupted, whose work this run took over, and that
   * are not rolled back. `ok` is then false.
   */
  readonly cutOff?: readonly Pick<RunSummary, 'run' | 'sources'>[];
}

/** Why `apply` or `rollback` would refuse an entry. */
export interface Refusal extends Problem {
  readonly source: string;
}

export interface ApplyPreview extends RunResult, Pick<ScanResult, 'effectDays'> {
  readonly plan: Plan;
  /** The entries that `apply` would work on now, in order. */
  readonly pendingSources: readonly string[];
  /** The pending entries whose guards no longer hold. State and AWS are not read for this. */
  readonly refusals: readonly Refusal[];
  /** The scheduled runs that the pending entries add, remove or move. */
  readonly effects: readonly Effect[];
}

export interface RollbackPreview<Run extends string | null = string>
  extends RunResult, Pick<ScanResult, 'effectDays'> {
  readonly run: Run;
  /** The states and files that are not rolled back yet. */
  readonly pendingSources: readonly string[];
  /** The values that the rollback would restore, as state, AWS and the files hold them now. */
  readonly pendingChanges: readonly Change[];
  /** The run's changes in reverse. It is for reading: only `rollback` carries it out. */
  readonly plan: Plan;
  readonly refusals: readonly Refusal[];
  readonly effects: readonly Effect[];
  /** What the rollback would leave unchanged, and why. */
  readonly notices: readonly Notice[];
}

export interface RunSummary {
  readonly run: string;
  /** When the run was last applied. */
  readonly appliedAt: string;
  readonly status:
    | 'applied'
    | 'partly-applied'
    | 'interrupted'
    | 'rolled-back'
    | 'partly-rolled-back'
    | 'nothing-written'
    | 'unreadable';
  /** The states and files that the run wrote to. */
  readonly sources: readonly string[];
  /** The other states and files of its plan, if any are left: the run stopped before them, or they were refused. */
  readonly unreached?: readonly string[];
  /** The migration file that the run was planned from, if any. */
  readonly migration?: string;
  /** Set where the run edited only the source, as `--via source` does. */
  readonly via?: 'source';
}

/** Whether every state was read, and checked in full. Under `strict`, also whether nothing is unknown or unread. */
export function isComplete({
  states,
  coverage,
}: Pick<ScanResult, 'states'> & Partial<Pick<ScanResult, 'coverage'>>): boolean {
  return states.every(({ status }) => status === 'ok') && !(coverage?.strict && hasBlindSpots(coverage));
}
