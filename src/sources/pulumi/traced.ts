// A value of a Pulumi program or of its configuration, traced to the place where it is written.
import { formatPosition, type Position } from '../../model/block.js';
import type { ValueEdit, ValuePath } from '../../model/plan.js';
import type { SourceFile } from '../editor.js';

export interface ValueEditor extends SourceFile {
  /** The edit that writes a value in the style of the file. `undefined` removes the value. */
  editTo(path: ValuePath, value: string | number | undefined): ValueEdit;
  lineOf(edit: ValueEdit): number;
}

export interface ProgramFile {
  /** Relative to the working folder. */
  readonly name: string;
  readonly realPath: string;
  readonly editor: ValueEditor;
  /** Why the file must not be edited. */
  readonly refusal?: string;
}

/** The file and path at which an edit sets a value. The path's last key may not exist yet. */
export interface ValueLocation {
  readonly file: ProgramFile;
  readonly path: ValuePath;
}

export interface Literal {
  readonly type: 'literal';
  /** `undefined` for a key that is missing. */
  readonly value: string | number | boolean | null | undefined;
  readonly at: Position;
  readonly home?: ValueLocation;
  /** The value was not traced through the program, and is only the most likely match. */
  readonly isGuess?: boolean;
  /** The key must not be removed: the program would fail, or fall back to a default. */
  readonly isRequired?: boolean;
  /** Set on a default value: the missing key that would override the default. */
  readonly override?: ValueLocation;
  /** The value's configuration key is missing from the stack's file. */
  readonly isUnsetForStack?: boolean;
  /** Set on a string that the program builds, such as `0 ${hour} * * *`. */
  readonly fragments?: readonly Fragment[];
}

/** A piece of a built string. `text` comes from the value of `source`, at the offset `start`. */
export interface Fragment {
  readonly text: string;
  readonly source: Literal;
  readonly start: number;
}

/** An object or a list. */
export interface TracedCollection {
  readonly type: 'collection';
  readonly members: ReadonlyMap<string, Traced>;
  readonly isList?: boolean;
  readonly at: Position;
  readonly home?: ValueLocation;
  /** What may add further members, such as a spread of a computed object. */
  readonly rest?: Untraced;
  /** The objects that are spread into this object. */
  readonly spreads?: readonly TracedCollection[];
}

export interface Untraced {
  readonly type: 'untraced';
  readonly at: Position;
  /** Follows the argument's name in a sentence, as in "is a secret, at Pulumi.dev.yaml:4. ...". */
  readonly reason: string;
  /** The program computes the value in a way that is not traced, perhaps from its configuration. */
  readonly isComputed?: boolean;
  /** The literals that the value may come from. */
  readonly candidates?: readonly Literal[];
}

export type Traced = Literal | TracedCollection | Untraced;

/** A value that is written nowhere, such as the name of the stack. */
export function literal(at: Position, value: Literal['value']): Literal {
  return { type: 'literal', value, at };
}

export function required(value: Traced): Traced {
  return value.type === 'literal' ? { ...value, isRequired: true } : value;
}

/** `''` unless the value is a string. */
export function stringIn(value: Traced): string {
  return value.type === 'literal' && typeof value.value === 'string' ? value.value : '';
}

export function membersOf(value: Traced): ReadonlyMap<string, Traced> {
  return value.type === 'collection' ? value.members : new Map();
}

export function untraced(at: Position, reason: string): Untraced {
  return { type: 'untraced', at, reason };
}

export function computed(at: Position): Untraced {
  const reason = `is computed at ${formatPosition(at)}. Make the change by hand.`;
  return { ...untraced(at, reason), isComputed: true };
}

export function isNullish(value: Traced): value is Literal & { readonly value: null | undefined } {
  return value.type === 'literal' && (value.value ?? null) === null;
}

/** A missing key is placed beside the key `kin`, even if `kin` comes from an object that is spread into `owner`. */
export function memberAt(owner: Traced, key: string, kin = ''): Traced {
  if (owner.type === 'untraced') return owner;
  if (owner.type === 'literal') return isNullish(owner) ? literal(owner.at, undefined) : computed(owner.at);
  const member = owner.members.get(key) ?? owner.rest;
  if (member) return member;
  const relative = owner.members.get(kin);
  const spread =
    relative && owner.spreads?.findLast(({ members, home }) => home && members.get(kin) === relative);
  const { at, home, isList } = spread ?? owner;
  return {
    type: 'literal',
    value: undefined,
    at,
    ...(home && !isList && { home: { file: home.file, path: [...home.path, key] } }),
  };
}

/** `given ?? fallback`. All stacks share the default of a configuration key, so an edit sets the key for its own stack. */
export function orDefault(given: Traced, fallback: Traced): Traced {
  if (!isNullish(given)) return isNullish(fallback) ? given : required(given);
  if (fallback.type !== 'literal' || !given.home) return fallback;
  return given.isUnsetForStack ? { ...fallback, home: given.home } : { ...fallback, override: given.home };
}

export function homeKey({ file, path }: ValueLocation): string {
  return JSON.stringify([file.realPath, path]);
}
