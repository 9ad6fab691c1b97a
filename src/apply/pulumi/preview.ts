// What a preview allows, shows and predicts.
import { groupBy } from '../../model/collections.js';
import { SchedfixError } from '../../model/errors.js';
import type { PropertyChange } from '../../model/plan.js';
import type { Kind } from '../../model/resource.js';
import { count } from '../../model/text.js';
import type { Field, Value } from '../../model/values.js';
import { fieldAttributes } from '../../state/attributes.js';
import { dig, isObject } from '../../state/json/values.js';
import { isSecret, modelValue, PULUMI_UNKNOWN } from '../../state/notations.js';
import type { ResourceOp } from './automation.js';

/** A read, as of a stack reference, deploys nothing. */
const IDLE = ['same', 'read'];
/** Operations on other resources that a targeted update can safely leave pending. */
const CAN_WAIT = ['create', 'update', 'import', 'discard'];
const LISTED = 5;

function refuse(operations: readonly ResourceOp[]): void {
  const resources = Array.from(
    groupBy(operations, ({ urn }) => urn),
    ([urn, [{ op }]]) => `${op.includes('replace') ? 'replace' : op} ${urn}`,
  );
  if (resources.length === 0) return;
  const more = resources.length > LISTED ? `, and ${count(resources.length - LISTED, 'more step')}` : '';
  throw new SchedfixError(
    'unsafe-preview',
    `The program would ${resources.slice(0, LISTED).join(', ')}${more}. schedfix only updates the resources ` +
      'that it repairs: deploy or revert that change first, or repair with --via aws.',
  );
}

function beyondRepair(operations: readonly ResourceOp[], urns: readonly string[]): ResourceOp[] {
  return operations.filter(({ op, urn }) => !(urns.includes(urn) ? ['same', 'update'] : IDLE).includes(op));
}

/**
 * Checks a preview of the whole program, since a targeted one hides deletes: they are the sign of the wrong branch
 * or configuration. Gives the number of other resources with pending changes.
 */
export function checkProgram(operations: readonly ResourceOp[], urns: readonly string[]): number {
  const others = beyondRepair(operations, urns);
  refuse(others.filter(({ op, urn }) => urns.includes(urn) || !CAN_WAIT.includes(op)));
  return others.length;
}

/** Checks the preview that will be deployed, and gives its updates by URN. */
export function checkUpdate(
  operations: readonly ResourceOp[],
  urns: readonly string[],
): Map<string, ResourceOp> {
  refuse(beyondRepair(operations, urns));
  return new Map(
    operations.filter(({ op }) => op === 'update').map((operation) => [operation.urn, operation]),
  );
}

export function holdsSecret(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === '[secret]';
  return isSecret(value) || Object.values(value).some(holdsSecret);
}

function show(value: unknown): string | null {
  if (value === undefined || value === null) return null;
  const text = JSON.stringify(value, (key, item: unknown) => (key === '__defaults' ? undefined : item));
  return text.replaceAll(`"${PULUMI_UNKNOWN}"`, '[unknown]');
}

export function propertyChanges({ differing, oldOutputs, newInputs }: ResourceOp): PropertyChange[] {
  const inputs = isObject(newInputs) ? Object.keys(newInputs).filter((name) => !name.startsWith('__')) : [];
  // A retry of a failed update comes without a list of differences.
  const names =
    differing.length > 0
      ? differing
      : inputs.filter((name) => show(dig(oldOutputs, name)) !== show(dig(newInputs, name)));
  return [...names].sort().map((name) => {
    const [from, to] = [dig(oldOutputs, name), dig(newInputs, name)];
    // A value that has only now been marked secret is still plain on the other side.
    return holdsSecret([from, to])
      ? { name, from: '[secret]', to: '[secret]' }
      : { name, from: show(from), to: show(to) };
  });
}

/** The values that an update sets or removes. `undefined` stands for one that is secret or not yet known. */
export function deployedValues(kind: Kind, operation: ResourceOp): Map<Field, Value | undefined> {
  const values = new Map<Field, Value | undefined>();
  for (const [field, attribute] of fieldAttributes(kind)) {
    const [property = ''] = attribute.pulumi;
    const value = holdsSecret(dig(operation.newInputs, property))
      ? undefined
      : modelValue({ kind, notation: 'pulumi', data: operation.newInputs }, attribute);
    if (value !== null || operation.differing.includes(property)) values.set(field, value);
  }
  return values;
}
