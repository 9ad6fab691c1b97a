import type { Problem } from '../../model/errors.js';
import { TERRAFORM_TYPES, type ResourceType } from '../attributes.js';
import type { JsonNode } from '../json/node.js';
import { stringsOf } from '../json/values.js';
import type { Notation } from '../notations.js';
import { attempt, storedResource } from '../resource.js';
import { isUnjudged } from '../unjudged.js';
import { inModule, instanceSuffix } from './address.js';
import {
  corrupt,
  objectsIn,
  requiredString,
  type FoundResource,
  type StateContent,
  type ResourceFilter,
} from './reading.js';

export function readTerraformV4(root: JsonNode, isWanted: ResourceFilter): StateContent {
  const instances: FoundResource[] = [];
  const unjudged: string[] = [];
  for (const resource of objectsIn(root.get('resources'), 'resources')) {
    const typeName = requiredString(resource, 'type');
    const type = TERRAFORM_TYPES.get(typeName);
    if (isUnjudged(typeName, resource)) unjudged.push(typeName);
    if (!type || resource.get('mode')?.is('data')) continue;
    const block = inModule(
      resource.get('module')?.string(),
      `${typeName}.${requiredString(resource, 'name')}`,
    );

    for (const instance of objectsIn(resource.get('instances'), 'instances')) {
      if (instance.get('deposed')?.string()) continue;
      const address = block + instanceSuffix(instance.get('index_key')?.value());
      if (!isWanted(type.kind, address)) continue;
      const nested = instance.get('attributes');
      instances.push(
        nested && !nested.isNull
          ? readInstance(type, address, instance, 'terraform', nested)
          : readInstance(type, address, instance, 'flat', instance.get('attributes_flat')),
      );
    }
  }
  return { format: 'terraform-v4', ...readHeader(root), instances, unjudged };
}

export function readTerraformV3(root: JsonNode, isWanted: ResourceFilter): StateContent {
  const instances: FoundResource[] = [];
  for (const module of objectsIn(root.get('modules'), 'modules')) {
    const [, ...calls] = stringsOf(module.get('path')?.value());
    const moduleAddress = calls.map((call) => `module.${call}`).join('.');

    for (const [key, resource] of resourcesOfV3Module(module)) {
      // A key is `TYPE.NAME` or `TYPE.NAME.INDEX`; a data source's starts with `data`.
      const type = TERRAFORM_TYPES.get(key.split('.')[0] ?? '');
      if (!type) continue;
      if (!resource.isObject) throw corrupt('One of its resources is not an object.');
      const primary = resource.get('primary');
      if (!primary || primary.isNull) continue;
      const address = inModule(moduleAddress, key.replace(/\.(\d+)$/, '[$1]'));
      if (isWanted(type.kind, address))
        instances.push(readInstance(type, address, resource, 'flat', primary.get('attributes')));
    }
  }
  return { format: 'terraform-v3', ...readHeader(root), instances };
}

export function resourcesOfV3Module(module: JsonNode): Map<string, JsonNode> {
  const resources = module.get('resources');
  if (!resources || resources.isNull) return new Map();
  if (!resources.isObject) throw corrupt('The "resources" of one of its modules is not an object.');
  return new Map(resources.members().map(({ key, value }) => [key.string() ?? '', value]));
}

function readInstance(
  { kind, isCloudControl }: ResourceType,
  address: string,
  { line }: JsonNode,
  notation: Notation,
  node: JsonNode | undefined,
): FoundResource {
  const outcome = attempt(address, () =>
    storedResource(address, { kind, isCloudControl, notation, data: node?.value() }),
  );
  return { address, outcome, line, storage: node && { notation, node } };
}

function readHeader(root: JsonNode): Omit<StateContent, 'format' | 'instances'> {
  const serial = root.get('serial')?.text();
  if (serial !== undefined && !/^\d+$/.test(serial)) throw corrupt('Its "serial" is not a whole number.');
  return {
    tool: 'terraform',
    lineage: root.get('lineage')?.string() || null,
    serial: serial === undefined ? null : Number(serial),
    readOnly:
      serial === undefined
        ? {
            code: 'read-only-state',
            message:
              'It has no serial, so Terraform could not tell a patched copy from the old one. Run `terraform apply -refresh-only` to have it written in full.',
          }
        : null,
  };
}

export const SHOW_IS_READ_ONLY: Problem = {
  code: 'read-only-state',
  message: 'It is the output of `show -json`, which Terraform never reads back. Repair the state itself.',
};

/** Reads `terraform show -json` of a state. */
export function readTerraformShow(root: JsonNode): StateContent {
  const rootModule = root.get('values')?.get('root_module');
  const unjudged: string[] = [];
  return {
    format: 'terraform-show',
    tool: 'terraform',
    lineage: null,
    serial: null,
    readOnly: SHOW_IS_READ_ONLY,
    instances: rootModule ? [...instancesIn(rootModule, unjudged)] : [],
    unjudged,
  };
}

function* instancesIn(module: JsonNode, unjudged: string[]): Generator<FoundResource> {
  const moduleAddress = module.get('address')?.string();
  for (const resource of objectsIn(module.get('resources'), 'resources')) {
    const typeName = requiredString(resource, 'type');
    const type = TERRAFORM_TYPES.get(typeName);
    if (isUnjudged(typeName, resource)) unjudged.push(typeName);
    if (!type || resource.get('mode')?.is('data') || resource.get('deposed_key')?.string()) continue;
    // Terraform 0.12 leaves the module and the key out of a resource's own `address`.
    const name = requiredString(resource, 'name') + instanceSuffix(resource.get('index')?.value());
    const address = inModule(moduleAddress, `${typeName}.${name}`);
    const data = resource.get('values')?.value();
    yield {
      address,
      outcome: attempt(address, () => storedResource(address, { ...type, notation: 'terraform', data })),
    };
  }
  for (const child of objectsIn(module.get('child_modules'), 'child_modules'))
    yield* instancesIn(child, unjudged);
}
