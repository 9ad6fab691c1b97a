import type { Primitive } from '../../hcl/tree.js';
import { cached } from '../../model/collections.js';
import { sha256 } from '../../model/hash.js';

/** The value of an expression. A known collection may hold unknown items. */
export type Evaluated = Primitive | Sequence | Mapping | NameOf | Unknown;

/** Terraform's types. In the type of a value, `any` marks a part whose type is not known. */
export type Type =
  | { readonly kind: 'any' | 'string' | 'number' | 'bool' }
  | { readonly kind: 'list' | 'set' | 'map'; readonly element: Type }
  | { readonly kind: 'tuple'; readonly elements: readonly Type[] }
  | {
      readonly kind: 'object';
      readonly attributes: ReadonlyMap<string, Type>;
      /** In a constraint: the value of each `optional()` attribute that is left out. */
      readonly defaults?: ReadonlyMap<string, Evaluated>;
    };

export const ANY: Type = { kind: 'any' };

/** A value that the configuration alone does not give. */
export class Unknown {
  constructor(
    /** What is missing, worded to follow "needs", such as `var.schedules`. It never quotes a value. */
    readonly cause: string,
    /** Describes how the value is computed. Two unknowns with the same formula are equal, whatever they turn out to be. */
    readonly formula?: string,
  ) {}
}

/** A string that is partly known. */
export class Sketch extends Unknown {
  constructor(
    { cause, formula }: Unknown,
    /** The string, with a `computedPart` for each unknown part. It may hold secrets. */
    readonly text: string,
  ) {
    super(cause, formula);
  }
}

/** An object whose members are worked out on demand: `var`, `local`, a module or a resource. */
export class Namespace extends Unknown {
  constructor(
    cause: string,
    readonly get: (key: string) => Evaluated,
    formula?: string,
    /** Set for the instances of a block whose `count` or `for_each` is unknown. */
    readonly mayLackMembers = false,
  ) {
    super(cause, formula);
  }
}

/** An attribute such as `aws_autoscaling_group.web.name`. It remembers its resource through variables and outputs. */
export class NameOf {
  constructor(
    readonly type: string,
    readonly address: string,
    readonly name: string | Unknown,
    /** An ARN stands for the name in an argument that takes either, but its text is unknown. */
    readonly isArn: boolean,
  ) {}
}

abstract class Collection {
  /** The number of values and characters, at every depth. */
  readonly size: number;
  /** The number of collections at every depth, this collection included. */
  readonly collections: number;
  /** The first unknown value, at any depth. */
  readonly unknown: Unknown | undefined;

  constructor(items: Iterable<Evaluated>) {
    this.size = this.collections = 1;
    for (const item of items) {
      this.size += sizeOf(item);
      if (item instanceof Collection) this.collections += item.collections;
      this.unknown ??= unknownIn(item);
    }
  }
}

/** A tuple, or a list or set if its type says so. A set's items are distinct and in Terraform's order. */
export class Sequence extends Collection {
  constructor(
    readonly items: readonly Evaluated[],
    private knownType?: Type,
  ) {
    super(items);
  }

  get type(): Type {
    return (this.knownType ??= { kind: 'tuple', elements: this.items.map(typeOf) });
  }

  get isSet(): boolean {
    return this.knownType?.kind === 'set';
  }
}

/** An object, or a map if its type says so. */
export class Mapping extends Collection {
  constructor(
    readonly members: ReadonlyMap<string, Evaluated>,
    private knownType?: Type,
  ) {
    super(members.values());
  }

  get type(): Type {
    return (this.knownType ??= {
      kind: 'object',
      attributes: new Map([...this.members].map(([key, member]) => [key, typeOf(member)])),
    });
  }
}

/** The cause of a value that is made from the time of the apply. */
export const CLOCK = 'timestamp()';

export function isFromClock(value: Evaluated): boolean {
  return value instanceof Unknown && value.cause === CLOCK;
}

export function isCollection(value: Evaluated): value is Sequence | Mapping {
  return value instanceof Collection;
}

export function typeOf(value: Evaluated): Type {
  if (value instanceof Collection) return value.type;
  if (typeof value === 'string' || value instanceof NameOf) return { kind: 'string' };
  if (typeof value === 'number') return { kind: 'number' };
  return typeof value === 'boolean' ? { kind: 'bool' } : ANY;
}

export function sizeOf(value: Evaluated): number {
  if (value instanceof Collection) return value.size;
  const text = value instanceof NameOf ? value.name : value;
  return typeof text === 'string' ? text.length + 1 : 1;
}

