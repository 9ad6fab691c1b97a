// A value of a Pulumi program or of its configuration, traced to the place where it is written.
import { formatPosition, type Position } from '../../model/block.js';
import type { ValueEdit, ValuePath } from '../../model/plan.js';
import type { SourceFile } from '../editor.js';

export interface ValueEditor extends SourceFile {
  /** The edit that writes a value in the style of the file. `undefined` removes the value. */
  editTo(path: ValuePath, value: string | number | undefined): ValueEdit;
  lineOf(edit: ValueEdit): number;
}

export interface OpenFile {
  /** Relative to the working folder. */
  readonly name: string;
  readonly realPath: string;
  readonly editor: ValueEditor;
  /** Why the file is not edited. */
  readonly refusal?: string;
}

/** Where an edit sets a value. The path's last key may be yet to be added. */
export interface Home {
  readonly file: OpenFile;
  readonly path: ValuePath;
}

export interface Literal {
  readonly type: 'literal';
  /** `undefined` for a key that is missing. */
  readonly value: string | number | boolean | null | undefined;
  readonly at: Position;
  readonly home?: Home;
  /** The program was not followed to the value, which is only the most likely one. */
  readonly isGuess?: boolean;
  /** Without its key the program would fail, or take a default. */
  readonly isRequired?: boolean;
  /** Of a default: the missing key that would override it. */
  readonly override?: Home;
  /** A key of the configuration that the stack's file lacks. */
  readonly isUnsetForStack?: boolean;
  /** Of a text that the program puts together, such as `0 ${hour} * * *`. */
  readonly fragments?: readonly Fragment[];
}

/** A stretch of a template's text, which stands at `start` in the value of `source`. */
export interface Fragment {
  readonly text: string;
  readonly source: Literal;
  readonly start: number;
}

/** An object or a list. */
export interface Collection {
  readonly type: 'collection';
  readonly members: ReadonlyMap<string, Traced>;
  readonly isList?: boolean;
  readonly at: Position;
  readonly home?: Home;
  /** What may give it further members, such as a spread of a computed object. */
  readonly rest?: Untraced;
  /** The objects that are spread into it. */
  readonly spreads?: readonly Collection[];
}

export interface Untraced {
  readonly type: 'untraced';
  readonly at: Position;
  /** Follows the argument's name in a sentence, as in "is a secret, at Pulumi.dev.yaml:4. ...". */
  readonly reason: string;
  /** The program works the value out in some way that is not followed, perhaps from its configuration. */
  readonly isComputed?: boolean;
  /** The values that it may come from. */
  readonly candidates?: readonly Literal[];
}

export type Traced = Literal | Collection | Untraced;

/** A value that is written nowhere, such as the name of the stack. */
export function literal(at: Position, value: Literal['value']): Literal {
  return { type: 'literal', value, at };
}

export function required(value: Traced): Traced {
  return value.type === 'literal' ? { ...value, isRequired: true } : value;
}

/** Empty for all but a string. */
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

/** A missing key belongs in the object that has its `kin`, which may be an object that is spread into `owner`. */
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

export function homeKey({ file, path }: Home): string {
  return JSON.stringify([file.realPath, path]);
}
