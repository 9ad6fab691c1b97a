import type { Field } from './values.js';

export interface Position {
  readonly file: string;
  /** Counted from 1. */
  readonly line: number;
}

/** A stretch of text, in UTF-16 code units. `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** An argument written directly in a block, from its name to the end of its value. */
export interface ArgumentSpan extends Span {
  readonly name: string;
  readonly valueStart: number;
  /** Absent where the value is computed. */
  readonly literal?: string | number | boolean | null;
}

/** What an edit must know of a block's syntax. Offsets count from the start of the block's text. */
export interface Layout {
  readonly syntax: 'hcl' | 'json';
  /** The file's line ending, which a one-line block does not show. */
  readonly newline: string;
  readonly arguments: readonly ArgumentSpan[];
  /** HCL's strings, heredocs and comments, in which brackets and `=` mean nothing. */
  readonly verbatim: readonly Span[];
}

/** The Terraform `resource` block that declares a resource. All its instances share one. */
export interface Block extends Position {
  /** The block's exact source text, which is all that an edit or its diff needs. */
  readonly text: string;
  /** Part of a module that Terraform installed, and would overwrite. */
  readonly downloaded: boolean;
  readonly attributes: Partial<Record<Field, Position>>;
  /** Or why the text alone does not allow an edit. */
  readonly layout: Layout | 'overridden' | 'not-utf-8';
}