/** Unwraps a `NameOf` to its text. Any other value is left alone. */
export function plain(value: Evaluated): Exclude<Evaluated, NameOf> {
  if (!(value instanceof NameOf)) return value;
  return value.isArn ? new Unknown(`the ARN of ${value.address}`, `${value.address}.arn`) : value.name;
}

/** For a value that shares its type with an unknown value, as in a conditional, where a tuple may become a list. */
export function withUnknownType(value: Evaluated): Evaluated {
  if (value instanceof Mapping) return new Mapping(value.members, ANY);
  return value instanceof Sequence && !value.isSet ? new Sequence(value.items, ANY) : value;
}

export function hasUnknownType(value: Evaluated): boolean {
  return isCollection(value) && value.type.kind === 'any';
}

/** The first unknown part of a value, at any depth. */
export function unknownIn(value: Evaluated): Unknown | undefined {
  const bare = plain(value);
  if (bare instanceof Collection) return bare.unknown;
  return bare instanceof Unknown ? bare : undefined;
}

export function toPrimitive(value: Evaluated): Primitive | undefined {
  const bare = plain(value);
  return typeof bare === 'object' && bare !== null ? undefined : bare;
}

export function toText(value: Evaluated): string | undefined {
  const primitive = toPrimitive(value);
  if (typeof primitive !== 'number') return primitive?.toString();
  // Terraform never writes an exponent, and keeps the sign of a zero.
  const text = Object.is(primitive, -0) ? '-0' : String(primitive);
  return text.includes('e') ? undefined : text;
}

export function toNumber(value: Evaluated): number | undefined {
  const primitive = toPrimitive(value);
  if (typeof primitive === 'number') return Number.isFinite(primitive) ? primitive : undefined;
  // Terraform keeps far more digits than the 15 that are safe here.
  const isNumeral = typeof primitive === 'string' && /^(?=.{1,15}$)[+-]?\d+(\.\d+)?$/.test(primitive);
  return isNumeral ? Number(primitive) : undefined;
}

export function toBoolean(value: Evaluated | undefined): boolean | undefined {
  if (value === true || value === 'true' || value === '1') return true;
  return value === false || value === 'false' || value === '0' ? false : undefined;
}

/** Terraform orders text by its UTF-8 bytes, which is not JavaScript's order beyond U+D800. */
export function compareBytes(left: string, right: string): number {
  if (/[\ud800-\uffff]/.test(left)) return Buffer.compare(Buffer.from(left), Buffer.from(right));
  return left < right ? -1 : Number(left > right);
}

/** A collection's keys and values, in the order in which Terraform visits them. A set's items are its keys. */
export function entriesOf(value: Evaluated): [Evaluated, Evaluated][] | undefined {
  if (value instanceof Sequence) return value.items.map((item, index) => [value.isSet ? item : index, item]);
  return value instanceof Mapping ? sortedMembers(value) : undefined;
}

export function sortedMembers({ members }: Mapping): [string, Evaluated][] {
  return [...members].sort(([left], [right]) => compareBytes(left, right));
}

/** `undefined` where the value has no such member, or the value or the key is unknown. */
export function memberOf(value: Evaluated, key: Evaluated): Evaluated | undefined {
  if (value instanceof Sequence) return value.isSet ? undefined : value.items[toNumber(key) ?? -1];
  const name = toText(key);
  if (name === undefined) return undefined;
  if (value instanceof Namespace) return value.get(name);
  return value instanceof Mapping ? value.members.get(name) : undefined;
}

const formulas = new WeakMap<Collection, string | undefined>();

/** Text that two values share only if they are equal. `undefined` where an unknown part has no formula. */
export function formulaOf(value: Evaluated): string | undefined {
  const bare = plain(value);
  if (bare instanceof Unknown) return bare.formula;
  if (!isCollection(bare)) return JSON.stringify(bare);
  return cached(formulas, bare, () =>
    bare instanceof Sequence
      ? spellCall(bare.type.kind, bare.items)
      : spellCall('object', sortedMembers(bare).flat()),
  );
}

function spellCall(operation: string, operands: readonly Evaluated[]): string | undefined {
  const spelled = operands.map(formulaOf);
  if (spelled.includes(undefined)) return undefined;
  const formula = `${operation}(${spelled.join()})`;
  return formula.length > 200 ? sha256(formula) : formula;
}

/** The result of an operation that cannot be carried out. Its cause is that of its first unknown operand. */
export function unknownResult(operation: string, operands: readonly Evaluated[]): Unknown {
  const causes = operands.flatMap((operand) => unknownIn(operand)?.cause ?? []);
  const cause = causes.includes(CLOCK) ? CLOCK : (causes[0] ?? `the result of ${operation}`);
  return new Unknown(cause, spellCall(operation, operands));
}
