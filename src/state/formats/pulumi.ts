import { unescape } from 'node:querystring';
import { isActionKind } from '../../kinds/index.js';
import type { Position } from '../../model/block.js';
import { unique } from '../../model/collections.js';
import type { Problem } from '../../model/errors.js';
import type { Kind } from '../../model/resource.js';
import { count } from '../../model/text.js';
import { concealed, type Field } from '../../model/values.js';
import { fieldAttributes, isUnset, PULUMI_TYPES, type ResourceType } from '../attributes.js';
import type { JsonNode } from '../json/node.js';
import { dig, isObject, stringsOf, textOf } from '../json/values.js';
import { isSecret, PULUMI_UNKNOWN, rawValue, type Attributes } from '../notations.js';
import {
  attempt,
  readValue,
  secretFields,
  storedResource,
  type Declarations,
  type ResourceDraft,
} from '../resource.js';
import { isUnjudged } from '../unjudged.js';
import {
  corrupt,
  objectsIn,
  requiredString,
  type FoundResource,
  type StateContent,
  type ResourceFilter,
} from './reading.js';

/** Features of format 4 that leave the meaning of `outputs` alone. */
const KNOWN_FEATURES = [
  'refreshBeforeUpdate',
  'views',
  'hooks',
  'taint',
  'replaceWith',
  'extensionParameterization',
  'byteString',
  'snippets-prototype',
];
export const PROVIDERS = ['pulumi:providers:aws', 'pulumi:providers:aws-native'];
export const NOT_JUDGED = ['delete', 'external', 'pendingReplacement'];

/** A checkpoint's member, which some versions of Pulumi capitalise. */
export function checkpointMember(checkpoint: JsonNode | undefined, name: string): JsonNode | undefined {
  return checkpoint?.get(name) ?? checkpoint?.get(name.charAt(0).toUpperCase() + name.slice(1));
}

export function deploymentOf(root: JsonNode): JsonNode | undefined {
  const checkpoint = checkpointMember(root, 'checkpoint');
  return checkpoint ? checkpointMember(checkpoint, 'latest') : root.get('deployment');
}

/** How a resource names this one as its provider. */
export function providerReference(provider: JsonNode): string {
  return `${requiredString(provider, 'urn')}::${provider.get('id')?.string() ?? ''}`;
}

/** The URNs that must come before a resource in its stack. `dependencies` takes in those of each property. */
export function referencesOf(resource: JsonNode): string[] {
  return ['parent', 'dependencies', 'deletedWith', 'replaceWith']
    .flatMap((key) => stringsOf([resource.get(key)?.value()].flat()))
    .filter(Boolean);
}

export function readPulumi(root: JsonNode, isWanted: ResourceFilter): StateContent {
  const [checkpoint, deployment] = [checkpointMember(root, 'checkpoint'), deploymentOf(root)];
  if (deployment && !deployment.isObject && !deployment.isNull) {
    throw corrupt('Its deployment is not an object.');
  }

  const providers = new Map<string, JsonNode>();
  const relevant: [ResourceType, JsonNode][] = [];
  const unjudged: string[] = [];
  const dependents = new Map<string, string[]>();
  let anyUrn: string | undefined;
  for (const resource of objectsIn(deployment?.get('resources'), 'resources')) {
    const typeName = requiredString(resource, 'type');
    anyUrn ??= requiredString(resource, 'urn');
    if (PROVIDERS.includes(typeName)) providers.set(providerReference(resource), resource);
    if (dependents.size > 0)
      for (const urn of referencesOf(resource)) dependents.get(urn)?.push(requiredString(resource, 'urn'));
    if (isUnjudged(typeName, resource)) unjudged.push(typeName);
    const type = PULUMI_TYPES.get(typeName);
    if (!type || NOT_JUDGED.some((flag) => resource.get(flag)?.text() === 'true')) continue;
    if (isActionKind(type.kind)) dependents.set(requiredString(resource, 'urn'), []);
    if (isWanted(type.kind, requiredString(resource, 'urn'))) relevant.push([type, resource]);
  }

  return {
    format: checkpoint ? 'pulumi-checkpoint' : 'pulumi-export',
    tool: 'pulumi',
    lineage: lineageOf(anyUrn),
    serial: null,
    readOnly: unknownFeatures(root) ?? pendingOperations(deployment),
    unjudged,
    instances: relevant.map(([type, resource]) => readInstance(type, resource, providers, dependents)),
  };
}

/** `project/stack`, from any URN of a stack. */
export function lineageOf(urn = ''): string | null {
  const [, stack, project] = /^urn:pulumi:(.+?)::(.+?)::/.exec(urn) ?? [];
  return stack && project ? `${project}/${stack}` : null;
}

