import { isActionKind } from '../../kinds/index.js';
import type { Attribute } from '../../kinds/kind.js';
import { SchedfixError } from '../../model/errors.js';
import type { Resource } from '../../model/resource.js';
import {
  fieldAttributes,
  identityAttributes,
  parentAttributes,
  parentTypeOf,
  TERRAFORM_TYPES,
  type ResourceType,
} from '../attributes.js';
import type { JsonNode } from '../json/node.js';
import { dig, isObject, stringsOf, textOf } from '../json/values.js';
import { modelValue, type Attributes } from '../notations.js';
import {
  attempt,
  readIdentity,
  readKnownNames,
  readPlace,
  readValues,
  storedResource,
  Unreadable,
  type ResourceDraft,
} from '../resource.js';
import { inModule, instanceSuffix, withoutKeys } from './address.js';
import {
  blockFinder,
  isLeftOut,
  isMarked,
  referencesOf,
  resolveDeclared,
  rootVariables,
  type ConfiguredBlock,
  type PlannedValues,
} from './plan-declared.js';
import { objectsIn, requiredString, type StateContent } from './reading.js';
import { SHOW_IS_READ_ONLY } from './terraform.js';

interface PlannedInstance {
  readonly type: ResourceType;
  readonly address: string;
  /** `null` if the plan destroys it. */
  readonly planned: NonNullable<ResourceDraft['planned']> | null;
  readonly actions: readonly string[];
  /** Its item of `resource_changes`. */
  readonly entry: unknown;
}

/** Reads `terraform show -json` of a plan: the instances that exist once it is applied. */
export function readTerraformPlan(root: JsonNode): StateContent {
  if (root.get('errored')?.text() === 'true') {
    throw new SchedfixError(
      'not-a-state',
      'It is a plan that stopped on an error, so it may lack resources. Fix that error and plan again, or scan the state.',
    );
  }
  const all = [...plannedInstances(root)];
  const planned = all.filter((instance) => instance.planned !== null);
  const addresses = new Set(planned.map(({ address }) => address));
  const configuration = root.get('configuration')?.value();
  const variables = rootVariables(configuration, root.get('variables')?.value());
  const findBlock = blockFinder(configuration, variables);
  return {
    format: 'terraform-plan',
    tool: 'terraform',
    lineage: null,
    serial: null,
    readOnly: SHOW_IS_READ_ONLY,
    variables,
    prior: all.flatMap((instance) =>
      prior(instance, findBlock(instance.address), configuration !== undefined),
    ),
    instances: planned.map((instance) => ({
      address: instance.address,
      outcome: attempt(instance.address, () => draft(instance, findBlock(instance.address), addresses)),
    })),
  };
}

function* plannedInstances(root: JsonNode): Generator<PlannedInstance> {
  for (const node of objectsIn(root.get('resource_changes'), 'resource_changes')) {
    const type = TERRAFORM_TYPES.get(requiredString(node, 'type'));
    if (!type || node.get('mode')?.is('data')) continue;
    // A deposed object is the old copy that create_before_destroy left behind. Only a deposed action matters: its destroy can delete its namesake.
    if (node.get('deposed')?.string() && !isActionKind(type.kind)) continue;
    const entry = node.value();
    const actions = stringsOf(dig(entry, 'change', 'actions'));
    const instance = { type, address: requiredString(node, 'address'), actions, entry };
    if (actions.includes('create')) yield { ...instance, planned: 'create' };
    else if (actions.includes('update')) yield { ...instance, planned: 'update' };
    else if (actions.includes('delete')) yield { ...instance, planned: null };
    else if (!actions.includes('forget') && !dig(entry, 'deposed')) yield { ...instance, planned: 'none' };
  }
}

function isNamed(
  { type, entry }: Pick<PlannedInstance, 'type' | 'entry'>,
  block: ConfiguredBlock | undefined,
): boolean {
  const unknown = dig(entry, 'change', 'after_unknown');
  // The provider leaves a name that has a default unknown until the apply.
  const isDefault = (attribute: Attribute): boolean =>
    attribute.type === 'or-default' && block !== undefined && isLeftOut(block, attribute);
  return identityAttributes(type).every(
    ([, attribute]) => !isMarked(unknown, attribute) || isDefault(attribute),
  );
}

