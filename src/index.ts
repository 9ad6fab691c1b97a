export { apply, plan, rollback, scan } from './library/calls.js';
export { formatPlan, readPlan, type ApplyOptions } from './apply/apply.js';
export { listRuns, type RollbackOptions } from './apply/rollback.js';
export { renderPlanMarkdown } from './report/markdown/plan.js';
export { SchedfixError, type ErrorCode, type Problem } from './model/errors.js';
export { RULE_IDS, type Finding, type Repair, type RuleId, type Severity } from './model/finding.js';

export type { AwsCredentialIdentityProvider, AwsCredentials } from './model/access.js';
export type { Coverage, UnknownValue, UnreadPath } from './model/coverage.js';
export type { ProgressEvent } from './model/events.js';
export type { Target } from './model/location.js';
export type { ConfirmUpdate, Entry, HeldBack, Plan, Step, UpdatePreview } from './model/plan.js';
export type {
  Change,
  Notice,
  Outcome,
  PlanResult,
  RunResult,
  RunSummary,
  ScanResult,
  StateReport,
} from './model/results.js';
export type { Settings } from './model/settings.js';
export type { ScanOptions } from './scan/options.js';
export type { PlanOptions } from './scan/plan.js';
