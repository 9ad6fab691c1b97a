// Follows a program's values from where they are written to the resources that take them, by its syntax tree alone. None of the
// program's code runs. An unknown value is `computed`, and an unknown condition has both branches traced.
import type * as t from '@babel/types';
import type { Position } from '../../../model/block.js';
import type { StackConfig } from '../config.js';
import type { ProgramResource } from '../declarations.js';
import { fragmentsOf, joined } from '../templates.js';
import {
  computed,
  isNullish,
  literal,
  memberAt,
  membersOf,
  orDefault,
  required,
  untraced,
  type Traced,
  type Untraced,
} from '../traced.js';
import {
  builtinsOf,
  callable,
  external,
  invoke,
  itemsOf,
  keysOf,
  opaque,
  operate,
  propertyOf,
  truthOf,
} from './builtins.js';
import { Limits } from './limits.js';
import { Linker } from './linker.js';
import type { Script } from './modules.js';
import { isOwn, merge, ownObject, tracedList } from './objects.js';
import { inner, placeOf, scopeWith, type LexicalScope } from './scope.js';
import { bare, childrenOf, literalIn, nameOf } from './tree.js';

/** How a statement leaves its block early. */
type Exit = 'break' | 'continue' | Traced | undefined;

function keyFrom(value: Traced): string | undefined {
  return value.type === 'literal' ? String(value.value) : undefined;
}