/** The instance as it is now, if the plan updates, replaces or destroys it. */
function prior(
  { type, address, actions, entry }: PlannedInstance,
  block: ConfiguredBlock | undefined,
  hasConfiguration: boolean,
): Resource[] {
  const isRemoved = hasConfiguration && !block;
  const data = dig(entry, 'change', 'before');
  const isDeleted = actions.includes('delete');
  if (!(isDeleted || actions.includes('update')) || !isObject(data)) return [];
  const outcome = attempt(address, () => storedResource(address, { ...type, notation: 'terraform', data }));
  if (!('kind' in outcome)) return [];
  // A successor whose name is computed is on a new group or target, out of the destroy's reach.
  const createsFirst =
    Boolean(dig(entry, 'deposed')) || (actions[0] === 'create' && isNamed({ type, entry }, block));
  return [
    isDeleted
      ? { ...outcome, isDeleted, ...(createsFirst && { createsFirst }), ...(isRemoved && { isRemoved }) }
      : outcome,
  ];
}

function draft(
  { type, address, planned, entry }: PlannedInstance,
  block: ConfiguredBlock | undefined,
  addresses: ReadonlySet<string>,
): ResourceDraft {
  const part = (name: string): unknown => dig(entry, 'change', name);
  const attributes = (data: unknown): Attributes => ({ ...type, notation: 'terraform', data });
  const [before, after] = [part('before'), part('after')];
  if (!isObject(after)) throw new Unreadable('The plan gives it no values. Run `show -json` on it again.');

  const change: PlannedValues = {
    before: planned === 'create' ? null : attributes(before),
    after: { ...attributes(after), isUnknown: (attribute) => isMarked(part('after_unknown'), attribute) },
    unknown: part('after_unknown'),
    sensitive: part('after_sensitive'),
  };
  const { declared, ignored } = block ? resolveDeclared(change, block) : { declared: {}, ignored: [] };
  const computed = fieldAttributes(type.kind).flatMap(([field, attribute]) =>
    (
      attribute.derivation
        ? modelValue(change.after, attribute) === undefined
        : isMarked(change.unknown, attribute)
    )
      ? field
      : [],
  );
  // A replacement keeps its account, though its new ARN is unknown.
  const placed = {
    region: after.region,
    arn: after.arn ?? dig(before, 'arn'),
    id: after.id ?? dig(before, 'id'),
  };
  const parentAddress = block && referredParent(type, entry, block, addresses);
  const [, providerVersion] =
    /^=?\s*(\d+\.\d+\.\d+)$/.exec(textOf(dig(block?.provider, 'version_constraint')) ?? '') ?? [];
  const identity = isNamed({ type, entry }, block)
    ? readIdentity(change.after)
    : change.before && readIdentity(change.before);
  return {
    ...type,
    tool: 'terraform',
    address,
    planned: planned ?? undefined,
    identity,
    place: readPlace(attributes(placed), dig(block?.provider, 'expressions', 'region', 'constant_value')),
    stored: change.before && readValues(change.after),
    declared,
    ...(!identity && { knownNames: readKnownNames(change.after) }),
    ...(ignored.length > 0 && { ignored }),
    ...(planned === 'update' && computed.length > 0 && { computed }),
    ...(parentAddress && { parentAddress }),
    ...(providerVersion && { providerVersion }),
  };
}

/** The one group or scalable target in the plan that an action's configuration refers to. */
function referredParent(
  type: ResourceType,
  entry: unknown,
  block: ConfiguredBlock,
  addresses: ReadonlySet<string>,
): string | undefined {
  const parentType = parentTypeOf(type.kind);
  if (parentType === undefined) return undefined;
  const references = parentAttributes(type).flatMap(({ terraform }) =>
    referencesOf(dig(block.expressions, ...terraform)),
  );
  const parents = references.filter((name) => withoutKeys(name).replace(/\.[^.]+$/, '') === parentType);
  if (new Set(parents.map(withoutKeys)).size !== 1) return undefined;

  const usesOwnKey = references.includes('count.index') || references.includes('each.key');
  const ownKey = usesOwnKey ? instanceSuffix(dig(entry, 'index')) : '';
  const found = [...new Set(parents.flatMap((parent) => [parent, parent + ownKey]))]
    .map((parent) => inModule(textOf(dig(entry, 'module_address')), parent))
    .filter((parent) => addresses.has(parent));
  return found.length === 1 ? found[0] : undefined;
}
