// What a plan's step changes, and what its reviewer should know, for every format.
import { KINDS, SPECS } from '../kinds/index.js';
import { formatPosition } from '../model/block.js';
import { unique } from '../model/collections.js';
import { withSharers } from '../model/edits.js';
import type { Repair, RuleId } from '../model/finding.js';
import { toInstant } from '../model/instant.js';
import {
  partsOf,
  type Entry,
  type HeldBack,
  type PendingEdit,
  type Plan,
  type StateStep,
  type Step,
} from '../model/plan.js';
import type { Kind, Tool } from '../model/resource.js';
import { count, listOf } from '../model/text.js';
import { touches, type Field, type Instant } from '../model/values.js';
import { afterPut, landed } from '../schedule/start.js';
import { attributeName } from '../state/attributes.js';
import { diffValues } from '../steps/diff.js';
import { blockDiff } from '../steps/edit-block/index.js';
import { keyDiff } from '../steps/edit-value/index.js';
import { stepSpec, tally } from '../steps/index.js';
import type { StepDiff } from '../steps/step.js';

const PLACES: Record<Repair['target'], string> = {
  aws: 'In AWS',
  state: 'In state',
  configuration: 'In configuration',
};

/** The diff of a repair that is in no plan, so its unchanged values are not shown. A value that is unset has no line. */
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
export function heldBackDiff(repair: HeldBack): StepDiff[] {
  const { target, address, edit, valueEdits = [] } = repair;
  if (target !== 'configuration') return repairDiff(repair, spellingAt(address));
  const inFile = (file: string, diff: StepDiff): StepDiff => ({ ...diff, title: `${file} ${diff.title}` });
  return [
    ...(edit ? [inFile(edit.file, blockDiff(edit.step))] : []),
    ...valueEdits.map(({ file, step }) => keyDiff(step, file)),
  ];
}

/**
 * A write leaves out a start time that AWS computed. The diff shows that as a change only
 * where AWS will then compute a different one.
 */
function withDroppedStart(step: StateStep, now: Instant): StateStep {
  if (step.type !== 'put-action' || touches(step.changes, 'startTime')) return step;
  const { ref, before, changes } = step;
  const sent = afterPut(ref.kind, before, changes, now);
  if (sent.startTime === before.startTime || landed(ref.kind, sent, now).startTime === before.startTime)
    return step;
  return { ...step, changes: [...changes, { field: 'startTime', from: before.startTime, to: null }] };
}

/** A plan's entries for a review, in which each write to AWS is as it is sent, and each edit names all that it serves. */
export function reviewedEntries({ entries, simulatedAt, createdAt }: Plan): Entry[] {
  const now = simulatedAt ?? toInstant(Date.parse(createdAt));
  const asSent = (step: StateStep): StateStep => withDroppedStart(step, now);
  return entries.map((entry) =>
    entry.type === 'state' ? { ...entry, steps: entry.steps.map(asSent) } : withSharers(entry),
  );
}

/** What a step changes, for any format to show. The text is untrusted. `awsNames` spells a write to AWS. */
export function stepDiff(step: Step, tool: Tool, awsNames: 'api' | 'tool' = 'api'): StepDiff[] {
  return stepSpec(step).diff(step, tool, awsNames === 'api' ? awsNames : tool);
}

/** Such as `2 AWS writes, 1 state patch`. */
export function stepCounts(steps: readonly Step[]): string {
  return tally(steps)
    .map(({ amount, one, many }) => count(amount, one, many))
    .join(', ');
}

/** What a reviewer should know of a step, beside its diff. */
export interface StepRemarks {
  readonly rules: readonly RuleId[];
  /** Why AWS may not let a rollback undo it. */
  readonly risks: readonly string[];
  readonly notes: readonly string[];
}

export function riskOf(step: Step): string | undefined {
  return 'irreversible' in step ? step.irreversible : undefined;
}

export function stepRemarks(step: Step): StepRemarks {
  const parts = partsOf(step);
  return {
    rules: unique(parts.flatMap((part) => (part.type === 'pulumi-update' ? [] : part.rules))),
    risks: unique(parts.flatMap((part) => riskOf(part) ?? [])),
    notes: unique(parts.flatMap(({ notes }) => notes)),
  };
}

export function pendingEditsTitle({ entries }: Plan): string {
  return entries.some(({ steps }) => steps.some(({ type }) => type === 'pulumi-update'))
    ? 'Edit the program first, since Pulumi deploys what it says'
    : 'Left for you to edit, before the next apply or update undoes it';
}

export function describePendingEdit(pending: PendingEdit): string {
  const { source, address, argument, to, position, module, key = argument, pieces = [] } = pending;
  const value = JSON.stringify(to);
  const inPieces = pieces.map(
    (piece) =>
      `${JSON.stringify(piece.from)} to ${JSON.stringify(piece.to)} at ${formatPosition(piece.position)}`,
  );
  const whole = to === null ? `remove ${key}` : `set ${key} to ${value}`;
  const edit = pieces.length > 0 ? `change ${listOf(inPieces)}, so that ${argument} is ${value}` : whole;
  const where = module ? `${module} has no input for ${argument}. In the module's source, for` : 'in';
  return `${position ? formatPosition(position) : source}: ${where} ${address}, ${edit}`;
}
