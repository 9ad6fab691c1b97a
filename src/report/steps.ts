// What a plan's step changes, and what its reviewer should know, for every format.
import { diffArrays } from 'diff';
import { KINDS, liveSpec, SPECS } from '../kinds/index.js';
import { formatPosition } from '../model/block.js';
import { unique } from '../model/collections.js';
import type { Repair, RuleId } from '../model/finding.js';
import {
  partsOf,
  type AnyPlan,
  type AwsStep,
  type EditBlockStep,
  type EditValueStep,
  type HeldBack,
  type LiveRef,
  type PatchStateStep,
  type PendingEdit,
  type Step,
} from '../model/plan.js';
import type { Kind, Tool } from '../model/resource.js';
import { count } from '../model/text.js';
import { withChanges, type Field, type FieldChange, type FieldValues } from '../model/values.js';
import { attributeName } from '../state/attributes.js';

export interface DiffLine {
  readonly mark: ' ' | '-' | '+';
  readonly text: string;
}

export interface StepDiff {
  readonly title: string;
  readonly lines: readonly DiffLine[];
}

const PLACES: Record<Repair['target'], string> = {
  aws: 'In AWS',
  state: 'In state',
  configuration: 'In configuration',
};

function diffLines(before: readonly string[], after: readonly string[]): DiffLine[] {
  return diffArrays([...before], [...after]).flatMap(({ added, removed, value }) =>
    value.map((text): DiffLine => ({ mark: added ? '+' : removed ? '-' : ' ', text })),
  );
}

/** The context is the resource's own scheduling fields, so a diff can show nothing else of a state. */
function diffValues(
  before: FieldValues,
  changes: readonly FieldChange[],
  nameOf: (field: Field) => string,
): DiffLine[] {
  const linesOf = (values: FieldValues): string[] =>
    (Object.keys(values) as Field[])
      .filter((field) => values[field] !== null)
      .map((field) => `${nameOf(field)} = ${JSON.stringify(values[field])}`);
  return diffLines(linesOf(before), linesOf(withChanges(before, changes)));
}

function describeRef({ kind, identity, scope }: LiveRef): string {
  return `${identity.name} on ${liveSpec(kind).owner(identity)} (${scope.account}, ${scope.region})`;
}

function stateDiff({ kind, before, changes }: PatchStateStep, tool: Tool): StepDiff {
  return {
    title: 'Patch state',
    lines: diffValues(before, changes, (field) => attributeName(tool, kind, field)),
  };
}

function awsDiff({ type, ref, before, changes }: AwsStep, names: Tool | 'api'): StepDiff {
  const nameOf = (field: Field): string =>
    names === 'api' ? (liveSpec(ref.kind).apiNames[field] ?? field) : attributeName(names, ref.kind, field);
  const verb = type === 'put-action' ? 'Put action' : 'Update service';
  return { title: `${verb} in AWS: ${describeRef(ref)}`, lines: diffValues(before, changes, nameOf) };
}

function blockDiff({ line, before, after }: EditBlockStep): StepDiff {
  const [old, edited] = [before.split(/\r?\n/), after.split(/\r?\n/)];
  return { title: `@@ -${line},${old.length} +${line},${edited.length} @@`, lines: diffLines(old, edited) };
}

/** Only the one key is shown: the lines around it, and the rest of its own, may hold secrets. */
function keyDiff({ address, line, path, before, after }: EditValueStep, file?: string): StepDiff {
  const sign = address.startsWith('urn:pulumi:') ? ':' : ' =';
  const names = path.filter((step) => typeof step === 'string');
  const linesOf = (value: string): string[] =>
    value === '' ? [] : `${names.at(-1) ?? ''}${sign} ${value}`.split(/\r?\n/);
  const place = [file === undefined ? `Line ${line}` : `${file}:${line}`, names.slice(0, -1).join('.')];
  return { title: place.filter(Boolean).join(', in '), lines: diffLines(linesOf(before), linesOf(after)) };
}

