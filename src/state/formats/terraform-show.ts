import type { Problem } from '../../model/errors.js';
import { TERRAFORM_TYPES } from '../attributes.js';
import type { JsonNode } from '../json/node.js';
import { attempt, storedResource } from '../resource.js';
import { isUnjudged } from '../unjudged.js';
import { inModule, instanceSuffix } from './address.js';
import { objectsIn, requiredString, type Instance, type Reading } from './reading.js';

export const SHOW_IS_READ_ONLY: Problem = {
  code: 'read-only-state',
  message: 'It is the output of `show -json`, which Terraform never reads back. Repair the state itself.',
};

/** Reads `terraform show -json` of a state. */
export function readTerraformShow(root: JsonNode): Reading {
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

function* instancesIn(module: JsonNode, unjudged: string[]): Generator<Instance> {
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
      outcome: attempt(address, () => storedResource(address, { ...type, dialect: 'terraform', data })),
    };
  }
  for (const child of objectsIn(module.get('child_modules'), 'child_modules'))
    yield* instancesIn(child, unjudged);
}
