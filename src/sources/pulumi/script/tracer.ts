// Follows a program's values from where they are written to the resources that take them, by its syntax tree alone.
// None of the program's code runs. What the tracer does not know is `computed`, and where a condition is, both branches count.
import type * as t from '@babel/types';
import type { Position } from '../../../model/block.js';
import { cached } from '../../../model/collections.js';
import type { StackConfig } from '../config.js';
import type { Declaration } from '../declarations.js';
import {
  computed,
  isMissing,
  literal,
  memberOf,
  membersOf,
  orDefault,
  type Collection,
  type Home,
  type Traced,
} from '../traced.js';
import {
  builtinsOf,
  callable,
  external,
  invoke,
  itemsOf,
  keysOf,
  listOf,
  opaque,
  propertyOf,
  truthOf,
} from './builtins.js';
import type { Module, Script } from './modules.js';
import { bare, childrenOf, literalIn, nameOf } from './tree.js';

/** These bound the work on a program that recurses. */
const [MAX_CALLS, MAX_DEPTH] = [200_000, 30];

interface Scope {
  readonly script: Script;
  readonly names: Map<string, Traced>;
  readonly outer?: Scope;
  /** The code runs under a condition that is not known. */
  readonly isUncertain?: boolean;
}

/** How a statement leaves its block early. */
type Exit = 'break' | 'continue' | Traced | undefined;

function inner(outer: Scope, isUncertain = false): Scope {
  return { script: outer.script, names: new Map(), outer, isUncertain: isUncertain || outer.isUncertain };
}

function scopeWith(name: string, scope: Scope | undefined): Scope | undefined {
  return !scope || scope.names.has(name) ? scope : scopeWith(name, scope.outer);
}

function placeOf(node: t.Node, { script }: Scope): { at: Position; home?: Home } {
  const path = script.editor.paths.get(node);
  return {
    at: { file: script.name, line: node.loc?.start.line ?? 1 },
    ...(path && { home: { file: script, path } }),
  };
}

function keyFrom(value: Traced): string | undefined {
  return value.type === 'literal' ? String(value.value) : undefined;
}

export class Tracer {
  readonly declarations: Declaration[] = [];
  readonly #builtins: ReturnType<typeof builtinsOf>;
  readonly #modules = new Map<Script, Map<string, Traced>>();
  /** The members of the objects that the program made, and so may change. */
  readonly #own = new WeakMap<Traced, Map<string, Traced>>();
  #calls = 0;
  #depth = 0;

  constructor(config: StackConfig) {
    this.#builtins = builtinsOf(config);
  }

  /** Pulumi calls a function that the entry point exports as a whole. */
  start(entry: Script): void {
    if (this.#modules.has(entry)) return;
    const exported = this.#exportsOf(entry);
    opaque(membersOf(exported).get('default') ?? exported).call?.([], exported.at);
  }

  #exportsOf(module: Module): Traced {
    if ('type' in module) return module;
    const at = { file: module.name, line: 1 };
    const isNew = !this.#modules.has(module);
    const members = cached(this.#modules, module, () => new Map([['exports', this.#object({ at })]]));
    if (isNew) {
      const names = new Map([...members, ['module', this.#object({ at }, members)]]);
      this.#block(module.editor.program.body, { script: module, names });
    }
    return members.get('exports') ?? computed(at);
  }

  #imported(specifier: string, { imports }: Script, at: Position): Traced {
    const module = imports.get(specifier);
    return module ? this.#exportsOf(module) : external(at, specifier);
  }

  #object(place: Omit<Collection, 'type' | 'members'>, members = new Map<string, Traced>()): Traced {
    const object: Collection = { ...place, type: 'collection', members };
    this.#own.set(object, members);
    return object;
  }

  #block(statements: readonly t.Node[], scope: Scope): Exit {
    const isHoisted = (node: t.Node): boolean =>
      ['FunctionDeclaration', 'ImportDeclaration'].includes(node.type) ||
      (node.type === 'ExportNamedDeclaration' && node.declaration?.type === 'FunctionDeclaration');
    let doubt: Traced | undefined;
    for (const statement of [
      ...statements.filter(isHoisted),
      ...statements.filter((one) => !isHoisted(one)),
    ]) {
      const exit = this.#run(statement, scope);
      // A branch that may have returned leaves the result unknown, and what follows may run all the same.
      if (typeof exit === 'object' && exit.type === 'untraced' && statement.type !== 'ReturnStatement')
        doubt = exit;
      else if (exit) return doubt ?? exit;
    }
    return doubt;
  }

  #run(node: t.Node, scope: Scope): Exit {
    const { at } = placeOf(node, scope);
    switch (node.type) {
      case 'BlockStatement':
        return this.#block(node.body, inner(scope));
      case 'ReturnStatement':
        return node.argument ? this.#value(node.argument, scope) : literal(at, undefined);
      case 'BreakStatement':
        return 'break';
      case 'ContinueStatement':
        return 'continue';
      case 'IfStatement': {
        const truth = truthOf(this.#value(node.test, scope));
        if (truth === undefined) return this.#maybe([node.consequent, node.alternate ?? []].flat(), scope);
        const branch = truth ? node.consequent : node.alternate;
        return branch ? this.#run(branch, scope) : undefined;
      }
      case 'ForOfStatement':
      case 'ForInStatement':
        return this.#loop(node, scope);
      case 'ForStatement':
      case 'WhileStatement':
      case 'SwitchStatement':
      case 'SwitchCase':
      case 'TryStatement':
        return this.#maybe(
          childrenOf(node).map(({ child }) => child),
          scope,
        );
      default:
        this.#declare(node, scope);
        return undefined;
    }
  }

