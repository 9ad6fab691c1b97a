// The output of `pulumi preview --json`, read as a Terraform plan is: each resource as the update will send it.
import { actionSpec, isActionKind } from '../../kinds/index.js';
import { groupBy } from '../../model/collections.js';
import { SchedfixError } from '../../model/errors.js';
import type { Resource } from '../../model/resource.js';
import { parseUrn } from '../../model/urn.js';
import { fieldAttributes, identityAttributes, PULUMI_TYPES, type ResourceType } from '../attributes.js';
import type { JsonNode } from '../json/node.js';
import { dig, isObject, listOf, textOf, type Fields } from '../json/values.js';
import { modelValue, PULUMI_UNKNOWN, rawValue, SECRET_KEY, type Attributes } from '../notations.js';
import {
  attempt,
  readIdentity,
  readKnownNames,
  readPlace,
  readValues,
  secretFields,
  storedResource,
  Unreadable,
  type ResourceDraft,
} from '../resource.js';
import { isUnjudged } from '../unjudged.js';
import { fromProgram, lineageOf, PROVIDERS } from './pulumi.js';
import { objectsIn, requiredString, type StateContent } from './reading.js';

type PlannedOperation = NonNullable<ResourceDraft['planned']>;

/** What each operation does to a resource. `null` deletes it. */
const OPERATIONS: Readonly<Record<string, PlannedOperation | null>> = {
  replace: 'create',
  'create-replacement': 'create',
  create: 'create',
  update: 'update',
  import: 'none',
  same: 'none',
  delete: null,
};

const DELETIONS = ['replace', 'delete', 'delete-replaced'];

/** These deploy nothing, or only go with one of those above. */
const PASSIVE_OPERATIONS = [
  'read',
  'read-replacement',
  'refresh',
  'diff',
  'discard',
  'discard-replaced',
  'delete-replaced',
  'remove-pending-replace',
  'import-replacement',
];

interface PreviewedResource {
  readonly type: ResourceType;
  readonly address: string;
  readonly planned: PlannedOperation | null;
  readonly step: unknown;
  /** The step that deletes its old copy in AWS, if any does. */
  readonly deletion: unknown;
  readonly createsFirst: boolean;
}

export function isPulumiPreview(root: JsonNode): boolean {
  const firstUrn = root.get('steps')?.items().next().value?.get('urn')?.string();
  if (firstUrn?.startsWith('urn:pulumi:')) return true;
  // One that failed early has no steps.
  const keys = root.members().map(({ key }) => key.string() ?? '');
  return (
    (keys.includes('diagnostics') || keys.includes('changeSummary')) &&
    keys.every((key) => ['config', 'diagnostics', 'duration', 'changeSummary'].includes(key))
  );
}

/** A preview prints a secret as the text `[secret]`. Here it gets the shape that it has in a stack. */
function parse(node: JsonNode | undefined): unknown {
  return JSON.parse(node?.text() ?? 'null', (_, value: unknown) =>
    value === '[secret]' ? { [SECRET_KEY]: '' } : value,
  );
}

export function readPulumiPreview(root: JsonNode): StateContent {
  if (listOf(root.get('diagnostics')?.value()).some((said) => dig(said, 'severity') === 'error'))
    throw new SchedfixError(
      'not-a-state',
      'It is a Pulumi preview that failed, so it lacks some of the update. Run `pulumi preview` to see why.',
    );
  const steps = Array.from(objectsIn(root.get('steps'), 'steps'), (node) => ({
    node,
    urn: requiredString(node, 'urn'),
    op: requiredString(node, 'op'),
  }));
  const strange = steps.find(
    ({ urn, op }) =>
      PULUMI_TYPES.has(parseUrn(urn).type) &&
      !Object.hasOwn(OPERATIONS, op) &&
      !PASSIVE_OPERATIONS.includes(op),
  );
  if (strange)
    throw new SchedfixError(
      'unsupported-version',
      `It is a Pulumi preview with the operation "${strange.op}" on ${strange.urn}, which schedfix does not know. Scan the stack after the update instead.`,
    );
  const previewed = [...groupBy(steps, ({ urn }) => urn)].flatMap(([address, own]): PreviewedResource[] => {
    const type = PULUMI_TYPES.get(parseUrn(address).type);
    // A replacement can be several steps, and a refresh is one more.
    const [main] = Object.keys(OPERATIONS).flatMap((op) => own.filter((step) => step.op === op));
    if (!type || !main) return [];
    const parsed = own.map(({ op, node }) => ({ op, step: parse(node) }));
    const says =
      (key: string) =>
      ({ step }: { step: unknown }) =>
        dig(step, 'oldState', key) === true;
    const deletion = parsed.find((one) => DELETIONS.includes(one.op) && !says('retainOnDelete')(one))?.step;
    const planned = OPERATIONS[main.op] ?? null;
    const createsFirst = planned !== null && !parsed.some(says('pendingReplacement'));
    return [{ type, address, planned, step: parse(main.node), deletion, createsFirst }];
  });

  const config = parse(root.get('config'));
  const providers = new Map(
    steps.flatMap(({ urn, node }) =>
      PROVIDERS.includes(parseUrn(urn).type) ? [[urn, dig(parse(node), 'newState', 'inputs')]] : [],
    ),
  );
  const providerOf = ({ step }: PreviewedResource): unknown => {
    const urn = textOf(dig(step, 'provider'))?.replace(/::[^:]*$/, '') ?? '';
    // A default provider has no step. Its name holds its version, as in `default_7_48_0`.
    const [isDefault, version] = /::default(?:_(\d+_\d+_\d+).*)?$/.exec(urn) ?? [];
    const region = dig(config, `${parseUrn(urn).type.replace('pulumi:providers:', '')}:region`);
    return providers.get(urn) ?? (isDefault && { region, version: version?.replaceAll('_', '.') });
  };

  const unchanged = Number(root.get('changeSummary')?.get('same')?.value() ?? 0);
  return {
    format: 'pulumi-preview',
    tool: 'pulumi',
    lineage: lineageOf(steps[0]?.urn),
    serial: null,
    readOnly: {
      code: 'read-only-state',
      message: 'It is a preview, and no stack. Repair the stack itself, as pulumi:DIR.',
    },
    ...(unchanged > steps.filter(({ op }) => op === 'same').length && { omitsUnchanged: true }),
    prior: previewed.flatMap((resource) => prior(resource, providerOf(resource))),
    unjudged: steps.flatMap(({ urn, op, node }) =>
      OPERATIONS[op] && isUnjudged(parseUrn(urn).type, node) ? parseUrn(urn).type : [],
    ),
    instances: previewed
      .filter(({ planned }) => planned !== null)
      .map((resource) => ({
        address: resource.address,
        outcome: attempt(resource.address, () => draft(resource, providerOf(resource))),
      })),
  };
}

