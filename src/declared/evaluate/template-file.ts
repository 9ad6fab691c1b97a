import { SPLAT_ITEM, withDescendants, type Expression } from '../../hcl/tree.js';
import { asText } from './convert.js';
import { undecided } from './interruptions.js';
import type { Names } from './names.js';
import { Mapping, Unknown, type Evaluated } from './value.js';

/** The template that `templatefile(path, variables)` renders, and the names that it can use. */
export function openTemplate(
  [path = null, variables, extra]: readonly Evaluated[],
  outer: Names,
): [Expression, Names] {
  const { runtime, onDoubt } = outer;
  const template = runtime.readTemplate?.(asText(path));
  if (!template || !(variables instanceof Mapping) || extra !== undefined) return undecided();

  // Terraform refuses a name that is not passed, even in a branch that is not taken.
  const parts = withDescendants([template]);
  const bound = parts.flatMap((part) => (part.type === 'for' ? [part.keyName, part.valueName] : []));
  const known = new Set([SPLAT_ITEM, ...bound, ...variables.members.keys()]);
  runtime.budget.spend(parts.length);
  if (parts.some((part) => part.type === 'name' && !known.has(part.name))) return undecided();

  const get = (name: string): Evaluated => {
    const value = variables.members.get(name);
    return value === undefined ? new Unknown(name) : value;
  };
  // Terraform and OpenTofu disagree on whether a template may render another.
  return [template, { runtime: { ...runtime, readTemplate: undefined }, onDoubt, get }];
}