/** A repair that is in no plan, and so has no context. A value that is unset has no line. */
export function repairDiff(
  { target, changes }: Pick<Repair, 'target' | 'changes'>,
  nameOf: (field: Field) => string,
): StepDiff[] {
  const before = Object.fromEntries(changes.map(({ field, from }) => [field, from]));
  const lines = diffValues(before, changes, nameOf);
  return lines.length === 0 ? [] : [{ title: PLACES[target], lines }];
}

/** Names fields as the tool that manages a resource does. Without `kind`, the type in the address gives it. */
export function spellingAt(address: string, kind?: Kind): (field: Field) => string {
  const tool = address.startsWith('urn:pulumi:') ? 'pulumi' : 'terraform';
  const parts = address.split(tool === 'pulumi' ? /::|\$/ : '.');
  const known = kind ?? KINDS.find((each) => parts.includes(SPECS[each][tool]));
  return (field) => (known ? attributeName(tool, known, field) : field);
}

/** What releasing a held-back repair would change. */
export function heldBackDiff(repair: HeldBack<string>): StepDiff[] {
  const { target, address, edit, valueEdits = [] } = repair;
  if (target !== 'configuration') return repairDiff(repair, spellingAt(address));
  return [
    ...(edit ? [blockDiff(edit.step)] : []),
    ...valueEdits.map(({ file, step }) => keyDiff(step, file)),
  ];
}

/** What a step changes, for any format to show. The text is untrusted. `awsNames` spells a write to AWS. */
export function stepDiff(step: Step, tool: Tool, awsNames: 'api' | 'tool' = 'api'): StepDiff[] {
  const names = awsNames === 'api' ? awsNames : tool;
  switch (step.type) {
    case 'patch-state':
      return [stateDiff(step, tool)];
    case 'put-action':
    case 'update-service':
      return [awsDiff(step, names)];
    case 'edit-block':
      return [blockDiff(step)];
    case 'edit-value':
      return [keyDiff(step)];
    case 'pulumi-update':
      return [
        ...step.patches.map((patch) => ({
          ...stateDiff(patch, tool),
          title: `Refresh, then patch ${patch.address}`,
        })),
        ...step.effects.map((effect) => ({
          ...awsDiff(effect, names),
          title: `Update through Pulumi: ${describeRef(effect.ref)}`,
        })),
      ];
  }
}

/** What a reviewer should know of a step, beside its diff. */
export interface StepRemarks {
  readonly rules: readonly RuleId[];
  /** Why AWS may not let a rollback undo it. */
  readonly risks: readonly string[];
  readonly notes: readonly string[];
}

export function riskOf(step: Step): string | undefined {
  return step.type === 'put-action' ? step.irreversible : undefined;
}

export function stepRemarks(step: Step): StepRemarks {
  const parts = partsOf(step);
  return {
    rules: unique(parts.flatMap((part) => (part.type === 'pulumi-update' ? [] : part.rules))),
    risks: unique(parts.flatMap((part) => riskOf(part) ?? [])),
    notes: unique(parts.flatMap(({ notes }) => notes)),
  };
}

export function pendingEditsTitle({ entries }: AnyPlan): string {
  return entries.some(({ steps }) => steps.some(({ type }) => type === 'pulumi-update'))
    ? 'Edit the program first, since Pulumi deploys what it says'
    : 'Left for you to edit, before the next apply or update undoes it';
}

export function describePendingEdit({ source, address, argument, to, position }: PendingEdit): string {
  const edit = to === null ? `remove ${argument}` : `set ${argument} to ${JSON.stringify(to)}`;
  return `${position ? formatPosition(position) : source}: in ${address}, ${edit}`;
}

/** A migration holds back an action as a whole, though it may show that action's edits apart. */
export function heldBackText({ heldBack, pendingEdits }: AnyPlan): string {
  if (!pendingEdits) return count(heldBack.length, 'repair');
  return count(heldBack.filter(({ target }) => target === 'aws').length, 'action');
}
