import { SchedfixError } from '../../model/errors.js';
import type { Kind } from '../../model/resource.js';
import { identityAttributes, kindOfTerraformType } from '../attributes.js';
import type { Attributes } from '../dialects.js';
import type { JsonNode } from '../json/node.js';
import { dig, isObject, stringsOf, textOf } from '../json/values.js';
import { attempt, readIdentity, readPlace, readValues, Unreadable, type Draft } from '../resource.js';
import { inModule, instanceSuffix, withoutKeys } from './address.js';
import { blockFinder, referencesOf, type ConfiguredBlock } from './plan-configuration.js';
import { isMarked, resolveDeclared, type Change } from './plan-declared.js';
import { objectsIn, requiredString, type Reading } from './reading.js';
import { SHOW_IS_READ_ONLY } from './terraform-show.js';

interface PlannedInstance {
  readonly kind: Kind;
  readonly address: string;
  readonly planned: NonNullable<Draft['planned']>;
  /** Its item of `resource_changes`. */
  readonly entry: unknown;
}

/** Reads `terraform show -json` of a plan: the instances that exist once it is applied. */
export function readTerraformPlan(root: JsonNode): Reading {
  if (root.get('errored')?.text() === 'true') {
    throw new SchedfixError(
      'not-a-state',
      'It is a plan that stopped on an error, so it may lack resources. Fix that error and plan again, or scan the state.',
    );
  }
  const planned = [...plannedInstances(root)];
  const addresses = new Set(planned.map(({ address }) => address));
  const findBlock = blockFinder(root.get('configuration')?.value(), root.get('variables')?.value());
  return {
    format: 'terraform-plan',
    tool: 'terraform',
    lineage: null,
    serial: null,
    readOnly: SHOW_IS_READ_ONLY,
    instances: planned.map((instance) => ({
      address: instance.address,
      outcome: attempt(instance.address, () => draft(instance, findBlock(instance.address), addresses)),
    })),
  };
}

function* plannedInstances(root: JsonNode): Generator<PlannedInstance> {
  for (const node of objectsIn(root.get('resource_changes'), 'resource_changes')) {
    const kind = kindOfTerraformType(requiredString(node, 'type'));
    if (!kind || node.get('mode')?.is('data') || node.get('deposed')?.string()) continue;
    const entry = node.value();
    const actions = stringsOf(dig(entry, 'change', 'actions'));
    const address = requiredString(node, 'address');
    if (actions.includes('create')) yield { kind, address, entry, planned: 'create' };
    else if (actions.includes('update')) yield { kind, address, entry, planned: 'update' };
    else if (!actions.includes('delete') && !actions.includes('forget'))
      yield { kind, address, entry, planned: 'none' };
  }
}

function draft(
  { kind, address, planned, entry }: PlannedInstance,
  block: ConfiguredBlock | undefined,
  addresses: ReadonlySet<string>,
): Draft {
  const part = (name: string): unknown => dig(entry, 'change', name);
  const attributes = (data: unknown): Attributes => ({ kind, dialect: 'terraform', data });
  const [before, after] = [part('before'), part('after')];
  if (!isObject(after)) throw new Unreadable('The plan gives it no values. Run `show -json` on it again.');

  const change: Change = {
    before: planned === 'create' ? null : attributes(before),
    after: attributes(after),
    unknown: part('after_unknown'),
    sensitive: part('after_sensitive'),
  };
  const { declared, ignored } = block ? resolveDeclared(change, block) : { declared: {}, ignored: [] };
  const isNamed = !identityAttributes(kind).some(([, attribute]) => isMarked(change.unknown, attribute));
  // A replacement keeps its account, though its new ARN is unknown.
  const placed = {
    region: after.region,
    arn: after.arn ?? dig(before, 'arn'),
    id: after.id ?? dig(before, 'id'),
  };
  const groupAddress = block && referredGroup(entry, block, addresses);
  const [, providerVersion] =
    /^=?\s*(\d+\.\d+\.\d+)$/.exec(textOf(dig(block?.provider, 'version_constraint')) ?? '') ?? [];
  return {
    kind,
    tool: 'terraform',
    address,
    planned,
    identity: isNamed ? readIdentity(change.after) : change.before && readIdentity(change.before),
    place: readPlace(attributes(placed), dig(block?.provider, 'expressions', 'region', 'constant_value')),
    stored: change.before && readValues(change.after),
    declared,
    ...(ignored.length > 0 && { ignored }),
    ...(groupAddress && { groupAddress }),
    ...(providerVersion && { providerVersion }),
  };
}

/** The one group in the plan that a schedule's `autoscaling_group_name` refers to. */
function referredGroup(
  entry: unknown,
  block: ConfiguredBlock,
  addresses: ReadonlySet<string>,
): string | undefined {
  const references = referencesOf(dig(block.expressions, 'autoscaling_group_name'));
  const groups = references.filter((name) => /^aws_autoscaling_group\.[^.]+$/.test(withoutKeys(name)));
  if (new Set(groups.map(withoutKeys)).size !== 1) return undefined;

  const usesOwnKey = references.includes('count.index') || references.includes('each.key');
  const ownKey = usesOwnKey ? instanceSuffix(dig(entry, 'index')) : '';
  const found = [...new Set(groups.flatMap((group) => [group, group + ownKey]))]
    .map((group) => inModule(textOf(dig(entry, 'module_address')), group))
    .filter((group) => addresses.has(group));
  return found.length === 1 ? found[0] : undefined;
}
