import type { Field } from './values.js';

export interface Position {
  readonly file: string;
  /** Counted from 1. */
  readonly line: number;
}

/** The Terraform `resource` block that declares a resource. All its instances share one. */
export interface Block extends Position {
  /** The block's exact source text, which is all that an edit or its diff needs. */
  readonly text: string;
  /** Part of a module that Terraform installed, and would overwrite. */
  readonly downloaded: boolean;
  readonly attributes: Partial<Record<Field, Position>>;
}