  #maybe(nodes: readonly t.Node[], scope: Scope): Exit {
    const within = inner(scope, true);
    const returned = nodes.map((node) => this.#run(node, within)).find((exit) => typeof exit === 'object');
    return returned && computed(returned.at);
  }

  #loop(node: t.ForOfStatement | t.ForInStatement, scope: Scope): Exit {
    const walked = this.#value(node.right, scope);
    const pattern = node.left.type === 'VariableDeclaration' ? node.left.declarations[0]?.id : node.left;
    for (const item of node.type === 'ForOfStatement' ? itemsOf(walked) : keysOf(walked, walked.at)) {
      const turn = inner(scope, item.type === 'untraced');
      if (pattern) this.#bind(pattern, item, turn);
      const exit = this.#run(node.body, turn);
      if (exit === 'break') break;
      if (typeof exit === 'object') return exit;
    }
    return undefined;
  }

  #declare(node: t.Node, scope: Scope): void {
    const { at } = placeOf(node, scope);
    const { names, script } = scope;
    const exports = (): Map<string, Traced> | undefined => this.#own.get(this.#exportsOf(script));
    if (node.type === 'VariableDeclaration')
      for (const { id, init } of node.declarations)
        this.#bind(id, init ? this.#value(init, scope) : literal(at, undefined), scope);
    else if (node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration')
      names.set(nameOf(node.id) ?? 'default', this.#value(node, scope));
    else if (node.type === 'ImportDeclaration') {
      const module = this.#imported(node.source.value, script, at);
      for (const one of node.specifiers) {
        const named = one.type === 'ImportSpecifier' && propertyOf(module, nameOf(one.imported) ?? '', at);
        const byDefault =
          one.type === 'ImportDefaultSpecifier' &&
          module.type === 'collection' &&
          module.members.get('default');
        names.set(one.local.name, named || byDefault || module);
      }
    } else if (node.type === 'ExportNamedDeclaration') {
      const known = new Set(names.keys());
      if (node.declaration) this.#declare(node.declaration, scope);
      for (const [name, value] of names) if (!known.has(name)) exports()?.set(name, value);
      const from = node.source && this.#imported(node.source.value, script, at);
      for (const one of node.specifiers.filter((specifier) => specifier.type === 'ExportSpecifier'))
        exports()?.set(
          nameOf(one.exported) ?? '',
          from ? propertyOf(from, one.local.name, at) : this.#value(one.local, scope),
        );
    } else if (node.type === 'ExportAllDeclaration')
      for (const [name, value] of this.#own.get(this.#imported(node.source.value, script, at)) ?? [])
        exports()?.set(name, value);
    else if (node.type === 'ExportDefaultDeclaration')
      exports()?.set('default', this.#value(node.declaration, scope));
    else if (node.type === 'TSExportAssignment')
      this.#modules.get(script)?.set('exports', this.#value(node.expression, scope));
    else if (node.type === 'TSImportEqualsDeclaration' && 'expression' in node.moduleReference)
      names.set(node.id.name, this.#imported(node.moduleReference.expression.value, script, at));
    else this.#value(node.type === 'ExpressionStatement' ? node.expression : node, scope);
  }

  #bind(pattern: t.Node, value: Traced, scope: Scope): void {
    if (pattern.type === 'Identifier') scope.names.set(pattern.name, value);
    else if (pattern.type === 'TSParameterProperty') this.#bind(pattern.parameter, value, scope);
    else if (pattern.type === 'AssignmentPattern')
      this.#bind(pattern.left, orDefault(value, this.#value(pattern.right, scope)), scope);
    else if (pattern.type === 'RestElement') this.#bind(pattern.argument, computed(value.at), scope);
    else if (pattern.type === 'ArrayPattern')
      pattern.elements.forEach((item, index) => {
        if (item) this.#bind(item, memberOf(value, String(index)), scope);
      });
    else if (pattern.type === 'ObjectPattern') {
      const rest = new Map(value.type === 'collection' ? value.members : []);
      for (const property of pattern.properties) {
        if (property.type === 'RestElement') {
          this.#bind(
            property.argument,
            value.type === 'collection' ? { ...value, members: rest } : value,
            scope,
          );
          continue;
        }
        const key = this.#keyOf(property.key, property.computed, scope);
        rest.delete(key ?? '');
        this.#bind(
          property.value,
          key === undefined ? computed(value.at) : propertyOf(value, key, value.at),
          scope,
        );
      }
    }
  }

  #keyOf(key: t.Node, isComputed: boolean, scope: Scope): string | undefined {
    return isComputed ? keyFrom(this.#value(key, scope)) : nameOf(key);
  }

  #value(written: t.Node, scope: Scope): Traced {
    const node = bare(written);
    const place = placeOf(node, scope);
    const { at } = place;
    const found = literalIn(node);
    if (found) return { type: 'literal', value: found.value, ...place };
    switch (node.type) {
      case 'Identifier':
      case 'ThisExpression': {
        const name = nameOf(node) ?? 'this';
        return scopeWith(name, scope)?.names.get(name) ?? external(at, name);
      }
      case 'MemberExpression':
      case 'OptionalMemberExpression': {
        const [owner, key] = [
          this.#value(node.object, scope),
          this.#keyOf(node.property, node.computed, scope),
        ];
        return key === undefined ? computed(at) : propertyOf(owner, key, at);
      }
      case 'ObjectExpression':
        return this.#objectFrom(node, scope);
      case 'ArrayExpression':
        return listOf(at, this.#items(node.elements, scope));
      case 'TemplateLiteral': {
        const parts = node.expressions.map((part) => keyFrom(this.#value(part, scope)));
        const text = node.quasis
          .map(({ value }, index) => (value.cooked ?? '') + (parts[index] ?? ''))
          .join('');
        return parts.includes(undefined) ? computed(at) : literal(at, text);
      }
      case 'BinaryExpression':
        return operate(node.operator, this.#value(node.left, scope), this.#value(node.right, scope), at);
      case 'UnaryExpression': {
        const truth = truthOf(this.#value(node.argument, scope));
        return node.operator === '!' && truth !== undefined ? literal(at, !truth) : computed(at);
      }
      case 'LogicalExpression': {
        const left = this.#value(node.left, scope);
        const truth = node.operator === '??' && left.type !== 'untraced' ? !isMissing(left) : truthOf(left);
        if (node.operator === '&&' && truth === false) return left;
        const right = this.#value(node.right, inner(scope, truth === undefined));
        if (node.operator === '&&') return truth ? right : left;
        return truth === false && !isMissing(left) ? right : orDefault(left, right);
      }
      case 'ConditionalExpression': {
        const truth = truthOf(this.#value(node.test, scope));
        if (truth === undefined) return this.#unknown(node, scope);
        return this.#value(truth ? node.consequent : node.alternate, scope);
      }
      case 'AwaitExpression':
        return this.#value(node.argument, scope);
      case 'AssignmentExpression':
        return this.#assign(
          node.left,
          node.operator === '=' ? this.#value(node.right, scope) : computed(at),
          scope,
        );
      case 'UpdateExpression':
        return this.#assign(node.argument, computed(at), scope);
      case 'ArrowFunctionExpression':
      case 'FunctionExpression':
      case 'FunctionDeclaration':
        return this.#function(node, scope);
      case 'ClassDeclaration':
      case 'ClassExpression':
        return callable(at, (args) => this.#instance(node, args, scope));
      case 'CallExpression':
      case 'OptionalCallExpression':
      case 'NewExpression':
        return this.#call(node, scope);
      default:
        return this.#unknown(node, scope);
    }
  }

  /** The parts of what is not followed may still create resources. */
  #unknown(node: t.Node, scope: Scope): Traced {
    for (const { child } of childrenOf(node)) this.#value(child, inner(scope, true));
    return computed(placeOf(node, scope).at);
  }

  #items(nodes: readonly (t.Node | null)[], scope: Scope): Traced[] {
    return nodes.flatMap((node) =>
      node?.type === 'SpreadElement'
        ? itemsOf(this.#value(node.argument, scope))
        : node
          ? this.#value(node, scope)
          : [],
    );
  }

  #objectFrom(node: t.ObjectExpression, scope: Scope): Traced {
    const [members, spreads] = [new Map<string, Traced>(), [] as Collection[]];
    let rest: Collection['rest'];
    for (const property of node.properties) {
      if (property.type === 'SpreadElement') {
        const spread = this.#value(property.argument, scope);
        rest =
          (spread.type === 'collection' ? spread.rest : spread.type === 'untraced' ? spread : undefined) ??
          rest;
        if (spread.type !== 'collection') continue;
        spreads.push(spread);
        for (const [key, value] of spread.members) members.set(key, value);
        continue;
      }
      const key = this.#keyOf(property.key, property.computed, scope);
      if (key === undefined) rest = computed(placeOf(property, scope).at);
      else
        members.set(
          key,
          'value' in property ? this.#value(property.value, scope) : this.#function(property, scope),
        );
    }
    return this.#object({ ...placeOf(node, scope), spreads, rest }, members);
  }

  #assign(target: t.Node, given: Traced, scope: Scope): Traced {
    const value = scope.isUncertain ? computed(placeOf(target, scope).at) : given;
    if (target.type === 'Identifier') scopeWith(target.name, scope)?.names.set(target.name, value);
    if (target.type === 'MemberExpression') {
      const key = this.#keyOf(target.property, target.computed, scope);
      if (key !== undefined) this.#own.get(this.#value(target.object, scope))?.set(key, value);
    }
    return value;
  }

  #function({ params, body }: t.Function, scope: Scope): Traced {
    return callable(placeOf(body, scope).at, (args, at) => {
      if (this.#calls++ > MAX_CALLS || this.#depth > MAX_DEPTH) return computed(at);
      const within = inner(scope);
      this.#depth++;
      for (const [index, param] of params.entries())
        this.#bind(param, args[index] ?? literal(at, undefined), within);
      const result =
        body.type === 'BlockStatement' ? this.#block(body.body, within) : this.#value(body, within);
      this.#depth--;
      return typeof result === 'object' ? result : literal(at, undefined);
    });
  }

  /** Of one of the program's own classes, such as a component resource. */
  #instance(node: t.Class, args: readonly Traced[], scope: Scope): Traced {
    const { at } = placeOf(node, scope);
    const [members, within] = [new Map<string, Traced>(), inner(scope)];
    const instance = this.#object({ at, rest: computed(at) }, members);
    within.names.set('this', instance);
    for (const member of node.body.body) {
      if (member.type === 'ClassMethod') members.set(nameOf(member) ?? '', this.#function(member, within));
      if (member.type === 'ClassProperty' && member.value)
        members.set(nameOf(member) ?? '', this.#value(member.value, within));
    }
    invoke(members.get('constructor'), args, at);
    return instance;
  }

  #call(node: t.CallExpression | t.OptionalCallExpression | t.NewExpression, scope: Scope): Traced {
    const { at } = placeOf(node, scope);
    const [callee, args] = [this.#value(node.callee, scope), this.#items(node.arguments, scope)];
    const [first = computed(at), second = computed(at)] = args;
    const name = opaque(callee).external;
    if (name === 'require') return this.#imported(keyFrom(first) ?? '', scope.script, at);
    const builtin = this.#builtins.get(name ?? '');
    if (builtin) return builtin(args, at);
    if (node.type === 'NewExpression' && name?.startsWith('@pulumi/'))
      this.declarations.push({ type: name.slice('@pulumi/'.length), name: keyFrom(first), args: second, at });
    return invoke(callee, args, at);
  }
}

function operate(operator: string, left: Traced, right: Traced, at: Position): Traced {
  if (left.type !== 'literal' || right.type !== 'literal') return computed(at);
  if (operator === '+' && [left, right].some(({ value }) => typeof value === 'string'))
    return literal(at, String(left.value) + String(right.value));
  if (!/^[=!]==?$/.test(operator)) return computed(at);
  const isEqual = operator.length === 2 && isMissing(left) ? isMissing(right) : left.value === right.value;
  return literal(at, isEqual === operator.startsWith('='));
}
