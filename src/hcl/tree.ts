import type { Position, TextRange } from '../model/block.js';

export type Primitive = string | number | boolean | null;

type Form =
  | { readonly type: 'literal'; readonly value: Primitive }
  | { readonly type: 'template'; readonly parts: readonly Expression[] }
  | { readonly type: 'tuple'; readonly items: readonly Expression[] }
  | { readonly type: 'object'; readonly entries: readonly (readonly [Expression, Expression])[] }
  | { readonly type: 'name'; readonly name: string }
  | { readonly type: 'attribute'; readonly of: Expression; readonly name: string }
  | { readonly type: 'index'; readonly of: Expression; readonly key: Expression }
  /** `each` holds the steps after `[*]`, taken from the name `SPLAT_ITEM`. */
  | { readonly type: 'splat'; readonly of: Expression; readonly each: Expression }
  | {
      readonly type: 'call';
      readonly name: string;
      readonly operands: readonly Expression[];
      /** The last operand is followed by `...`. */
      readonly expandsLast?: boolean;
    }
  | { readonly type: 'operation'; readonly operator: string; readonly operands: readonly Expression[] }
  | {
      readonly type: 'conditional';
      readonly test: Expression;
      readonly yes: Expression;
      readonly no: Expression;
    }
  | {
      readonly type: 'for';
      readonly keyName: string | null;
      readonly valueName: string;
      readonly collection: Expression;
      /** `null` where it builds a tuple. */
      readonly key: Expression | null;
      readonly value: Expression;
      readonly condition: Expression | null;
      /** The value is followed by `...`, which groups the values of each key. */
      readonly grouped?: boolean;
    }
  /** Valid syntax that is never evaluated here. */
  | { readonly type: 'opaque' };

/** Where an expression stands in its file. */
export interface Extent extends TextRange {
  readonly line: number;
  /** Set where the file differs from that of the enclosing expression, as for a value that `file()` reads. */
  readonly file?: string;
}

/** An expression that no file holds, such as a value from a flag, has no `at` and cannot be edited. */
export type Expression = Form & { readonly at?: Extent };

export type ExpressionOf<T extends Form['type']> = Expression & { readonly type: T };

export type Loop = Pick<ExpressionOf<'for'>, 'keyName' | 'valueName' | 'collection'>;

export const SPLAT_ITEM = '*';

export const OPAQUE: Expression = { type: 'opaque' };

export interface Argument {
  readonly name: string;
  /** The offset of its name. */
  readonly start: number;
  readonly expression: Expression;
  readonly position: Position;
}

/** What HCL and its JSON form have in common. Offsets count from the start of the file. */
export interface Body {
  readonly arguments: readonly Argument[];
  readonly blocks: readonly Section[];
}

/** A block of any type, at any depth. */
export interface Section extends Body, TextRange {
  readonly type: string;
  readonly labels: readonly string[];
  readonly position: Position;
}

export interface Source {
  readonly file: string;
  readonly text: string;
}

/** Tells the top-level blocks worth reading from the many that are not. */
export type BlockFilter = (type: string, labels: readonly string[]) => boolean;

export type Parsed = Body | { readonly errorLine: number };

export function literal(value: Primitive): Expression {
  return { type: 'literal', value };
}

export function fromJson(value: unknown): Expression {
  if (Array.isArray(value)) return { type: 'tuple', items: value.map(fromJson) };
  if (typeof value === 'object' && value !== null)
    return {
      type: 'object',
      entries: Object.entries(value).map(([key, member]) => [literal(key), fromJson(member)]),
    };
  const isPrimitive = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return isPrimitive || value === null ? literal(value) : OPAQUE;
}

export function argumentOf(body: Body, name: string): Argument | undefined {
  const [first, second] = body.arguments.filter((argument) => argument.name === name);
  // Terraform refuses a repeated argument, so neither value is the declared one.
  return first && second ? { ...first, expression: OPAQUE } : first;
}

export function expressionOf(body: Body, name: string): Expression | undefined {
  return argumentOf(body, name)?.expression;
}

