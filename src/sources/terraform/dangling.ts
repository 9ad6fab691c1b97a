// Finds the references that a removal leaves dangling. A snapshot misses them, since they change none of its values.
import { formatAddress, type Address } from '../../declared/address.js';
import { evaluate } from '../../declared/evaluate/expression.js';
import type { ModuleScope } from '../../declared/evaluate/scope.js';
import { Unknown } from '../../declared/evaluate/value.js';
import type { Module } from '../../declared/module.js';
import { argumentOf, spell, withDescendants, type Argument, type Body } from '../../hcl/tree.js';
import type { Position } from '../../model/block.js';
import { cached } from '../../model/collections.js';

function argumentsIn(body: Body): Argument[] {
  return [...body.arguments, ...body.blocks.flatMap(argumentsIn)];
}

const references = new WeakMap<Module, [string, Position][]>();

/** All that a module refers to by name. An `import` with a computed key, as in `to = TYPE.NAME[each.key]`, gives `TYPE.NAME[*]`. */
function referencesIn(module: Module): [string, Position][] {
  return cached(references, module, () => {
    const { resources, calls, outputs, variables, locals, otherBlocks, moves } = module;
    const bodies = [...resources.values(), ...calls.values()].map(({ body }) => body);
    // A `removed` block is meant to name what is gone.
    const others = otherBlocks.filter(({ type }) => type !== 'removed');
    const named = [...bodies, ...outputs.values(), ...variables.values(), locals, ...others]
      .flatMap(argumentsIn)
      .flatMap(({ name, expression, position }) =>
        withDescendants([expression]).flatMap((part): [string, Position][] => {
          const isAddress = ['to', 'depends_on', 'replace_triggered_by'].includes(name);
          const text =
            spell(part) ?? (name === 'to' && part.type === 'index' ? `${spell(part.of)}[*]` : null);
          return text !== null && (part.type !== 'literal' || isAddress) ? [[text, position]] : [];
        }),
      );
    return [...named, ...moves.map(({ to, position }): [string, Position] => [formatAddress(to), position])];
  });
}

/** The first reference to a removed instance, or to the block or module instance that was removed with it. */
export function referenceTo(address: Address, root: ModuleScope): Position | undefined {
  const scopes = [root];
  for (const [depth, step] of address.entries()) {
    const scope = scopes[depth] ?? root;
    const hasBlock = scope.bodyOf(step.name) !== undefined;
    const child = hasBlock && !scope.lacks(step) && scope.child(step);
    if (child) {
      scopes.push(child);
      continue;
    }
    return scopes.flatMap(({ module }, from) => {
      const [block, instance] = [{ ...step, key: undefined }, step].map((last) =>
        formatAddress([...address.slice(from, depth), last]),
      );
      const isGone = (text: string): boolean =>
        hasBlock
          ? text === instance || text === `${block}[*]`
          : text === block || text.startsWith(`${block}[`);
      return referencesIn(module).flatMap(([text, position]) => (isGone(text) ? position : []));
    })[0];
  }
  return undefined;
}

/** The locals and outputs that Terraform could not evaluate, as `local.schedules["night"]` once that key is gone. */
export function errorsIn(scope: ModuleScope): Map<string, Position> {
  const { locals, outputs, calls } = scope.module;
  const values = [
    ...locals.arguments,
    ...[...outputs.values()].flatMap((output) => argumentOf(output, 'value') ?? []),
  ];
  const own = values
    .filter(
      ({ expression }) =>
        evaluate({ type: 'call', name: 'can', operands: [expression] }, scope.names) === false,
    )
    .map(({ name, position }): [string, Position] => [`${formatAddress(scope.address)} ${name}`, position]);
  const children = [...calls.keys()].flatMap((name) => {
    const instances = scope.instances(name);
    return instances instanceof Unknown
      ? []
      : [...instances.keys()].flatMap((key) => scope.child({ name, key }) ?? []);
  });
  return new Map([...own, ...children.flatMap((child) => [...errorsIn(child)])]);
}
