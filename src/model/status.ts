import type { ScanResult } from './results.js';
import type { FieldChange } from './values.js';

export type MigrationStatus = 'done' | 'todo' | 'unapplied' | 'owed' | 'waiting' | 'missed' | 'superseded';

export interface ActionStatus {
  readonly source: string;
  readonly address: string;
  /** For a root module with no state: the guessed var file that gives the action. The action may be listed once for each file. */
  readonly varFile?: string;
  readonly status: MigrationStatus;
  /** What is in the way, or what could not be compared. */
  readonly reason: string | null;
}

export interface MigrationReport {
  /** `null` for a program's own steps. */
  readonly file: string | null;
  readonly actions: readonly ActionStatus[];
  /** How many actions in the migration's record were not found in the targets. */
  readonly unchecked: number;
  /** Why steps of a migration that has not been run match no action in the targets. */
  readonly unmatched: readonly string[];
}

/** A change that a Terraform plan or a Pulumi preview makes to a schedule, and that no migration names. */
export interface UnexpectedChange {
  readonly source: string;
  readonly address: string;
  readonly reason: string;
  readonly changes: readonly FieldChange[];
}

export interface StatusResult extends ScanResult {
  /** Whether `status` exits 0: the check was complete, each action is `done`, `waiting` or `superseded`, and `unexpected` is empty. */
  readonly ok: boolean;
  readonly migrations: readonly MigrationReport[];
  readonly unexpected: readonly UnexpectedChange[];
  /** Set when a plan or a preview is among the targets: how many actions its apply should change, and how many it gets right. */
  readonly intended?: { readonly total: number; readonly made: number };
}

export function isSettled({ status }: Pick<ActionStatus, 'status'>): boolean {
  return status === 'done' || status === 'waiting' || status === 'superseded';
}
