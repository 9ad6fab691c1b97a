import { actionSpec, isActionKind } from '../../kinds/index.js';
import type { Attribute } from '../../kinds/kind.js';
import type { Kind } from '../../model/resource.js';
import type { Field, Value } from '../../model/values.js';
import { fieldAttributes, isUnset, toValue } from '../attributes.js';
import { dig, isObject, listOf, stringsOf } from '../json/values.js';
import { modelValue, rawValue, type Attributes } from '../notations.js';
import type { Declarations } from '../resource.js';
import { instanceKeys, withoutKeys } from './address.js';

/** What an expression can refer to, in one instance of a resource or module call. */
interface PlanVariables {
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

function unlessSensitive(module: unknown, variable: PlanVariables['variable']): PlanVariables['variable'] {
  return (name) => (dig(module, 'variables', name, 'sensitive') === true ? undefined : variable(name));
}

function passedBy(call: unknown, caller: PlanVariables): PlanVariables['variable'] {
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
function namesIn(
  block: unknown,
  key: string | undefined,
  variable: PlanVariables['variable'],
): PlanVariables {
  if (key === undefined) return { variable };
  const forEach = dig(block, 'for_each_expression');
  const collections = [
    dig(forEach, 'constant_value'),
    ...fullReferences(forEach).map((path) => valueAt({ variable }, path)),
  ];
  const [item, second] = collections
    .map((collection) => dig(collection, key))
    .filter((found) => found !== undefined);
  return { variable, eachValue: second === undefined ? item : undefined };
}

/** A plan follows `each.value.size` with `each.value`, which is no second reference. */
function fullReferences(expression: unknown): string[] {
  return referencesOf(expression).filter((path, index, all) => {
    const before = all[index - 1] ?? '';
    return !before.startsWith(`${path}.`) && !before.startsWith(`${path}[`);
  });
}

/** A key that an object lacks counts as `null`, which is what `try()` and `optional()` usually make of it. */
function valueAt({ variable, eachValue }: PlanVariables, reference: string): unknown {
  const [root, name = '', ...path] = reference.replace(/\["([\w-]+)"\]/g, '.$1').split('.');
  if (reference.replace(/\["[\w-]+"\]/g, '').includes('[')) return undefined;
  const start = root === 'var' ? variable(name) : root === 'each' && name === 'value' ? eachValue : undefined;
  return path.reduce((value, key) => (isObject(value) ? (dig(value, key) ?? null) : undefined), start);
}

function variableIn(names: PlanVariables, expression: unknown): unknown {
  const [only, other] = new Set(fullReferences(expression));
  return only !== undefined && other === undefined ? valueAt(names, only) : undefined;
}

/** What a plan says of one instance's attributes. */
export interface PlannedValues {
  /** `null` when the instance is created or replaced. */
  readonly before: Attributes | null;
  readonly after: Attributes;
  /** Trees in the shape of `after`, with `true` where it is unknown or sensitive. */
  readonly unknown: unknown;
  readonly sensitive: unknown;
}

type PlannedArgument = Declarations[Field];

/** What the author wrote, as far as the plan's expressions and resolved values prove it. */
export function resolveDeclared(
  change: PlannedValues,
  block: ConfiguredBlock,
): { declared: Declarations; ignored: Field[] } {
  const declared: Declarations = {};
  const ignored: Field[] = [];
  for (const [field, attribute] of fieldAttributes(change.after.kind)) {
    if (isMarked(change.sensitive, attribute) && !attribute.derivation) continue;
    const declaration = declare(change, block, attribute);
    if (declaration === undefined) continue;
    declared[field] = declaration;
    // A plan does not list `ignore_changes`. It shows as a declared value that the apply won't send.
    const isKept = change.before && !isMarked(change.unknown, attribute);
    if (isKept && declaration !== 'omitted' && declaration.value !== modelValue(change.after, attribute)) {
      ignored.push(field);
    }
  }
  return { declared, ignored };
}

/** Whether a tree of marks covers an attribute, or a block around it. */
export function isMarked(marks: unknown, attribute: Attribute): boolean {
  let mark = marks;
  for (const name of attribute.terraform) {
    if (mark === true) return true;
    mark = dig(mark, name);
    if (Array.isArray(mark)) mark = mark.includes(true) || mark[0];
  }
  return mark === true;
}

/** Whether a block surely states none of these arguments. */
export function isLeftOut(block: ConfiguredBlock, ...attributes: readonly Attribute[]): boolean {
  return attributes.every(
    ({ terraform }) => terraform.length === 1 && dig(block.expressions, ...terraform) === undefined,
  );
}

function declare(change: PlannedValues, block: ConfiguredBlock, attribute: Attribute): PlannedArgument {
  const isUnknown = isMarked(change.unknown, attribute);
  const raw = rawValue(change.after, attribute);
  const value = modelValue(change.after, attribute);

  if (attribute.derivation)
    return isLeftOut(block, ...attribute.derivation.sources) || raw === null ? 'omitted' : valued(value);
  // A plan leaves `dynamic` blocks out of its expressions, so only the values show that one is absent.
  if (attribute.type === 'has-blocks') return isUnknown ? undefined : value ? { value } : 'omitted';
  const expressions = attribute.terraform
    .slice(0, -1)
    .reduce((outer, name) => listOf(dig(outer, name))[0], block.expressions);
  if (expressions === undefined) return !isUnknown && isUnset(raw) ? 'omitted' : undefined;

  const expression = dig(expressions, ...attribute.terraform.slice(-1));
  if (expression === undefined) return 'omitted';
  const constant = dig(expression, 'constant_value');
  if (constant !== undefined)
    return isUnset(constant) ? 'omitted' : valued(toValue(attribute.type, constant));

  const variable = block.variableIn(expression);
  // A null leaves a value to the provider. But a block often stands in `timestamp()` for a null variable of its own.
  const mayBeClock = attribute.type === 'instant' && !referencesOf(expression).includes('each.value');
  if (isUnknown) return variable === null && !mayBeClock ? 'omitted' : undefined;
  if (isUnset(raw)) return 'omitted';
  if (raw === 0 && value === null) return undefined;

  const isUnchanged = change.before !== null && modelValue(change.before, attribute) === value;
  const isConfirmed = !isUnset(variable) && toValue(attribute.type, variable) === value;
  const inDoubt = isUnchanged && !isConfirmed && mayStandForNull(change.after.kind, attribute, value);
  return inDoubt ? undefined : valued(value);
}

/** Where its expression is null, a group schedule keeps the times in its state, and has 0 for a size. */
function mayStandForNull(kind: Kind, attribute: Attribute, value: Value | undefined): boolean {
  return isActionKind(kind) && actionSpec(kind).keepsOmitted && (attribute.type === 'instant' || value === 0);
}

function valued(value: Value | undefined): PlannedArgument {
  return value === undefined ? undefined : { value };
}
