import type { ActionKind } from './resource.js';
import type { Sizes, Timing } from './values.js';

/** Identifies an action in a migration's record, however its state is reached. A part that was not known is `null`. */
export interface RecordedIdentity {
  readonly source: string;
  readonly address: string;
  readonly kind: ActionKind;
  readonly name: string | null;
  /** For an EventBridge schedule or rule: its name in AWS, such as `GROUP/NAME`, which does not depend on what it resizes. */
  readonly key?: string | null;
  readonly target: string | null;
  readonly dimension: string | null;
  readonly account: string | null;
  readonly region: string | null;
  /** The root module's path, relative to the record's folder. */
  readonly root: string | null;
  /** The workspace and the var files, which give one root several sets of actions. */
  readonly inputs: readonly string[];
}

/** One action in a migration's record. */
export interface RecordedAction extends RecordedIdentity {
  /** A hash of the steps that gave `after`. */
  readonly steps: string;
  readonly recordedAt: string;
  /** The values that the migration's steps concern. `after` is `null` for a removed action. */
  readonly before: Partial<Timing & Sizes>;
  readonly after: Partial<Timing & Sizes> | null;
}

/** One action that a plan adds to the record. The entry is written, and rolled back, together with `unit`. */
export interface RecordChange {
  readonly unit: string;
  readonly action: RecordedAction;
  /** What the record had for that action. */
  readonly replaces?: RecordedAction;
}

export interface RecordFile {
  readonly file: string;
  readonly actions: readonly RecordedAction[];
}

export interface RecordEdit {
  readonly file: string;
  readonly changes: readonly RecordChange[];
}

export const RECORD_SUFFIX = '.lock.json';

/** `holidays.yaml` has its record in `holidays.lock.json`. */
export function recordBeside(migrationFile: string): string {
  return migrationFile.replace(/\.(ya?ml|json)$/i, '') + RECORD_SUFFIX;
}
