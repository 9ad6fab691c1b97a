// The attributes of a resource, as other expressions see them.
import { formatAddress, type Segment } from '../address.js';
import { NAMING_ATTRIBUTES } from '../module.js';
import { generatedType, type Body } from '../../hcl/tree.js';
import { argumentAt, ignoresChanges, nestedBlocks, type NamedBody } from './blocks.js';
import type { ModuleScope } from './scope.js';
import {
  ANY,
  isCollection,
  NameOf,
  Namespace,
  plain,
  Sequence,
  toText,
  Unknown,
  type Evaluated,
} from './value.js';

/** `undefined` where only the provider knows it. */
export function resourceAttribute(
  scope: ModuleScope,
  step: Segment,
  attribute: string,
): Evaluated | undefined {
  const body = scope.bodyOf(step.name);
  if (!body) return undefined;
  const resource = { body, names: scope.namesIn(step) };
  const [type = ''] = step.name.split('.');
  const address = formatAddress([...scope.address, step]);

  const argument = NAMING_ATTRIBUTES.get(type)?.get(attribute);
  if (argument === undefined) return declaredAt([attribute], resource, body, [step.name, address]);
  const written = plain(argumentAt(resource, [argument]));
  const name =
    toText(written) ??
    scope.environment.storedName(address, argument) ??
    (written instanceof Unknown && written.formula
      ? written
      : new Unknown(`${step.name}.${argument}`, `${address}.${argument}`));
  return new NameOf(type, address, name, type === 'aws_ecs_cluster' && attribute !== 'name');
}

/** The provider computes what is left unset, and under `ignore_changes` an attribute keeps whatever it has become. */
function declaredAt(
  path: readonly string[],
  block: NamedBody,
  resource: Body,
  [name, address]: readonly [string, string],
): Evaluated | undefined {
  const attribute = path.at(-1) ?? '';
  if (!block.body.blocks.some((section) => generatedType(section) === attribute)) {
    const value = ignoresChanges(resource, path) ? null : argumentAt(block, [attribute]);
    // Only the provider's schema tells what a collection becomes: a list may be a set, and lose its order.
    return value === null || value === '' || isCollection(value) ? undefined : value;
  }
  const blocks = nestedBlocks(block, attribute);
  const only = blocks instanceof Unknown || blocks.length > 1 ? undefined : blocks[0];
  if (!only) return undefined;
  const [cause, formula] = [[name, ...path].join('.'), [address, ...path].join('.')];
  const get = (member: string): Evaluated =>
    declaredAt([...path, member], only, resource, [name, address]) ??
    new Unknown(`${cause}.${member}`, `${formula}.${member}`);
  return new Sequence([new Namespace(cause, get, formula)], ANY);
}