function oldOutputs(step: unknown): Fields | undefined {
  const outputs = dig(step, 'oldState', 'outputs');
  return isObject(outputs) ? { id: dig(step, 'oldState', 'id'), ...outputs } : undefined;
}

/** A value that is still to be computed is left out of what is sent. `declared` then says that it is unknown. */
function withoutUnknowns(value: unknown): unknown {
  if (!isObject(value)) return value === PULUMI_UNKNOWN ? null : value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, withoutUnknowns(part)]));
}

/** The resource as it is now, if the update changes it in AWS or deletes it there. */
function prior(resource: PreviewedResource, provider: unknown): Resource[] {
  const { type, address, planned, step, deletion, createsFirst } = resource;
  const data = oldOutputs(deletion ?? (planned === 'update' && step));
  if (!data) return [];
  const region = withoutUnknowns(dig(provider, 'region'));
  const outcome = attempt(address, () =>
    storedResource(address, { ...type, notation: 'pulumi', data }, region),
  );
  if (!('kind' in outcome)) return [];
  return [deletion ? { ...outcome, isDeleted: true, ...(createsFirst && { createsFirst }) } : outcome];
}

/** `data` with the old value at one path. Ignoring `scalingConfig.desiredSize` leaves the sizes beside it to the program. */
function withOld(data: unknown, old: unknown, [name, ...rest]: readonly string[]): unknown {
  if (name === undefined || !isObject(data) || !isObject(old) || SECRET_KEY in data || SECRET_KEY in old)
    return old;
  return { ...data, [name]: withOld(data[name], old[name], rest) };
}

function draft({ type, address, planned, step }: PreviewedResource, provider: unknown): ResourceDraft {
  const attributes = (data: unknown): Attributes => ({
    ...type,
    notation: 'pulumi',
    data: withoutUnknowns(data),
    isUnknown: (attribute) => rawValue({ ...type, notation: 'pulumi', data }, attribute) === PULUMI_UNKNOWN,
  });
  const [before, inputs] = [oldOutputs(step), dig(step, 'newState', 'inputs')];
  if (!isObject(inputs) || (planned === 'update' && !before))
    throw new Unreadable('The preview gives it no values. Run `pulumi preview --json` again.');
  const program = fromProgram(type, dig(step, 'newState'), textOf(dig(provider, 'version')));

  // The provider sends the old output of an ignored property, and for most kinds that of an omitted one.
  const old = planned === 'create' ? undefined : before;
  const keepsOmitted =
    !isActionKind(type.kind) || (actionSpec(type.kind).keepsOmitted && !type.isCloudControl);
  const sent = attributes(
    fieldAttributes(type.kind)
      .filter(([field]) => old && program.ignored?.includes(field))
      .reduce<unknown>((data, [, { pulumi }]) => withOld(data, old, pulumi), {
        ...(keepsOmitted && old),
        ...inputs,
      }),
  );

  const names = [sent, attributes(old ?? {})].find((candidate) =>
    identityAttributes(type).every(([, attribute]) => modelValue(candidate, attribute) !== null),
  );
  const secret = secretFields(sent);
  const computed = fieldAttributes(type.kind).flatMap(([field, attribute]) =>
    rawValue({ ...type, notation: 'pulumi', data: inputs }, attribute) === PULUMI_UNKNOWN &&
    !program.ignored?.includes(field)
      ? field
      : [],
  );
  // A replacement keeps its account, though its new ARN is unknown.
  const placed = attributes({ region: inputs.region, arn: before?.arn, id: before?.id });
  return {
    ...type,
    tool: 'pulumi',
    address,
    planned: planned ?? undefined,
    identity: names ? readIdentity(names) : null,
    ...(!names && { knownNames: readKnownNames(sent) }),
    place: readPlace(placed, withoutUnknowns(dig(provider, 'region'))),
    stored: old ? readValues(sent) : null,
    ...program,
    ...(secret.length > 0 && { secret }),
    ...(planned === 'update' && computed.length > 0 && { computed }),
  };
}
