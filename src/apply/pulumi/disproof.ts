// Checks that a stack's previews with and without an edit differ in exactly the planned properties. No other value is shown.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, unique } from '../../model/collections.js';
import type { Wanted } from '../../model/proof.js';
import { listOf } from '../../model/text.js';
import type { Field, Value } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { attributeName, attributeOf, toValue } from '../../state/attributes.js';
import { dig, fieldsOf, isObject } from '../../state/json/values.js';
import { modelValue, PULUMI_UNKNOWN } from '../../state/notations.js';
import type { ResourceOp } from './automation.js';
import { holdsSecret } from './preview.js';

export interface Disproof {
  /** Ends a sentence whose subject is the edit, as in "would also change the value of URN". */
  readonly reason: string;
  /** The id of the step at fault, if the fault lies with a single step. */
  readonly step?: string | undefined;
}

/** Derives a preview of the last deployed program. It is the baseline when a file had the edit before the run. */
export function asDeployed(preview: readonly ResourceOp[]): ResourceOp[] {
  return preview
    .filter(({ op }) => op !== 'create')
    .map((one) => ({
      ...one,
      op: one.op === 'read' ? one.op : 'same',
      differing: [],
      newInputs: one.oldInputs,
      exports: one.exports && one.oldOutputs,
    }));
}

/** An output of an updated resource, such as its ARN, is unknown in a preview. So only known leaves are compared. */
function mayBeEqual(one: unknown, other: unknown): boolean {
  if (one === PULUMI_UNKNOWN || other === PULUMI_UNKNOWN) return true;
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, index) => mayBeEqual(item, other[index]));
  return isObject(one) && isObject(other) ? differingPaths(one, other, 1).length === 0 : one === other;
}

/** The paths at which two values differ, such as `scalableTargetAction.minCapacity`. A map's keys may be secret, so `depth` limits them. */
function differingPaths(one: unknown, other: unknown, depth: number): string[] {
  // `__defaults` lists the inputs that the provider filled in, and follows from the others.
  const keys = Object.keys({ ...fieldsOf(one), ...fieldsOf(other) }).filter((key) => key !== '__defaults');
  return keys.flatMap((key) => {
    const sides = [dig(one, key) ?? undefined, dig(other, key) ?? undefined] as const;
    if (mayBeEqual(...sides)) return [];
    const isBlock = depth > 1 && sides.every((side) => side === undefined || isObject(side));
    return isBlock ? differingPaths(sides[0], sides[1], depth - 1).map((path) => `${key}.${path}`) : key;
  });
}

function gives({ kind }: Wanted, operation: ResourceOp | undefined, field: Field, value: Value): boolean {
  const attribute = attributeOf(kind, field);
  if (!attribute || !operation) return false;
  const given = modelValue({ kind, notation: 'pulumi', data: operation.newInputs }, attribute);
  // A value that the provider fills in is one that the program omits.
  const isDefaulted = [dig(operation.newInputs, ...attribute.pulumi.slice(0, -1), '__defaults')]
    .flat()
    .includes(attribute.pulumi.at(-1));
  if (value === null && isDefaulted) return true;
  return given !== undefined && sameValue(field, given, toValue(attribute.type, value) ?? null);
}

function declares(operation: ResourceOp | undefined): boolean {
  return operation !== undefined && operation.op !== 'delete';
}

/** Why the `edited` preview lacks the wanted values, if it does. `plain`, a preview from before the edit, must not have the values already. */
function missed(
  wanted: Wanted,
  plain: ResourceOp | undefined,
  edited: ResourceOp | undefined,
): Disproof | undefined {
  const { address, kind, changes, step, isDeclared } = wanted;
  if (isDeclared !== undefined) {
    if (declares(edited) === isDeclared) return undefined;
    return { step, reason: isDeclared ? `would not declare ${address}` : `would leave ${address} declared` };
  }
  if (edited && !['same', 'update'].includes(edited.op))
    return { step, reason: `is for ${address}, which the next update would ${verbOf(edited)}` };
  const change = changes.find(
    ({ field, from, to }) =>
      !gives(wanted, edited, field, to) || (!sameValue(field, from, to) && gives(wanted, plain, field, to)),
  );
  if (!change) return undefined;
  const name = attributeName('pulumi', kind, change.field);
  const effect =
    change.to === null
      ? `remove the ${name} of ${address}`
      : `set the ${name} of ${address} to ${JSON.stringify(change.to)}`;
  return { step, reason: `would not ${effect}` };
}

