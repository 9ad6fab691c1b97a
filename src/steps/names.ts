// Types of step that share their names are counted together.
import type { StepNames } from './step.js';

export const AWS_WRITE: StepNames = { verb: 'Write to AWS', one: 'AWS write', many: 'AWS writes' };
export const EDIT: StepNames = {
  verb: 'Edit configuration',
  one: 'configuration edit',
  many: 'configuration edits',
};
