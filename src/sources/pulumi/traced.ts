// A value of a Pulumi program or of its configuration, traced to the place where it is written.
import type { Position } from '../../model/block.js';
import type { ValueEdit, ValuePath } from '../../model/plan.js';
import type { SourceFile } from '../editor.js';

export interface ValueEditor extends SourceFile {
  /** The edit that writes a value in the style of the file. `undefined` removes the value. */
  editTo(path: ValuePath, value: string | number | undefined): ValueEdit | undefined;
  lineOf(edit: ValueEdit): number;
}

export interface OpenFile {
  /** Relative to the working folder. */
  readonly name: string;
  readonly realPath: string;
  readonly editor: ValueEditor;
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

export function untraced(at: Position, reason: string): Untraced {
  return { type: 'untraced', at, reason };
}

export function computed(at: Position): Untraced {
  const reason = `is computed at ${at.file}:${at.line}. Make the change by hand.`;
  return { ...untraced(at, reason), isComputed: true };
}

export function isMissing(value: Traced): value is Literal & { readonly value: null | undefined } {
  return value.type === 'literal' && (value.value ?? null) === null;
}

/** A missing key belongs in the object that has one of its `kin`, which may be an object that is spread into `owner`. */
export function memberOf(owner: Traced, key: string, kin: readonly string[] = []): Traced {
  if (owner.type === 'untraced') return owner;
  if (owner.type === 'literal')
    return isMissing(owner) ? { type: 'literal', value: undefined, at: owner.at } : computed(owner.at);
  const member = owner.members.get(key) ?? owner.rest;
  if (member) return member;
  const relative = kin.find((name) => owner.members.has(name)) ?? '';
  const spread = owner.spreads?.findLast(
    ({ members, home }) =>
      home && members.has(relative) && members.get(relative) === owner.members.get(relative),
  );
  const { at, home, isList } = spread ?? owner;
  return {
    type: 'literal',
    value: undefined,
    at,
    ...(home && !isList && { home: { file: home.file, path: [...home.path, key] } }),
  };
}

/** `given ?? fallback`. A default may be shared, so an edit overrides it where `given` is missing. */
export function orDefault(given: Traced, fallback: Traced): Traced {
  if (!isMissing(given)) return given;
  return fallback.type === 'literal' && given.home ? { ...fallback, home: given.home } : fallback;
}

export function homeKey({ file, path }: Home): string {
  return JSON.stringify([file.realPath, path]);
}
