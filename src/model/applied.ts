import type { FieldChange, Value } from './values.js';

export interface EditedValue {
  readonly file: string;
  readonly value: Value;
}

/** One value that a run wrote to AWS, and that no rollback has undone. */
export interface AppliedChange extends FieldChange {
  readonly run: string;
  /** When the schedfix process that wrote this change began. */
  readonly at: string;
  /** The change was a repair. A repair restores what the source meant, so the source needs no edit. */
  readonly isRepair: boolean;
  /** The migration ran with `--allow unedited-source`, so a person must put this value into the source. */
  readonly isUnedited: boolean;
  /** The file that the run edited, if that file has the old text again. Checked only where the scan cannot evaluate the value. */
  readonly lackedBy?: string;
  /** Under Pulumi: the value that the edited file gives now. A stack cannot show that: it has only what was last stored in it. */
  readonly inProgram?: EditedValue;
}
