// What a migration's steps ask of an action. Each file beside this one is one operation.
import { liveSpec, actionSpec } from '../../kinds/index.js';
import type { Operation, Pause } from '../../model/migration.js';
import type { ActionKind } from '../../model/resource.js';
import type { ActionField, ActionValues, Instant } from '../../model/values.js';

/** Why an action cannot be migrated as asked. */
export class Unmet extends Error {}

/** What `work` gives, or the `Unmet` that it throws. */
export function attempt<T>(work: () => T): T | Unmet {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unmet) return error;
    throw error;
  }
}

export function pausesIn(operations: readonly Operation[]): Pause[] {
  return operations.flatMap(({ pause }) => pause ?? []);
}

/** Leaves out the pauses. The start time that a pause sets expires, so each run of the migration computes that start again. */
export function lasting(operations: readonly Operation[]): Operation[] {
  return operations.filter(({ pause }) => !pause);
}

export function isRemoval(operations: readonly Operation[]): boolean {
  return operations.some(({ remove }) => remove);
}

/** An action as the operations so far leave it. */
export interface ActionDraft {
  /** What the Put sends. A start that AWS is to compute is `null`. */
  readonly values: ActionValues;
  /** An operation has set the start itself. */
  readonly namesStart: boolean;
  /** The pauses that the steps ask for. Their start time is computed last, once the expression and the zone are final. */
  readonly pauses: readonly Pause[];
  /** The minutes by which every run has been moved. */
  readonly shift: number;
  readonly isRemoved: boolean;
  /** Notes are worded last, from the final values: a later step may end, pause or retime the action. */
  readonly notes: readonly ((final: ActionValues) => string | null)[];
}

export interface OperationSpec<Arguments> {
  /** A second run would change the result again, so the migration's record must hold that result. */
  readonly isRelative?: true;
  /** The operation also applies to an action that has ended. */
  readonly takesEnded?: true;
  /** The fields that the operation touches. State, source and AWS must agree on them first. */
  fields(given: Arguments, old: ActionValues, kind: ActionKind): readonly ActionField[];
  /** The fields whose new value does not depend on the old value, as with `set`. The result cannot prove what they were. */
  overwrites(given: Arguments, old: ActionValues): readonly ActionField[];
  /** Throws `Unmet` if it cannot be done. */
  apply(draft: ActionDraft, given: Arguments, kind: ActionKind, now: Instant): ActionDraft;
}

export function checkEditable(kind: ActionKind, fields: readonly ActionField[]): void {
  const fixed = fields.find((field) => !liveSpec(kind).editable.includes(field));
  if (fixed) throw new Unmet(actionSpec(kind).whyFixed(fixed));
}
