import type { Field } from './values.js';

export interface Position {
  readonly file: string;
  /** Counted from 1. */
  readonly line: number;
}

/** A stretch of text, in UTF-16 code units. `end` is exclusive. */
export interface TextRange {
  readonly start: number;
  readonly end: number;
}

export interface Replacement extends TextRange {
  readonly text: string;
}

/** A place in the user's own files where a value can be written. */
export interface EditSite extends Position {
  /** The offset at which a literal ends, or with `key` the block or object that lacks that key. */
  readonly end: number;
  readonly key?: string;
  /** The key is added next to the value that ends at `end`, not inside it: a new line in a var file, say. */
  readonly isBeside?: boolean;
  /** The literal belongs to an argument or key that can be removed. */
  readonly isOptional?: boolean;
  /** Only one literal part of the string is meant: the part after this many interpolations or `%` verbs. */
  readonly run?: number;
  /** A value here hides the literal of the first site, so that literal must be a default which another action goes on reading. */
  readonly isOverride?: boolean;
}

/** One part of a string that a template builds. `"0 ${var.hour} * * *"` has three: `0 `, the hour and ` * * *`. */
export interface Piece {
  readonly text: string;
  readonly isNumber: boolean;
  /** For an interpolated value: where that value is written or computed. */
  readonly position?: Position;
  /** The places where an edit can set the piece, the best first. Empty where the piece is computed. */
  readonly sites: readonly EditSite[];
}

/** A misspelt key, which the module never reads, and the key that the module looks for. */
export interface Misspelling {
  readonly written: string;
  readonly expected: string;
}

/** An argument or key that passes scaling schedules to a module which never reads them. */
export interface UnreadSchedules {
  /** The call, such as `module.cluster`. Empty for the root module. */
  readonly module: string;
  /** The argument, then the keys that lead to the schedules. */
  readonly path: readonly string[];
  readonly position: Position;
}

export function describeUnread({ module, path }: UnreadSchedules): string {
  const what =
    path.length === 1
      ? `the argument "${path.join()}"`
      : `the key "${path.at(-1) ?? ''}" in ${path.slice(0, -1).join('.')}`;
  return `${module || 'The root module'} never reads ${what}.`;
}

/** Where a person would edit a value. It is never in a downloaded module. */
export interface Origin extends Position {
  /** The places where an edit can set the value, the best first. */
  readonly sites: readonly EditSite[];
  /** Set where a template, `format()` or `join()` puts the value together. */
  readonly pieces?: readonly Piece[];
  /** A downloaded module decides the value, so the position is only that of its call. */
  readonly isDownloaded: boolean;
  /** The downloaded module fixes the value, or leaves it out, whatever it is given. */
  readonly lacksInput?: true;
  /** Why schedfix cannot edit the value, worded to follow the argument's name, such as `is computed by max(). …`. */
  readonly whyNotEditable?: string;
  /** Set where the value is written under a misspelt key. The origin's position is then that key's. */
  readonly misspelling?: Misspelling;
}

/** The Terraform `resource` block that declares a resource. All its instances share one. */
export interface Block extends Position {
  /** The offset in the file at which the block ends. */
  readonly end: number;
  /** Part of a module that Terraform installed, and would overwrite. */
  readonly downloaded: boolean;
  readonly attributes: Partial<Record<Field, Position>>;
  /** The block in an override file (`*_override.tf`) that changes this block. schedfix then leaves the values unedited. */
  readonly override?: Position;
  /** The block's file is not UTF-8, so schedfix does not edit it. */
  readonly isOtherEncoding?: true;
}

/** The file and the line, and nothing else of a site or a block. */
export function positionOf({ file, line }: Position): Position {
  return { file, line };
}

export function formatPosition({ file, line }: Position): string {
  return `${file}:${line}`;
}

/** A key that is equal for sites which point at the same literal, or at the same missing key. */
export function placeOf({ file, end, key = '' }: EditSite): string {
  return `${file} ${end} ${key}`;
}

/** Where a value would best be written: in one site, or in one for each piece of its template. */
export function homesOf({ sites, pieces }: Origin): EditSite[] {
  return (pieces ?? [{ sites }]).flatMap((piece) => piece.sites.slice(0, 1));
}
