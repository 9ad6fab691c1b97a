import { dig, isObject, listOf, stringsOf } from '../json/values.js';
import { instanceKeys, withoutKeys } from './address.js';

/** What an expression can refer to, in one instance of a resource or module call. */
interface Names {
  /** The value of a variable of the module, or `undefined` where the plan does not show it. */
  readonly variable: (name: string) => unknown;
  readonly eachValue?: unknown;
}

/** A `resource` block, as a plan's `configuration` shows it. */
export interface ConfiguredBlock {
  readonly expressions: unknown;
  readonly provider: unknown;
  /** The value of the one variable, or part of one, that an expression refers to. Otherwise `undefined`. */
  readonly variableIn: (expression: unknown) => unknown;
}

/** A plan shows the value of a sensitive variable like any other. Those are left out here. */
export function rootVariables(configuration: unknown, variables: unknown): Record<string, unknown> {
  const valueOf = unlessSensitive(dig(configuration, 'root_module'), (name) => dig(variables, name, 'value'));
  const names = Object.keys(isObject(variables) ? variables : {});
  return Object.fromEntries(
    names.flatMap((name) => (valueOf(name) === undefined ? [] : [[name, valueOf(name)]])),
  );
}

/** Finds the block behind each instance of a plan. */
export function blockFinder(
  configuration: unknown,
  variables: unknown,
): (address: string) => ConfiguredBlock | undefined {
  return (address) => {
    const keys = instanceKeys(address);
    const steps = withoutKeys(address).match(/[^.]+\.[^.]+/g) ?? [];
    let body = dig(configuration, 'root_module');
    let variable = (name: string): unknown => dig(variables, name);
    for (const [index, step] of steps.slice(0, -1).entries()) {
      const call = dig(body, 'module_calls', step.slice('module.'.length));
      body = dig(call, 'module');
      variable = unlessSensitive(body, passedBy(call, namesIn(call, keys[index], variable)));
    }

    const resource = listOf(dig(body, 'resources')).find((item) => dig(item, 'address') === steps.at(-1));
    if (resource === undefined) return undefined;
    const names = namesIn(resource, keys.at(-1), variable);
    return {
      expressions: dig(resource, 'expressions'),
      provider: dig(configuration, 'provider_config', String(dig(resource, 'provider_config_key'))),
      variableIn: (expression) => variableIn(names, expression),
    };
  };
}

export function referencesOf(expression: unknown): string[] {
  return stringsOf(dig(expression, 'references'));
}

function unlessSensitive(module: unknown, variable: Names['variable']): Names['variable'] {
  return (name) => (dig(module, 'variables', name, 'sensitive') === true ? undefined : variable(name));
}

function passedBy(call: unknown, caller: Names): Names['variable'] {
  return (name) => {
    const argument = dig(call, 'expressions', name);
    // A variable that is not passed has a default, and the plan leaves out one that is null.
    if (argument === undefined) return dig(call, 'module', 'variables', name, 'default') ?? null;
    const constant = dig(argument, 'constant_value');
    return constant === undefined ? variableIn(caller, argument) : constant;
  };
}

/**
 * A plan lists only what `for_each` refers to, such as `local.create` and `var.schedules`. The item is taken from the
 * one of those that is known to have the instance's key.
 */
function namesIn(block: unknown, key: string | undefined, variable: Names['variable']): Names {
  if (key === undefined) return { variable };
  const forEach = dig(block, 'for_each_expression');
  const collections = [
    dig(forEach, 'constant_value'),
    ...fullReferences(forEach).map((path) => valueAt({ variable }, path)),
  ];
  const [item, rival] = collections
    .map((collection) => dig(collection, key))
    .filter((found) => found !== undefined);
  return { variable, eachValue: rival === undefined ? item : undefined };
}

/** A plan follows `each.value.size` with `each.value`, which is no second reference. */
function fullReferences(expression: unknown): string[] {
  return referencesOf(expression).filter((path, index, all) => {
    const before = all[index - 1] ?? '';
    return !before.startsWith(`${path}.`) && !before.startsWith(`${path}[`);
  });
}

/** A key that an object lacks counts as `null`, which is what `try()` and `optional()` usually make of it. */
function valueAt({ variable, eachValue }: Names, reference: string): unknown {
  const [root, name = '', ...path] = reference.replace(/\["([\w-]+)"\]/g, '.$1').split('.');
  if (reference.replace(/\["[\w-]+"\]/g, '').includes('[')) return undefined;
  const start = root === 'var' ? variable(name) : root === 'each' && name === 'value' ? eachValue : undefined;
  return path.reduce((value, key) => (isObject(value) ? (dig(value, key) ?? null) : undefined), start);
}

function variableIn(names: Names, expression: unknown): unknown {
  const [only, other] = new Set(fullReferences(expression));
  return only !== undefined && other === undefined ? valueAt(names, only) : undefined;
}