function verbOf({ op }: ResourceOp): string {
  return op.includes('replace') ? 'replace' : op;
}

type PreviewSteps = readonly ResourceOp[];

/** The inputs of one resource that the edit changes beyond the plan. */
function unplannedInputs(before: ResourceOp, after: ResourceOp, wanted: readonly Wanted[]): string[] {
  const planned = wanted.flatMap(({ kind, changes }) =>
    changes.flatMap(({ field }) => attributeOf(kind, field)?.pulumi.join('.') ?? []),
  );
  const isPlanned = (path: string): boolean => planned.some((own) => `${own}.`.startsWith(`${path}.`));
  // A secret reads the same in both previews, but the provider has compared it with the stack's.
  const diffs = [...before.differing, ...after.differing].filter(
    (name) =>
      holdsSecret(dig(after.newInputs, name)) &&
      before.differing.includes(name) !== after.differing.includes(name),
  );
  const inputs = differingPaths(before.newInputs, after.newInputs, planned.length > 0 ? 2 : 1);
  return unique([...inputs, ...diffs].filter((path) => !isPlanned(path)));
}

/** Whether an input that is unknown in one preview explains why only that preview updates the resource. */
function awaitsOutput(before: ResourceOp, after: ResourceOp): boolean {
  return (
    [before, after].every(({ op }) => op === 'same' || op === 'update') &&
    !isDeepStrictEqual(before.newInputs, after.newInputs) &&
    JSON.stringify([before.newInputs, after.newInputs]).includes(PULUMI_UNKNOWN)
  );
}

/** What else the edit does to one resource. A replacement has several steps. `inStack` is all that is wanted of the stack. */
function sideEffect(
  urn: string,
  plain: PreviewSteps,
  edited: PreviewSteps,
  inStack: readonly Wanted[],
): string | undefined {
  if (inStack.some(({ address, isDeclared }) => address === urn && isDeclared !== undefined))
    return undefined;
  const [[before], [after]] = [plain, edited];
  if (!after) return `would also drop ${urn}`;
  if (!before || (after.op === 'delete' && before.op !== 'delete'))
    return `would also ${verbOf(after)} ${urn}`;
  const outputs = differingPaths(before.exports, after.exports, 1);
  if (outputs.length > 0) return `would also change the stack's output ${listOf(outputs)}`;
  // A component's arguments take effect through its children, which are compared too.
  if (after.isComponent) return undefined;
  const wanted = inStack.filter(({ address }) => address === urn);
  const names = unplannedInputs(before, after, wanted);
  if (names.length > 0) return `would also change the ${listOf(names)} of ${urn}`;

  const [was, is] = [plain, edited].map((steps) =>
    steps
      .map(({ op }) => op)
      .sort()
      .join(),
  );
  if (wanted.length > 0 || was === is || (inStack.length > 0 && awaitsOutput(before, after)))
    return undefined;
  return after.op === 'same'
    ? `would also call off the ${verbOf(before)} of ${urn}`
    : `would also ${verbOf(after)} ${urn}`;
}

/** The first reason to reject an edit, from a stack's previews without and with it. `made` lists the steps made in between. */
export function disproof(
  plain: PreviewSteps,
  edited: PreviewSteps,
  wanted: readonly Wanted[],
  made: readonly string[],
): Disproof | undefined {
  const [before, after] = [groupBy(plain, ({ urn }) => urn), groupBy(edited, ({ urn }) => urn)];
  const [miss] = wanted.flatMap((one) => {
    const earlier = made.includes(one.step ?? '') ? before.get(one.address) : undefined;
    return missed(one, earlier?.[0], after.get(one.address)?.[0]) ?? [];
  });
  if (miss) return miss;
  const [reason] = unique([...after.keys(), ...before.keys()]).flatMap(
    (urn) => sideEffect(urn, before.get(urn) ?? [], after.get(urn) ?? [], wanted) ?? [],
  );
  return reason === undefined ? undefined : { reason };
}
