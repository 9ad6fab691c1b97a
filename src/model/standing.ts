import type { FieldChange, Value } from './values.js';

export interface EditedValue {
  readonly file: string;
  readonly value: Value;
}

/** One value that a run wrote to AWS, and that no rollback has undone. */
export interface StandingChange extends FieldChange {
  readonly run: string;
  /** When the schedfix process that wrote this change began. */
  readonly at: string;
  /** A repair restores what the source meant, and so never owes it an edit. */
  readonly isRepair: boolean;
  /** The migration ran with `--allow unedited-source`, so a person must put this value into the source. */
  readonly isUnedited: boolean;
  /** The file that the run edited, and that has the old text again. Looked for only where the scan cannot see the value. */
  readonly lackedBy?: string;
  /** Under Pulumi: the value that a file which a run edited gives now. A stack shows only what was last stored in it. */
  readonly inProgram?: EditedValue;
}
