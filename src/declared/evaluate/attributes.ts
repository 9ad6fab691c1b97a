// The attributes of a resource, as other expressions see them.
import { NAMING_ATTRIBUTES, NESTED_NAMES } from '../module.js';
import { generatedType } from '../../hcl/tree.js';
import { argumentAt, ignoresChanges, nestedBlocks, type NamedBody } from './blocks.js';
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

/** One instance of a resource block. */
interface ResourceInstance extends NamedBody {
  /** `TYPE.NAME`. */
  readonly name: string;
  readonly address: string;
  /** What the state holds for an argument that names the resource. */
  readonly storedName: (argument: string) => string | undefined;
}

/** `undefined` where only the provider knows the attribute. */
export function resourceAttribute(resource: ResourceInstance, attribute: string): Evaluated | undefined {
  const { address } = resource;
  const [type = ''] = resource.name.split('.');
  const nested = NESTED_NAMES.get(type);
  if (nested?.[0] === attribute) return generatedName(type, nested, 1, resource);
  const argument = NAMING_ATTRIBUTES.get(type)?.get(attribute);
  if (argument === undefined) return declaredAt([attribute], resource, resource);
  const written = plain(argumentAt(resource, [argument]));
  const name =
    (ignoresChanges(resource.body, [argument]) ? resource.storedName(argument) : undefined) ??
    toText(written) ??
    resource.storedName(argument) ??
    (written instanceof Unknown && written.formula
      ? written
      : new Unknown(`${resource.name}.${argument}`, `${address}.${argument}`));
  return new NameOf(type, address, name, type === 'aws_ecs_cluster' && attribute !== 'name');
}

/** Models a nested name such as `resources[0].autoscaling_groups[0].name`, from the step `depth` of its path on. */
function generatedName(
  type: string,
  path: readonly string[],
  depth: number,
  resource: ResourceInstance,
): Evaluated {
  const steps = path.slice(0, depth).join('.');
  const [cause, formula] = [`${resource.name}.${steps}`, `${resource.address}.${steps}`];
  if (depth === path.length)
    return new NameOf(
      type,
      resource.address,
      resource.storedName(path[0] ?? '') ?? new Unknown(cause, formula),
      false,
    );
  const get = (member: string): Evaluated =>
    member === path[depth]
      ? generatedName(type, path, depth + 1, resource)
      : new Unknown(`${cause}.${member}`, `${formula}.${member}`);
  return new Sequence([new Namespace(cause, get, formula)], ANY);
}

/** `undefined` for an unset argument, which the provider computes, and for one under `ignore_changes`, which may have drifted. */
function declaredAt(
  path: readonly string[],
  block: NamedBody,
  resource: ResourceInstance,
): Evaluated | undefined {
  const attribute = path.at(-1) ?? '';
  if (!block.body.blocks.some((section) => generatedType(section) === attribute)) {
    const value = ignoresChanges(resource.body, path) ? null : argumentAt(block, [attribute]);
    // Only the provider's schema tells what a collection becomes: a list may be a set, and lose its order.
    return value === null || value === '' || isCollection(value) ? undefined : value;
  }
  const blocks = nestedBlocks(block, attribute);
  const only = blocks instanceof Unknown || blocks.length > 1 ? undefined : blocks[0];
  if (!only) return undefined;
  const [cause, formula] = [[resource.name, ...path].join('.'), [resource.address, ...path].join('.')];
  const get = (member: string): Evaluated =>
    declaredAt([...path, member], only, resource) ??
    new Unknown(`${cause}.${member}`, `${formula}.${member}`);
  return new Sequence([new Namespace(cause, get, formula)], ANY);
}
