import { dig, isObject, listOf, stringsOf } from '../json/values.js';
import { withoutKeys } from './address.js';

/** A module in a plan's `configuration`. */
interface Module {
  readonly body: unknown;
  /** The value of one of its variables, or `undefined` where the plan does not show it. */
  readonly variable: (name: string) => unknown;
}

/** A `resource` block, as a plan's `configuration` shows it. */
export interface ConfiguredBlock {
  readonly expressions: unknown;
  readonly provider: unknown;
  /** The value of the one variable that an expression refers to, or `undefined`. */
  readonly variableIn: (expression: unknown) => unknown;
}

/** Finds the block behind each instance of a plan. */
export function blockFinder(
  configuration: unknown,
  variables: unknown,
): (address: string) => ConfiguredBlock | undefined {
  const blocks = new Map<string, ConfiguredBlock>();

  const visit = (prefix: string, module: Module): void => {
    for (const resource of listOf(dig(module.body, 'resources'))) {
      blocks.set(prefix + String(dig(resource, 'address')), {
        expressions: dig(resource, 'expressions'),
        provider: dig(configuration, 'provider_config', String(dig(resource, 'provider_config_key'))),
        variableIn: (expression) => variableIn(module, expression),
      });
    }
    const calls = dig(module.body, 'module_calls');
    for (const [name, call] of Object.entries(isObject(calls) ? calls : {})) {
      visit(`${prefix}module.${name}.`, calledModule(module, call));
    }
  };

  visit('', { body: dig(configuration, 'root_module'), variable: (name) => dig(variables, name, 'value') });
  return (address) => blocks.get(withoutKeys(address));
}

export function referencesOf(expression: unknown): string[] {
  return stringsOf(dig(expression, 'references'));
}

function calledModule(caller: Module, call: unknown): Module {
  const body = dig(call, 'module');
  const variable = (name: string): unknown => {
    const argument = dig(call, 'expressions', name);
    // A variable that is not passed has a default, and the plan leaves out one that is null.
    if (argument === undefined) return dig(body, 'variables', name, 'default') ?? null;
    const constant = dig(argument, 'constant_value');
    return constant === undefined ? variableIn(caller, argument) : constant;
  };
  return { body, variable };
}

function variableIn(module: Module, expression: unknown): unknown {
  const [, name] = /^var\.([\w-]+)$/.exec(referencesOf(expression).join()) ?? [];
  return name === undefined ? undefined : module.variable(name);
}
