// The evaluator gives a name's value. A frame also knows which expression that value came from.
import { cached } from '../../model/collections.js';
import type { Key } from '../address.js';
import { evaluate, namesInRound } from '../evaluate/expression.js';
import { withName, type Names } from '../evaluate/names.js';
import { repetitionOf, withRepetition, type Instances } from '../evaluate/repetition.js';
import type { ModuleScope } from '../evaluate/scope.js';
import { entriesOf, Mapping, Sequence, toText, Unknown, type Evaluated } from '../evaluate/value.js';
import {
  argumentOf,
  expressionOf,
  spell,
  type Argument,
  type Body,
  type Expression,
  type ExpressionOf,
} from '../../hcl/tree.js';

/** The keys and indexes that lead into a value. */
export type Path = readonly string[];

/** The context of an expression: its module instance, and the names in scope. */
export interface Frame {
  readonly scope: ModuleScope;
  readonly names: Names;
  /** For `each` and the names of `for` and `dynamic`: where a part of the value comes from, if anywhere. */
  readonly bound: ReadonlyMap<string, (path: Path) => Lead | undefined>;
}

/** A step in tracing a value: the part at `path` of the value of `expression`. For `local.a.b`, that is `b` of `local.a`. */
export interface Lead {
  readonly expression: Expression;
  readonly path: Path;
  readonly frame: Frame;
  /** `null` where the expression is not in one of the user's own files. */
  readonly file: string | null;
  readonly line: number;
  /** The expression is the whole value of an argument or key that may be left out. */
  readonly isOptional?: boolean;
  /** The expression is the default that lookup(), try() or optional() gives for a missing key. */
  readonly isFallback?: boolean;
}

/** Frames are made once, so that results can be cached by frame. */
const moduleFrames = new WeakMap<ModuleScope, Frame>();
const callFrames = new WeakMap<ModuleScope, Frame>();

export function moduleFrame(scope: ModuleScope): Frame {
  return cached(moduleFrames, scope, () => ({ scope, names: scope.names, bound: new Map() }));
}

/** The frame of the arguments in the `module` block that created `scope`. */
export function callFrame(scope: ModuleScope, caller: NonNullable<ModuleScope['caller']>): Frame {
  const { step, body } = caller;
  return cached(callFrames, scope, () =>
    instanceFrame(caller.scope, body, step.key, () => caller.scope.instances(step.name)),
  );
}

/** The frame inside one instance of a block, with its `each` or `count`. */
export function instanceFrame(
  scope: ModuleScope,
  body: Body,
  key: Key,
  instances: () => Instances | Unknown,
): Frame {
  const outer = moduleFrame(scope);
  const names = withRepetition(scope.names, key, () => {
    const all = instances();
    return all instanceof Unknown ? all : (all.get(key) ?? null);
  });
  const forEach = repetitionOf(body) === 'for_each' && argumentOf(body, 'for_each');
  if (!forEach || key === undefined) return { ...outer, names };
  return bind(
    outer,
    names,
    'each',
    valueIn((path) => leadTo(forEach, outer, [String(key), ...path])),
  );
}

export function leadTo({ expression, position }: Argument, frame: Frame, path: Path = []): Lead {
  const file = frame.scope.module.downloaded ? null : position.file;
  return { expression, path, frame, file, line: position.line };
}

/** A lead to a subexpression, in the same frame. */
export function within({ frame, file, line }: Lead, expression: Expression, path: Path = []): Lead {
  return { expression, path, frame, file: expression.at?.file ?? file, line: expression.at?.line ?? line };
}

function bind(outer: Frame, names: Names, name: string, lead: (path: Path) => Lead | undefined): Frame {
  return { scope: outer.scope, names, bound: new Map(outer.bound).set(name, lead) };
}

/** For an object of `key` and `value`, such as `each`. */
function valueIn(lead: (path: Path) => Lead | undefined): (path: Path) => Lead | undefined {
  return ([member, ...path]) => (member === 'key' ? undefined : lead(path));
}

type LoopItem = readonly [key: Evaluated, value: Evaluated, lead: (path: Path) => Lead];

/** An unknown collection gives one item that stands for all. That item, like a set's items, leads to the whole collection. */
function itemsOf(collection: Lead): LoopItem[] {
  const value = evaluate(collection.expression, collection.frame.names);
  const unknown = new Unknown('an item');
  const entries = entriesOf(value);
  const isSet = value instanceof Sequence && value.isSet;
  return (entries ?? [[unknown, unknown]]).map(([key, item]) => [
    key,
    item,
    (path) => (entries && !isSet ? { ...collection, path: [toText(key) ?? '', ...path] } : collection),
  ]);
}

/** One frame for each item that a `for` expression visits. */
export function roundsOf(lead: Lead, expression: ExpressionOf<'for'>): Frame[] {
  const { keyName, valueName, collection } = expression;
  return itemsOf(within(lead, collection)).map(([key, value, item]) => {
    const names = namesInRound(expression, [key, value], lead.frame.names);
    const keyed = keyName === null ? lead.frame : bind(lead.frame, names, keyName, () => undefined);
    return bind(keyed, names, valueName, item);
  });
}

export interface NestedBlock {
  readonly type: string;
  readonly body: Body & { readonly end: number; readonly position: Argument['position'] };
  readonly frame: Frame;
  /** The `for_each` of the `dynamic` block that generates this block. */
  readonly madeBy?: Lead;
}

/** A body's blocks, with those that `dynamic` makes. */
export function nestedBlocks({ blocks }: Body, frame: Frame): NestedBlock[] {
  return blocks.flatMap((block): NestedBlock[] => {
    const [type = ''] = block.labels;
    const forEach = block.type === 'dynamic' && argumentOf(block, 'for_each');
    const content = block.blocks.find((inner) => inner.type === 'content');
    if (!forEach || !content) return [{ type: block.type, body: block, frame }];
    const iterator = spell(expressionOf(block, 'iterator')) ?? type;
    const madeBy = leadTo(forEach, frame);
    return itemsOf(madeBy).map(([key, value, item]) => {
      const names = withName(frame.names, iterator, new Mapping(new Map(Object.entries({ key, value }))));
      return { type, body: content, frame: bind(frame, names, iterator, valueIn(item)), madeBy };
    });
  });
}
