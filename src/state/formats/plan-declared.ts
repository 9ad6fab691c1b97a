import { actionSpec, isActionKind } from '../../kinds/index.js';
import type { Attribute } from '../../kinds/kind.js';
import type { Kind } from '../../model/resource.js';
import type { Field, Value } from '../../model/values.js';
import { fieldAttributes, isUnset, toValue } from '../attributes.js';
import { modelValue, rawValue, type Attributes } from '../dialects.js';
import { dig, listOf } from '../json/values.js';
import type { Declarations } from '../resource.js';
import { referencesOf, type ConfiguredBlock } from './plan-configuration.js';

/** What a plan says of one instance's attributes. */
export interface Change {
  /** `null` when the instance is created or replaced. */
  readonly before: Attributes | null;
  readonly after: Attributes;
  /** Trees in the shape of `after`, with `true` where it is unknown or sensitive. */
  readonly unknown: unknown;
  readonly sensitive: unknown;
}

type Declaration = Declarations[Field];

/** What the author wrote, as far as the plan's expressions and resolved values prove it. */
export function resolveDeclared(
  change: Change,
  block: ConfiguredBlock,
): { declared: Declarations; ignored: Field[] } {
  const declared: Declarations = {};
  const ignored: Field[] = [];
  for (const [field, attribute] of fieldAttributes(change.after.kind)) {
    if (isMarked(change.sensitive, attribute)) continue;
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

function declare(change: Change, block: ConfiguredBlock, attribute: Attribute): Declaration {
  const isUnknown = isMarked(change.unknown, attribute);
  const raw = rawValue(change.after, attribute);
  const value = modelValue(change.after, attribute);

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

function valued(value: Value | undefined): Declaration {
  return value === undefined ? undefined : { value };
}