export function literalOf(body: Body, name: string): Primitive | undefined {
  const expression = expressionOf(body, name);
  return expression?.type === 'literal' ? expression.value : undefined;
}

export function blocksOf(body: Body, ...types: readonly string[]): Section[] {
  return body.blocks.filter(({ type }) => types.includes(type));
}

/** A body as data, with an object for each nested block or object, and `null` for any other value that is no literal. */
export function literalsOf(body: Body): Record<string, unknown> {
  const valueOf = (expression: Expression | undefined): unknown => {
    if (expression?.type !== 'object') return expression?.type === 'literal' ? expression.value : null;
    return Object.fromEntries(expression.entries.map(([key, value]) => [spell(key) ?? '', valueOf(value)]));
  };
  return Object.fromEntries([
    ...body.arguments.map(({ name }) => [name, valueOf(expressionOf(body, name))] as const),
    ...body.blocks.map((block) => [block.type, literalsOf(block)] as const),
  ]);
}

/** The type of the blocks that a section stands for, seeing through `dynamic`. */
export function generatedType(section: Section): string | undefined {
  return section.type === 'dynamic' ? section.labels[0] : section.type;
}

/** A static reference such as `aws.eu` as text, whether it is bare or, as in JSON and 0.11, quoted. */
export function spell(expression: Expression | undefined): string | null {
  switch (expression?.type) {
    case 'literal':
      return typeof expression.value === 'string' ? expression.value : null;
    case 'name':
      return expression.name;
    case 'template':
      return expression.parts.length === 1 ? spell(expression.parts[0]) : null;
    case 'attribute': {
      const of = spell(expression.of);
      return of && `${of}.${expression.name}`;
    }
    case 'index': {
      const of = spell(expression.of);
      return of && expression.key.type === 'literal'
        ? `${of}[${JSON.stringify(expression.key.value)}]`
        : null;
    }
    default:
      return null;
  }
}

/** An expression's direct children, in a fixed order. */
export function childrenOf(expression: Expression): readonly Expression[] {
  switch (expression.type) {
    case 'template':
      return expression.parts;
    case 'tuple':
      return expression.items;
    case 'object':
      return expression.entries.flat();
    case 'attribute':
      return [expression.of];
    case 'index':
      return [expression.of, expression.key];
    case 'splat':
      return [expression.of, expression.each];
    case 'call':
    case 'operation':
      return expression.operands;
    case 'conditional':
      return [expression.test, expression.yes, expression.no];
    case 'for':
      return [
        expression.collection,
        expression.key ?? [],
        expression.value,
        expression.condition ?? [],
      ].flat();
    case 'literal':
    case 'name':
    case 'opaque':
      return [];
  }
}

export function withDescendants(expressions: readonly Expression[]): Expression[] {
  const all = [...expressions];
  for (const expression of all) for (const child of childrenOf(expression)) all.push(child);
  return all;
}

/** Every expression of a body, at any depth. */
export function expressionsIn(body: Body): Expression[] {
  return withDescendants(body.arguments.map(({ expression }) => expression)).concat(
    body.blocks.flatMap(expressionsIn),
  );
}

/** The code that a template writes, as far as its own text shows: every branch, and `_` for each computed value. */
export function sketchOf(expression: Expression = OPAQUE): string {
  if (expression.type === 'literal') return String(expression.value);
  const parts = childrenOf(expression).map(sketchOf);
  if (expression.type === 'template') return parts.join('');
  return parts.filter((part) => /[{\n]/.test(part)).join('') || '_';
}

/** A copy without positions, so that nothing tries to edit it. */
export function unplaced(expression: Expression): Expression {
  const text = JSON.stringify(expression, (key, value: unknown) => (key === 'at' ? undefined : value));
  return JSON.parse(text) as Expression;
}

/** The offset of a CR with no LF, or -1. The grammar takes it for a space. Terraform refuses it, or in a comment reads on to the next LF. */
export function loneReturnIn({ file, text }: Source): number {
  return file.endsWith('.json') ? -1 : text.search(/\r(?!\n)/);
}
