export {
  beforeUp,
  planBeforeUp,
  type BeforeUpOptions,
  type BeforeUpResult,
  type PlanBeforeUpOptions,
} from './library/before-up.js';
export { adopt, type AdoptResult } from './library/adopt.js';
export { explainRule, iamPolicy, listRules, type RuleSummary } from './library/explain.js';
export { capacity, list } from './library/forecasts.js';
export { formatPlan, readPlan, readStream, saveBaseline, savePlan } from './library/files.js';
export { init, type InitOptions, type InitResult } from './library/init.js';
export { migrate, type MigrationResult } from './library/migrate.js';
export {
  apply,
  listRuns,
  planFileOf,
  previewApply,
  previewRollback,
  resumeCommand,
  rollback,
  undoCommand,
} from './library/runs.js';
export { plan, scan, timeline } from './library/scans.js';
export { status } from './library/status.js';
export { SchedfixError, type ErrorCode, type Problem } from './model/errors.js';
export { RULE_IDS, type Finding, type Repair, type RuleId, type Severity } from './model/finding.js';
export { isComplete } from './model/results.js';
export { renderPlanMarkdown } from './report/markdown/plan.js';

export type { CommonOptions } from './environment/options.js';
export type { Capacity, CapacityResult } from './forecast/capacity.js';
export type { Parent } from './forecast/forecast.js';
export type { ListedAction, ListResult } from './forecast/list.js';
export type { Reading, SizeChange } from './forecast/capacity.js';
export type * from './library/options.js';
export type { BoundsEffect, Effect } from './model/effect.js';
export type { ApplyOptions, RollbackOptions, RunOptions } from './library/runs.js';
export type { PlanOptions, ScanOptions, TimelineResult } from './library/scans.js';
export type { Adoptee, AdoptionFile, HandoverStep } from './model/adoption.js';
export type {
  Access,
  AwsCredentialIdentityProvider,
  AwsCredentials,
  MfaCodeProvider,
} from './model/access.js';
export type { Position } from './model/block.js';
export type { Coverage, UnknownValue, UnreadPath } from './model/coverage.js';
export type { Env } from './model/env.js';
export type { Listener, Phase, PhasePart, ProgressEvent } from './model/events.js';
export type { Location, Target } from './model/location.js';
export type * from './model/migration.js';
export type * from './model/plan.js';
export type * from './model/proof.js';
export type { PulumiStack } from './model/pulumi-stack.js';
export type { RecordChange, RecordedAction, RecordEdit, RecordedIdentity } from './model/record.js';
export type { ActionKind, Identity, Kind, Place, Scope, Tool } from './model/resource.js';
export type * from './model/results.js';
export type { AnyRuleId, Expectation, Ignore, Settings } from './model/settings.js';
export type { Shard } from './model/shard.js';
export type { StateFormat } from './model/state.js';
export type {
  ActionStatus,
  MigrationReport,
  MigrationStatus,
  StatusResult,
  UnexpectedChange,
} from './model/status.js';
export type { ActionValues, Field, FieldChange, Instant, ServiceValues, Value } from './model/values.js';
export type { VarFlag } from './model/variables.js';
export type { CustomContext, CustomRule, CustomVerdict, OwnRules } from './rules/custom.js';
export type * from './timeline/types.js';
