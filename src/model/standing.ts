import type { FieldChange } from './values.js';

/** One value that a run wrote to AWS, and that no rollback has undone. */
export interface StandingChange extends FieldChange {
  readonly run: string;
  /** A repair restores what the source meant, and so never owes it an edit. */
  readonly isRepair: boolean;
  /** The run left the edit of the source to a person. */
  readonly isUnedited: boolean;
}