export class ScriptTracer {
  readonly declarations: ProgramResource[] = [];
  readonly #builtins: ReturnType<typeof builtinsOf>;
  readonly #limits = new Limits();
  readonly #linker = new Linker({
    run: (statements, scope) => this.#block(statements, scope),
    value: (node, scope) => this.#value(node, scope),
  });

  constructor(config: StackConfig) {
    this.#builtins = builtinsOf(config);
  }

  /** Traces a Pulumi program from the file `entry`. Returns why tracing gave up, if the program is too large or nests too deeply. */
  start(entry: Script): Untraced | undefined {
    if (this.#linker.has(entry)) return undefined;
    try {
      const exported = this.#linker.exportsOf(entry);
      // If the entry point exports a function, as its default or its only export, Pulumi calls that function.
      opaque(membersOf(exported).get('default') ?? exported).call?.([], exported.at);
      return undefined;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      const reason = `is not traced, since ${entry.name} has too many loops or calls to follow. Make the change by hand.`;
      return untraced({ file: entry.name, line: 1 }, reason);
    }
  }

  #block(statements: readonly t.Node[], scope: LexicalScope): Exit {
    const isHoisted = (node: t.Node): boolean =>
      ['FunctionDeclaration', 'ImportDeclaration'].includes(node.type) ||
      (node.type === 'ExportNamedDeclaration' && node.declaration?.type === 'FunctionDeclaration');
    let doubt: Traced | undefined;
    for (const statement of [
      ...statements.filter(isHoisted),
      ...statements.filter((one) => !isHoisted(one)),
    ]) {
      const exit = this.#run(statement, scope);
      // After a branch that may have returned, the result is unknown, but the later statements may still run.
      if (typeof exit === 'object' && exit.type === 'untraced' && statement.type !== 'ReturnStatement')
        doubt = exit;
      else if (exit) return doubt ?? exit;
    }
    return doubt;
  }

  #run(node: t.Node, scope: LexicalScope): Exit {
    const { at } = placeOf(node, scope);
    this.#limits.step();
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

  #maybe(nodes: readonly t.Node[], scope: LexicalScope): Exit {
    const within = inner(scope, true);
    const returned = nodes.map((node) => this.#run(node, within)).find((exit) => typeof exit === 'object');
    return returned && computed(returned.at);
  }

  #loop(node: t.ForOfStatement | t.ForInStatement, scope: LexicalScope): Exit {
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

  #declare(node: t.Node, scope: LexicalScope): void {
    const { at } = placeOf(node, scope);
    if (node.type === 'VariableDeclaration')
      for (const { id, init } of node.declarations)
        this.#bind(id, init ? this.#value(init, scope) : literal(at, undefined), scope);
    else if (node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration')
      scope.names.set(nameOf(node.id) ?? 'default', this.#value(node, scope));
    else if (node.type === 'TSEnumDeclaration') scope.names.set(node.id.name, this.#enumFrom(node, scope));
    else if (node.type === 'TSModuleDeclaration')
      scope.names.set(nameOf(node.id) ?? '', this.#unknown(node, scope));
    else if (!this.#linker.link(node, scope))
      this.#value(node.type === 'ExpressionStatement' ? node.expression : node, scope);
  }

  #bind(pattern: t.Node, value: Traced, scope: LexicalScope): void {
    if (pattern.type === 'Identifier') scope.names.set(pattern.name, value);
    else if (pattern.type === 'TSParameterProperty') this.#bind(pattern.parameter, value, scope);
    else if (pattern.type === 'AssignmentPattern')
      this.#bind(pattern.left, orDefault(value, this.#value(pattern.right, scope)), scope);
    else if (pattern.type === 'RestElement') this.#bind(pattern.argument, computed(value.at), scope);
    else if (pattern.type === 'ArrayPattern')
      pattern.elements.forEach((item, index) => {
        if (item) this.#bind(item, memberAt(value, String(index)), scope);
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

  #keyOf(key: t.Node, isComputed: boolean, scope: LexicalScope): string | undefined {
    return isComputed ? keyFrom(this.#value(key, scope)) : nameOf(key);
  }

  #value(node: t.Node, scope: LexicalScope): Traced {
    return (
      this.#limits.nested(() => this.#expression(bare(node), scope)) ?? computed(placeOf(node, scope).at)
    );
  }

  #expression(node: t.Node, scope: LexicalScope): Traced {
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
        return tracedList(at, this.#items(node.elements, scope));
      case 'TemplateElement':
        return { type: 'literal', value: node.value.cooked ?? '', ...place };
      case 'TemplateLiteral': {
        const operands = node.quasis.flatMap((text, index) => [text, node.expressions[index] ?? []].flat());
        return joined(
          at,
          operands.map((operand) => fragmentsOf(this.#value(operand, scope))),
        );
      }
      case 'TaggedTemplateExpression':
        return opaque(this.#value(node.tag, scope)).external === '@pulumi/pulumi.interpolate'
          ? this.#value(node.quasi, scope)
          : this.#unknown(node, scope);
      case 'BinaryExpression':
        return operate(node.operator, this.#value(node.left, scope), this.#value(node.right, scope), at);
      case 'UnaryExpression': {
        if (node.operator === 'delete') return this.#assign(node.argument, computed(at), scope);
        const truth = truthOf(this.#value(node.argument, scope));
        return node.operator === '!' && truth !== undefined ? literal(at, !truth) : computed(at);
      }
      case 'LogicalExpression': {
        const left = this.#value(node.left, scope);
        const truth = node.operator === '??' && left.type !== 'untraced' ? !isNullish(left) : truthOf(left);
        if (node.operator === '&&' && truth === false) return left;
        const right = this.#value(node.right, inner(scope, truth === undefined));
        if (node.operator === '&&') return truth ? right : left;
        return truth === false && !isNullish(left) ? right : orDefault(left, right);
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
        return callable(
          at,
          (args) => this.#limits.called(node, () => this.#instance(node, args, scope)) ?? computed(at),
        );
      case 'CallExpression':
      case 'OptionalCallExpression':
      case 'NewExpression':
        return this.#call(node, scope);
      default:
        return this.#unknown(node, scope);
    }
  }

  /** An expression that cannot be traced may still create resources, so its children are visited. */
  #unknown(node: t.Node, scope: LexicalScope): Traced {
    for (const { child } of childrenOf(node)) this.#value(child, inner(scope, true));
    return computed(placeOf(node, scope).at);
  }

  #items(nodes: readonly (t.Node | null)[], scope: LexicalScope): Traced[] {
    const items = nodes.flatMap((node) =>
      node?.type === 'SpreadElement'
        ? itemsOf(this.#value(node.argument, scope))
        : node
          ? this.#value(node, scope)
          : [],
    );
    this.#limits.copy(items.length);
    return items;
  }

  #objectFrom(node: t.ObjectExpression, scope: LexicalScope): Traced {
    const object = ownObject(placeOf(node, scope));
    for (const property of node.properties) {
      if (property.type === 'SpreadElement') {
        merge(object, this.#value(property.argument, scope));
        this.#limits.copy(object.members.size);
        continue;
      }
      const key = this.#keyOf(property.key, property.computed, scope);
      const value =
        'value' in property ? this.#value(property.value, scope) : this.#function(property, scope);
      if (key === undefined) merge(object, computed(placeOf(property, scope).at));
      else object.members.set(key, value);
    }
    return object;
  }

  /** A member without an initializer is numbered by its position, so there is no value to edit. */
  #enumFrom(node: t.TSEnumDeclaration, scope: LexicalScope): Traced {
    const members = node.members.map((member): [string, Traced] => [
      nameOf(member.id) ?? '',
      member.initializer
        ? required(this.#value(member.initializer, scope))
        : computed(placeOf(member, scope).at),
    ]);
    return ownObject({ at: placeOf(node, scope).at }, new Map(members));
  }

  #assign(target: t.Node, given: Traced, scope: LexicalScope): Traced {
    const value = scope.isUncertain ? computed(placeOf(target, scope).at) : given;
    if (target.type === 'Identifier') scopeWith(target.name, scope)?.names.set(target.name, value);
    if (target.type === 'MemberExpression') {
      const [owner, key] = [
        this.#value(target.object, scope),
        this.#keyOf(target.property, target.computed, scope),
      ];
      if (!isOwn(owner)) return value;
      if (key === undefined) merge(owner, computed(placeOf(target, scope).at));
      else owner.members.set(key, value);
    }
    return value;
  }

  #function(node: t.Function, scope: LexicalScope): Traced {
    const { params, body } = node;
    const trace = (args: readonly Traced[], at: Position): Traced => {
      const within = inner(scope);
      for (const [index, param] of params.entries())
        this.#bind(param, args[index] ?? literal(at, undefined), within);
      const result =
        body.type === 'BlockStatement' ? this.#block(body.body, within) : this.#value(body, within);
      return typeof result === 'object' ? result : literal(at, undefined);
    };
    return callable(
      placeOf(body, scope).at,
      (args, at) => this.#limits.called(node, () => trace(args, at)) ?? computed(at),
    );
  }

  /** Traces `new` of a class that the program defines, such as a component resource. */
  #instance(node: t.Class, args: readonly Traced[], scope: LexicalScope): Traced {
    const { at } = placeOf(node, scope);
    const [members, within] = [new Map<string, Traced>(), inner(scope)];
    const instance = { ...ownObject({ at }, members), rest: computed(at) };
    within.names.set('this', instance);
    // `constructor(private args)` sets `this.args` before any other property.
    const constructor = node.body.body.find(
      (one) => one.type === 'ClassMethod' && one.kind === 'constructor',
    );
    if (constructor?.type === 'ClassMethod')
      for (const [index, param] of constructor.params.entries())
        if (param.type === 'TSParameterProperty')
          this.#bind(param, args[index] ?? literal(at, undefined), { ...within, names: members });
    for (const member of node.body.body) {
      if (member.type === 'ClassMethod') members.set(nameOf(member) ?? '', this.#function(member, within));
      if (member.type === 'ClassProperty' && member.value)
        members.set(nameOf(member) ?? '', this.#value(member.value, within));
    }
    invoke(members.get('constructor'), args, at);
    return instance;
  }

  #call(node: t.CallExpression | t.OptionalCallExpression | t.NewExpression, scope: LexicalScope): Traced {
    const { at } = placeOf(node, scope);
    const [callee, args] = [this.#value(node.callee, scope), this.#items(node.arguments, scope)];
    const [first = computed(at), second = computed(at)] = args;
    const name = opaque(callee).external;
    if (name === 'require') return this.#linker.imported(keyFrom(first) ?? '', scope.script, at);
    const builtin = this.#builtins.get(name ?? '');
    // Under an unknown condition, `Object.assign` may or may not replace a member.
    if (name === 'Object.assign' && scope.isUncertain) args.push(computed(at));
    if (!builtin && node.type === 'NewExpression' && name?.startsWith('@pulumi/'))
      this.declarations.push({ type: name.slice('@pulumi/'.length), name: keyFrom(first), args: second, at });
    const result = builtin ? builtin(args, at) : invoke(callee, args, at);
    this.#limits.copy(membersOf(result).size);
    return result;
  }
}
