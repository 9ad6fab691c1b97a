// What each file of a program imports and exports, as ES modules or CommonJS.
import type { Node } from '@babel/types';
import type { Position } from '../../../model/block.js';
import { cached } from '../../../model/collections.js';
import { computed, membersOf, type Traced } from '../traced.js';
import { external, propertyOf } from './builtins.js';
import type { ImportedModule, Script } from './modules.js';
import { isOwn, ownObject } from './objects.js';
import { placeOf, type LexicalScope } from './scope.js';
import { nameOf } from './tree.js';

/** What the linker leaves to the tracer. */
interface Tracing {
  run(statements: readonly Node[], scope: LexicalScope): unknown;
  value(node: Node, scope: LexicalScope): Traced;
}

/** A name that a module seems to lack may be exported in a way that is not traced, so it counts as computed, not `undefined`. */
function exported(module: Traced, name: string, at: Position): Traced {
  return isOwn(module) && !module.members.has(name) ? computed(at) : propertyOf(module, name, at);
}

export class Linker {
  /** The members of each file's `module`. */
  readonly #modules = new Map<Script, Map<string, Traced>>();

  constructor(private readonly tracing: Tracing) {}

  has(script: Script): boolean {
    return this.#modules.has(script);
  }

  /** A file is traced when it is first asked for. */
  exportsOf(module: ImportedModule): Traced {
    if ('type' in module) return module;
    const at = { file: module.name, line: 1 };
    const isNew = !this.has(module);
    const members = cached(this.#modules, module, () => new Map([['exports', ownObject({ at })]]));
    if (isNew) {
      const names = new Map([...members, ['module', ownObject({ at }, members)]]);
      this.tracing.run(module.editor.program.body, { script: module, names });
    }
    return members.get('exports') ?? computed(at);
  }

  imported(specifier: string, { imports }: Script, at: Position): Traced {
    const module = imports.get(specifier);
    return module ? this.exportsOf(module) : external(at, specifier);
  }

  /** Carries out an import or an export. `false` for any other statement. */
  link(node: Node, scope: LexicalScope): boolean {
    const { at } = placeOf(node, scope);
    const { names, script } = scope;
    const add = (name: string, value: Traced): void => {
      const exports = this.exportsOf(script);
      if (isOwn(exports)) exports.members.set(name, value);
    };
    if (node.type === 'ImportDeclaration') {
      const module = this.imported(node.source.value, script, at);
      for (const one of node.specifiers) {
        const named = one.type === 'ImportSpecifier' && exported(module, nameOf(one.imported) ?? '', at);
        const byDefault = one.type === 'ImportDefaultSpecifier' && membersOf(module).get('default');
        names.set(one.local.name, named || byDefault || module);
      }
    } else if (node.type === 'ExportNamedDeclaration') {
      const known = new Set(names.keys());
      if (node.declaration) this.tracing.run([node.declaration], scope);
      for (const [name, value] of names) if (!known.has(name)) add(name, value);
      const from = node.source && this.imported(node.source.value, script, at);
      for (const one of node.specifiers.filter((specifier) => specifier.type === 'ExportSpecifier'))
        add(
          nameOf(one.exported) ?? '',
          from ? exported(from, one.local.name, at) : this.tracing.value(one.local, scope),
        );
      for (const one of node.specifiers)
        if (from && one.type === 'ExportNamespaceSpecifier') add(nameOf(one.exported) ?? '', from);
    } else if (node.type === 'ExportAllDeclaration')
      for (const [name, value] of membersOf(this.imported(node.source.value, script, at))) add(name, value);
    else if (node.type === 'ExportDefaultDeclaration')
      add('default', this.tracing.value(node.declaration, scope));
    else if (node.type === 'TSExportAssignment')
      this.#modules.get(script)?.set('exports', this.tracing.value(node.expression, scope));
    else if (node.type === 'TSImportEqualsDeclaration' && 'expression' in node.moduleReference)
      names.set(node.id.name, this.imported(node.moduleReference.expression.value, script, at));
    else return false;
    return true;
  }
}