function readInstance(
  type: ResourceType,
  node: JsonNode,
  providers: ReadonlyMap<string, JsonNode>,
  dependentsOf: ReadonlyMap<string, readonly string[]>,
): FoundResource {
  const address = requiredString(node, 'urn');
  const outputs = node.get('outputs');
  const provider = providers.get(node.get('provider')?.string() ?? '');
  const dependents = unique(dependentsOf.get(address) ?? []);
  return {
    address,
    outcome: attempt(address, () => ({
      ...draft(type, address, node.value(), provider),
      ...(dependents.length > 0 && { dependents }),
    })),
    line: node.line,
    storage: outputs && { notation: 'pulumi', node: outputs },
  };
}

function draft(
  type: ResourceType,
  address: string,
  resource: unknown,
  provider: JsonNode | undefined,
): ResourceDraft {
  const setting = (name: string): unknown =>
    (provider?.get('inputs')?.get(name) ?? provider?.get('outputs')?.get(name))?.value();
  const outputs = dig(resource, 'outputs');
  const data = isObject(outputs) ? { id: dig(resource, 'id'), ...outputs } : outputs;
  const region = setting('region');
  const found = storedResource(
    address,
    { ...type, notation: 'pulumi', data },
    region === PULUMI_UNKNOWN ? null : region,
  );
  // An input that has only now been marked secret is still plain in the outputs.
  const secret = unique([
    ...(found.secret ?? []),
    ...secretFields({ ...type, notation: 'pulumi', data: dig(resource, 'inputs') }),
  ]);
  return {
    ...found,
    ...(secret.length > 0 && { secret, stored: concealed(found.stored ?? {}, secret) }),
    ...fromProgram(type, resource, textOf(setting('version'))),
    ...(dig(resource, 'retainOnDelete') === true && { isRetained: true }),
  };
}

/** What a resource's record says besides its outputs. */
export function fromProgram(
  type: ResourceType,
  resource: unknown,
  providerVersion: string | undefined,
): Pick<ResourceDraft, 'declared' | 'ignored' | 'initErrors' | 'providerVersion' | 'programPosition'> {
  const ignored = ignoredFields(type.kind, stringsOf(dig(resource, 'ignoreChanges')));
  const initErrors = stringsOf(dig(resource, 'initErrors'));
  const programPosition = positionOf(textOf(dig(resource, 'sourcePosition')));
  return {
    declared: declarations({ ...type, notation: 'pulumi', data: dig(resource, 'inputs') }),
    ...(ignored.length > 0 && { ignored }),
    ...(initErrors.length > 0 && { initErrors }),
    ...(providerVersion && { providerVersion }),
    ...(programPosition && { programPosition }),
  };
}

/** From such as `project:///index.ts#12,5`. A line of an installed package is no place to edit. */
function positionOf(url = ''): Position | undefined {
  const [, path, line] = /^project:\/\/\/([^#]+)#(\d+)/.exec(url) ?? [];
  if (path === undefined || /(^|\/)(node_modules|site-packages|pkg\/mod)\//.test(path)) return undefined;
  return { file: unescape(path), line: Number(line) };
}

function declarations(inputs: Attributes): Declarations {
  const declared: Declarations = {};
  if (inputs.data === undefined || inputs.data === null) return declared;
  for (const [field, attribute] of fieldAttributes(inputs.kind)) {
    const raw = rawValue(inputs, attribute);
    if ([raw].flat().some((part) => part === PULUMI_UNKNOWN || isSecret(part))) continue;
    const value = readValue(inputs, attribute);
    declared[field] = isUnset(raw) || isDefaulted(inputs.data, attribute.pulumi) ? 'omitted' : { value };
  }
  return declared;
}

/** The provider lists the inputs that it filled in itself, block by block. */
function isDefaulted(inputs: unknown, path: readonly string[]): boolean {
  return path.some((name, depth) =>
    stringsOf(dig(inputs, ...path.slice(0, depth), '__defaults')).includes(name),
  );
}

function ignoredFields(kind: Kind, propertyPaths: readonly string[]): Field[] {
  const ignored = propertyPaths.map((path) => path.split(/[.[\]"]+/).filter(Boolean));
  const isIgnored = (path: readonly string[]): boolean =>
    ignored.some((names) => names.length > 0 && names.every((name, at) => name === '*' || name === path[at]));
  return fieldAttributes(kind)
    .filter(([, attribute]) => isIgnored(attribute.pulumi))
    .map(([field]) => field);
}

function unknownFeatures(root: JsonNode): Problem | null {
  const features = stringsOf(checkpointMember(root, 'features')?.value());
  const unknown = features.filter((feature) => !KNOWN_FEATURES.includes(feature));
  if (unknown.length === 0) return null;
  return {
    code: 'read-only-state',
    message: `It uses Pulumi features that this version of schedfix does not know (${unknown.join(', ')}), so a patch might break it. Upgrade schedfix.`,
  };
}

function pendingOperations(deployment: JsonNode | undefined): Problem | null {
  const pending = [...objectsIn(deployment?.get('pending_operations'), 'pending_operations')];
  if (pending.length === 0) return null;
  return {
    code: 'pending-operations',
    message: `The stack has ${count(pending.length, 'pending operation')}: an update is running or was interrupted. Once none is running, clear them with \`pulumi refresh\`.`,
  };
}
