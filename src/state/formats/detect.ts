import { SchedfixError } from '../../model/errors.js';
import type { JsonNode } from '../json/node.js';
import { isUnjudged } from '../unjudged.js';
import { isPulumiPreview, readPulumiPreview } from './pulumi-preview.js';
import { checkpointMember, readPulumi } from './pulumi.js';
import { corrupt, objectsIn, requiredString, type StateContent, type ResourceFilter } from './reading.js';
import { readTerraformPlan } from './terraform-plan.js';
import { readTerraformShow, readTerraformV3, readTerraformV4, resourcesOfV3Module } from './terraform.js';

const REEXPORT = 'Export it again with `pulumi stack export` from Pulumi 3.';

/** Tells a document's format by its content, and reads it. */
export function readDocument(root: JsonNode, isWanted: ResourceFilter): StateContent {
  const keys = new Set(root.members().map(({ key }) => key.string()));
  const has = (...names: string[]): boolean => names.some((name) => keys.has(name));

  if (has('encrypted_data') && has('encryption_version', 'lineage', 'meta')) {
    throw new SchedfixError(
      'encrypted-state',
      'It is an encrypted OpenTofu state. Use the target tofu:DIR, with the folder of its configuration, so that OpenTofu decrypts it.',
    );
  }
  if (has('format_version')) {
    if (has('planned_values', 'resource_changes'))
      return { ...readShown(root, readTerraformPlan), unjudged: unjudgedChanges(root) };
    // An empty state shows as its format version alone.
    if (root.get('values')?.get('root_module') ?? keys.size === 1) return readShown(root, readTerraformShow);
  }
  if (isPulumi(root)) {
    const version = versionOf(checkpointMember(root, 'version'));
    if (version === 3 || version === 4) return readPulumi(root, isWanted);
    throw unsupported('Pulumi', version, REEXPORT);
  }
  if (isPulumiPreview(root)) return readPulumiPreview(root);
  if (has('latest') && root.get('latest')?.get('resources') && has('target', 'stack')) {
    throw unsupported('Pulumi', 0, REEXPORT);
  }
  if (has('version') && isTerraform(root, has)) return readTerraform(root, isWanted);
  if (has('lineage') && has('serial') && has('resources', 'modules')) throw corrupt('It has no "version".');
  throw new SchedfixError(
    'not-a-state',
    'It is JSON, but no Terraform, OpenTofu or Pulumi state. Give a state file, `terraform state pull` output or `pulumi stack export` output.',
  );
}

function isPulumi(root: JsonNode): boolean {
  if (!checkpointMember(root, 'version')) return false;
  const checkpoint = checkpointMember(root, 'checkpoint');
  if (checkpoint) return ['stack', 'latest', 'target'].some((name) => checkpointMember(checkpoint, name));
  const deployment = root.get('deployment');
  if (!deployment) return false;
  const isEmpty = deployment.isNull || (deployment.isObject && deployment.members().length === 0);
  const firstUrn = deployment.get('resources')?.items().next().value?.get('urn');
  return isEmpty || Boolean(deployment.get('manifest') ?? firstUrn);
}

function isTerraform(root: JsonNode, has: (...names: string[]) => boolean): boolean {
  const marks = ['lineage', 'serial', 'terraform_version'].filter((name) => has(name)).length;
  if (marks > 1 || (marks === 1 && has('resources', 'modules', 'backend'))) return true;
  return root.get('resources')?.items().next().value?.get('instances') !== undefined;
}

function readTerraform(root: JsonNode, isWanted: ResourceFilter): StateContent {
  const version = versionOf(root.get('version'));
  if (version === 4) {
    if (root.get('modules')) throw corrupt('It says format version 4, but has the "modules" of version 3.');
    return readTerraformV4(root, isWanted);
  }
  if (version !== 3) throw unsupported('Terraform', version, 'Refresh it once with Terraform 0.11 or later.');
  if (root.get('resources')) throw corrupt('It says format version 3, but has the "resources" of version 4.');

  // A real state can have a `backend` too, but a pointer never has resources.
  const modules = [...objectsIn(root.get('modules'), 'modules')];
  if (root.get('backend')?.isObject && modules.every((module) => resourcesOfV3Module(module).size === 0)) {
    throw new SchedfixError(
      'backend-pointer',
      'It only records which backend holds the state. Use the target terraform:DIR or tofu:DIR, with the folder that holds .terraform.',
    );
  }
  return readTerraformV3(root, isWanted);
}

function readShown(root: JsonNode, read: (root: JsonNode) => StateContent): StateContent {
  if (/^[01]\./.test(root.get('format_version')?.string() ?? '')) return read(root);
  throw new SchedfixError(
    'unsupported-version',
    'It is `show -json` output in a format other than 0.x or 1.x. Scan the state itself, or upgrade schedfix.',
  );
}

function unjudgedChanges(plan: JsonNode): string[] {
  return [...objectsIn(plan.get('resource_changes'), 'resource_changes')]
    .filter((change) => isUnjudged(requiredString(change, 'type'), change))
    .map((change) => requiredString(change, 'type'));
}

function versionOf(node: JsonNode | undefined): number {
  const version = node?.value();
  if (typeof version !== 'number') throw corrupt('Its "version" is not a number.');
  return version;
}

function unsupported(tool: string, version: number, upgradeState: string): SchedfixError {
  return new SchedfixError(
    'unsupported-version',
    `It is a ${tool} state of format version ${version}, and schedfix reads versions 3 and 4. ${version < 3 ? upgradeState : 'Upgrade schedfix.'}`,
  );
}
