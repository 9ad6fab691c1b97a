// What schedfix must be told about a type of step. Each folder beside this file describes one.
import type { ZodObject, ZodType } from 'zod';
import type { Problem } from '../model/errors.js';
import type { AwsStep, Step } from '../model/plan.js';
import type { Tool } from '../model/resource.js';
import type { FieldChange, FieldValues, Instant } from '../model/values.js';
import type { SchemaParts } from './schema-parts.js';

export interface DiffLine {
  readonly mark: ' ' | '-' | '+';
  readonly text: string;
}

export interface StepDiff {
  readonly title: string;
  readonly lines: readonly DiffLine[];
}

export interface StepNames {
  /** For a heading, such as "Patch state". */
  readonly verb: string;
  readonly one: string;
  readonly many: string;
}

// Types of step that share their names are counted together.
export const AWS_WRITE: StepNames = { verb: 'Write to AWS', one: 'AWS write', many: 'AWS writes' };
export const EDIT: StepNames = {
  verb: 'Edit configuration',
  one: 'configuration edit',
  many: 'configuration edits',
};

export interface StepSpec<S extends Step> {
  readonly names: StepNames;
  /** zod is passed in `parts`, so that a scan need not load it. */
  schema(parts: SchemaParts): ZodType<S> & ZodObject;
  /** What the step changes, for any output format. The text is untrusted. `awsNames` picks the field names for a write to AWS. */
  diff(step: S, tool: Tool, awsNames: Tool | 'api'): StepDiff[];
}

/** The changes that undo a step in AWS, with notes for the user, such as that skipped runs are not made up. */
export interface Undo {
  readonly changes: readonly FieldChange[];
  readonly notes: readonly string[];
}

/** A step that writes to AWS. `live` is always a fresh reading. */
export interface AwsStepSpec<S extends AwsStep> extends StepSpec<S> {
  /** The step without the values that AWS has since advanced by itself. A field missing from `before` may hold anything. */
  asOf(step: S, live: S['before'], now: Instant): { before: FieldValues; changes: readonly FieldChange[] };
  /** Why the step must not be written now. */
  whyNot(step: S, now: Instant): Problem | null;
  /** All that the write sends, and what must be read back. A field that is for AWS to choose is not expected. */
  write(step: S, now: Instant): { sent: FieldValues; expected: FieldValues };
  /** Undoes a step that was written. Throws if a value that it wrote has been changed since. */
  reverse(step: S, live: S['before'], now: Instant): Undo;
}
