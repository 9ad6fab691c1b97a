// A proposal as the planner takes it: what changes in AWS, in state and in its source.
import { unlessMismatched } from '../change/hold-back.js';
import { withoutAllowed } from '../change/objection.js';
import { isIgnored } from '../kinds/effective.js';
import { actionSpec, isVolatile } from '../kinds/index.js';
import type { Allowance } from '../model/plan.js';
import { declaredValue, type Declared } from '../model/resource.js';
import type { Action } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { SIZE_FIELDS, touches, type FieldChange, type FieldValues } from '../model/values.js';
import type { Intent } from '../change/intent.js';
import type { PlanContext } from '../plan/context.js';
import { sameValue } from '../schedule/same-value.js';
import { attributeName } from '../state/attributes.js';
import { writeGuards } from '../steps/guards.js';
import type { Proposal } from './proposal.js';

export interface Intents {
  readonly proposal: Proposal;
  readonly aws: Intent;
  readonly state: Intent;
  /** `null` where no source states what changes. */
  readonly source: Intent | null;
}

function inState({ action: { kind, stored }, changes, end }: Proposal): FieldChange[] {
  const before: FieldValues = stored ?? {};
  const own = changes.map(({ field, to }) => ({
    field,
    from: before[field] ?? null,
    to: field === 'timeZone' ? (to ?? actionSpec(kind).utc) : to,
  }));
  // An apply without a refresh would send the stored start along with the new expression.
  const outdatesStart =
    isVolatile({ kind }, 'startTime') &&
    touches(changes, 'schedule', 'timeZone') &&
    !touches(changes, 'startTime');
  return outdatesStart
    ? [...own, { field: 'startTime', from: before.startTime ?? null, to: end?.values.startTime ?? null }]
    : own;
}

/** Whether an apply would take away the start that pauses an action. */
export function isStartExposed(action: Action): boolean {
  return !isVolatile(action, 'startTime') && !action.ignored?.includes('startTime');
}

export function canIgnoreStart({ block }: Action): boolean {
  return block !== undefined && !block.downloaded;
}

/** Whether to put the start under `ignore_changes`, so that later pauses need no source edit. */
function ignoresStart({ action, end }: Proposal): boolean {
  return end?.pausesAhead === true && isStartExposed(action) && canIgnoreStart(action);
}

function inSource(proposal: Proposal): FieldChange[] {
  const { action, changes, owed, end } = proposal;
  const declared: Declared<FieldValues> = action.declared;
  // AWS advances a group schedule's start after each run, so a start written into the source would go stale.
  const isStartStated =
    !isVolatile(action, 'startTime') ||
    owed.length > 0 ||
    (end?.namesStart === true && declared.startTime !== 'omitted');
  const unset = (field: FieldChange['field']): -1 | null =>
    SIZE_FIELDS.some((size) => size === field) && actionSpec(action.kind).unsetSize === -1 ? -1 : null;
  return [...changes, ...owed]
    .filter(
      ({ field }) =>
        !isIgnored(action, field) && (field !== 'startTime' || (isStartStated && !ignoresStart(proposal))),
    )
    .filter(({ field, to }) => declared[field] !== 'omitted' || (to ?? unset(field)) !== null)
    .map(({ field, from, to }) => ({
      field,
      from: declared[field] === undefined ? from : (declaredValue(declared, field) ?? null),
      to: to ?? unset(field),
    }));
}

export function migrationIntents(
  proposal: Proposal,
  { allow, now, via }: Pick<PlanContext, 'now' | 'via'> & { readonly allow: readonly Allowance[] },
): Intents {
  const { action, changes, owed, steps, end, objections } = proposal;
  const guards = writeGuards(action.kind, changes, now, ['skipped-run', 'zero-capacity', 'new-error']);
  const names = (some: readonly FieldChange[]): string =>
    listOf(some.map(({ field }) => attributeName(action.tool, action.kind, field)));
  const asked =
    steps.length === 0 ? '' : `${steps.length > 1 ? 'steps' : 'step'} ${listOf(steps.map(String))}`;
  const common = {
    subject: action,
    rule: null,
    obstacles: unlessMismatched(action, []),
    guards: [],
    copiesLive: false,
    ...(end?.isRemoved && { removes: true as const }),
  };
  const [summary = `Carry out ${asked || 'the steps'}.`] = [
    end?.isRemoved && `Remove it, by ${asked}.`,
    changes.length > 0 && `Change ${names(changes)}, by ${asked}.`,
    owed.length > 0 && `Give the source the ${names(owed)} that AWS has, by ${asked}.`,
    end?.waiting && `Pause it from ${end.waiting.from} until ${end.waiting.until}, by ${asked}.`,
  ].filter((sentence) => typeof sentence === 'string');
  const ignored = changes.filter(({ field }) => field !== 'startTime' && isIgnored(action, field));
  const ignoredNote = `Changes to ${names(ignored)} are ignored, so the source is left alone. Creating the action afresh brings the old value back.`;
  const edits = inSource(proposal);
  const isEdited = end?.isRemoved ? !action.isRemoved : edits.length > 0 || ignoresStart(proposal);
  const source: Intent = {
    target: 'configuration',
    ...common,
    summary,
    changes: edits,
    ...(ignoresStart(proposal) && { ignore: ['startTime'] }),
    // A migration's notes are shown with its AWS write. Under `--via source` there is none, so the edit carries them.
    notes: via === 'source' && (changes.length > 0 || end?.isRemoved) ? end?.notes : [],
  };
  return {
    proposal,
    aws: {
      target: 'aws',
      ...common,
      summary,
      changes,
      obstacles: unlessMismatched(action, objections),
      notes: [...(end?.notes ?? []), ...(ignored.length > 0 ? [ignoredNote] : [])],
      guards: withoutAllowed(guards, allow),
      declaredAlready: edits
        .filter(({ field, from, to }) => sameValue(field, from, to))
        .map(({ field }) => field),
    },
    state: { target: 'state', ...common, summary, changes: inState(proposal) },
    source: isEdited ? source : null,
  };
}
