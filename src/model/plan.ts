import type { Position, Replacement } from './block.js';
import type { Problem } from './errors.js';
import type { Repair, RuleId } from './finding.js';
import type { Location } from './location.js';
import type { PreviewProof, Proof, Wanted } from './proof.js';
import type { RecordEdit } from './record.js';
import type { ActionKind, Kind, LiveKind, Named, Scope, Tool } from './resource.js';
import type { Shard } from './shard.js';
import type { StateEdit } from './state.js';
import type { ActionValues, Field, FieldValues, FieldChange, Instant, ServiceValues } from './values.js';

/** Identifies one resource in AWS: its kind, names, account and region. */
export type LiveRef<K extends LiveKind = LiveKind> = Named<K> & {
  readonly scope: Scope;
  /** The fields that are Pulumi secrets. A write keeps their live values, and no plan or journal holds them. */
  readonly secret?: readonly Field[];
};

/** What made a step safe when it was planned. It is checked again just before the write. */
export type Guard =
  /** A start or end time that the step writes is still in the future. */
  | { readonly type: 'time-ahead'; readonly field: 'startTime' | 'endTime'; readonly at: Instant }
  /** The change of zone or expression neither skips nor repeats a run. */
  | { readonly type: 'keeps-runs' }
  /** The group or target is not kept at zero when it is due to rise. */
  | { readonly type: 'keeps-capacity' }
  /** No rule newly finds an error on the group or target, and no expectation is newly broken. */
  | { readonly type: 'no-new-error' }
  /** The start time that AWS computes comes before the end time. */
  | { readonly type: 'run-before-end' };

interface StepBase {
  readonly address: string;
  /** The rules whose findings this step fixes. */
  readonly rules: readonly RuleId[];
  /** What a reviewer should know. */
  readonly notes: readonly string[];
  /** Absent in a version 1 plan, where the guards follow from the step itself. */
  readonly guards?: readonly Guard[];
}

export interface PatchStateStep extends StepBase {
  readonly type: 'patch-state';
  readonly kind: Kind;
  /** The resource's stored values when the plan was made. */
  readonly before: FieldValues;
  readonly changes: readonly Omit<StateEdit, 'address'>[];
  /** Set when the patch copies values from AWS. They must be unchanged in AWS when the patch is applied. */
  readonly copiedFrom?: LiveRef<ActionKind>;
}

export interface PutActionStep extends StepBase {
  readonly type: 'put-action';
  readonly ref: LiveRef<ActionKind>;
  /** The live values when the plan was made: the step's precondition. */
  readonly before: ActionValues;
  readonly changes: readonly FieldChange[];
  /** Only in a version 1 plan, where it means the `keeps-runs` guard. */
  readonly onlyWhenSafe?: boolean;
  /** The faults that the action's group or target had before the migration. A rollback is allowed to bring them back. */
  readonly priorFaults?: readonly string[];
  /** The schedules that resize the same resource, but that AWS does not list with this action. They are re-read when it is. */
  readonly beside?: readonly Named<ActionKind>[];
  /** The fields whose new values the source already declared before the migration, so that a rollback has no edit to undo. */
  readonly declaredAlready?: readonly Field[];
  /** The fields that the migration changes in AWS, but that a person must still edit in the source. */
  readonly unedited?: readonly Field[];
  /** Why AWS may not let a rollback undo this step. */
  readonly irreversible?: string;
}

export interface UpdateServiceStep extends StepBase {
  readonly type: 'update-service';
  readonly ref: LiveRef<Exclude<LiveKind, ActionKind>>;
  readonly before: ServiceValues;
  readonly changes: readonly FieldChange[];
}

/** Updates a resource in AWS, without creating or deleting it. */
export type AwsStep = PutActionStep | UpdateServiceStep;

/** Deletes an action in AWS. `changes` is empty here, as in every step that deletes or restores a whole action. */
export interface DeleteActionStep
  extends
    StepBase,
    Pick<PutActionStep, 'ref' | 'before' | 'changes' | 'priorFaults' | 'beside' | 'irreversible'> {
  readonly type: 'delete-action';
  /** In a journal: the file in the run's folder that holds the complete action, where `before` is not enough to recreate it. */
  readonly backup?: string;
}

/** Undoes a `delete-action`. */
export interface CreateActionStep
  extends StepBase, Pick<DeleteActionStep, 'ref' | 'changes' | 'priorFaults' | 'beside' | 'backup'> {
  readonly type: 'create-action';
  /** The values that are sent to AWS. A start time that AWS is to compute is `null`. */
  readonly values: ActionValues;
}

export interface RemoveResourceStep extends StepBase {
  readonly type: 'remove-resource';
  readonly kind: ActionKind;
  readonly before: FieldValues;
  readonly changes: readonly FieldChange[];
  /** Set where the action was already gone from AWS. It must still be gone when the step is applied. */
  readonly missing?: LiveRef<ActionKind>;
}

/** Undoes a `remove-resource`. */
export interface RestoreResourceStep extends StepBase {
  readonly type: 'restore-resource';
  readonly kind: ActionKind;
  readonly values: FieldValues;
  readonly changes: readonly FieldChange[];
  /** The file in the run's folder that holds the resource's record. */
  readonly backup: string;
  /** The action in AWS from which to read the ARN: a deleted action gets a new ARN when it is recreated. */
  readonly arnFrom?: LiveRef<ActionKind>;
}

/** Creates or deletes an action in AWS. */
export type PresenceStep = DeleteActionStep | CreateActionStep;
export type AnyAwsStep = AwsStep | PresenceStep;

export function isPresenceStep(step: Step): step is PresenceStep {
  return step.type === 'delete-action' || step.type === 'create-action';
}

export function removesAction({ steps }: Entry): boolean {
  return steps.some(({ type }) => type === 'delete-action' || type === 'remove-resource');
}

/** One stack's refresh, patch and targeted update. It is the only step of its entry. */
export interface PulumiUpdateStep {
  readonly type: 'pulumi-update';
  readonly refreshOnly: boolean;
  /** The output patches that make Pulumi send the right values. */
  readonly patches: readonly PatchStateStep[];
  /** What must hold in AWS afterwards. Pulumi makes these writes, except to move a start where it sees no difference. */
  readonly effects: readonly AwsStep[];
  readonly notes: readonly string[];
}

/** Each value is JSON, `[secret]` or `[unknown]`, or `null` where the property is unset. */
export interface PropertyChange {
  readonly name: string;
  readonly from: string | null;
  readonly to: string | null;
}

/** What a Pulumi update is about to deploy: the repairs, and the program's pending edits to the same resources. */
export interface UpdatePreview {
  readonly source: string;
  readonly resources: readonly { readonly address: string; readonly changes: readonly PropertyChange[] }[];
}

export type ConfirmUpdate = (preview: UpdatePreview) => boolean | Promise<boolean>;

export interface EditBlockStep extends StepBase {
  readonly type: 'edit-block';
  readonly line: number;
  /** The block's text when the plan was made. The file must still contain it. */
  readonly before: string;
  readonly after: string;
  /** What the new text declares. */
  readonly changes: readonly FieldChange[];
}

/** The blocks, names and keys that lead to a value in a file. A number counts the items of a list, or operands. */
export type ValuePath = readonly (string | number)[];

/** Where a removed block, key or list item stood among its siblings, so that a rollback can put it back there. */
export interface Placement {
  readonly index: number;
  /** Set where the removed text is whole lines: the offset in that text after which only a comma and a comment follow. */
  readonly codeEnd?: number;
  /** The sibling before the member. Absent where a comment stays between the two, since the member returns under that comment. */
  readonly previous?: ValuePath;
  readonly next?: ValuePath;
  /** A blank line separated the member from its siblings. */
  readonly hasGap?: true;
  /** The comment right above the member stays in the file, as the heading of the members that follow. */
  readonly isHeaded?: true;
  /** The member stood in a YAML mapping or list that is written by indentation, without brackets. */
  readonly isIndented?: true;
  /** Set where the removed text may hold a secret. This digest then identifies the member, and the edit's text is only a label. */
  readonly digest?: string;
}

export interface ValueEdit {
  readonly path: ValuePath;
  /** The literal as it is written, which the file must still have at `path`. Empty where the key is added. */
  readonly before: string;
  /** Empty where the key is removed. */
  readonly after: string;
  /** Set where an action is removed. The text is then a whole block, key or item, with its comments. */
  readonly member?: Placement;
}

/** Sets one value, as in a var file. It holds nothing else of the file, which may have secrets. */
export interface EditValueStep extends StepBase, ValueEdit {
  readonly type: 'edit-value';
  /** The objects and list items that `path` must still lead through. If one is gone, a missing key does not mean "unset". */
  readonly parents?: readonly string[];
  readonly line: number;
  readonly changes: readonly FieldChange[];
}

export type EditStep = EditBlockStep | EditValueStep;
export type StateStep =
  PatchStateStep | RemoveResourceStep | RestoreResourceStep | AnyAwsStep | PulumiUpdateStep;
export type Step = StateStep | EditStep;

interface EntryBase {
  /** Entries with the same unit are applied and undone together. They share an edit or, in a migration, a group or target. */
  readonly unit?: string;
}

/** Everything to do for one state, under one lock. */
export interface StateEntry extends EntryBase {
  readonly type: 'state';
  readonly source: string;
  readonly tool: Tool;
  readonly location: Location;
  /** SHA-256 of the stored bytes that the plan was made from. */
  readonly hash: string;
  /** For `--verify`: the var files and the names of the `--var` flags that the plan was made with. */
  readonly inputs?: readonly ({ readonly file: string } | { readonly name: string })[];
  /** For `--verify`, where the state was read directly and not through its tool: the state's root module. */
  readonly root?: { readonly dir: string; readonly workspace: string | null };
  /** Write the patched state here, and leave the source alone. */
  readonly output?: string;
  /** The entry writes only to AWS: a rollback sets this where the run has no state to lock or patch. */
  readonly isAwsOnly?: true;
  readonly steps: readonly StateStep[];
}

/** How `--verify` reaches a state through its own tool. */
export type ToolRoute = Pick<StateEntry, 'source' | 'tool' | 'location' | 'inputs' | 'root'>;

/** The replacements that undo value edits byte for byte. They are valid only while the file's SHA-256 is `hash`. */
export interface Reversal {
  readonly hash: string;
  readonly replacements: readonly Replacement[];
}

/** Text that an edit removed from a file, and that may hold secrets. It is kept only in the run's backups. */
export interface Withheld {
  /** The text of each removed block, key or list item, by its `Placement.digest`. */
  readonly texts: Readonly<Record<string, { readonly text: string; readonly codeEnd?: number }>>;
  /** The replacements of each `Reversal`, by its `hash`. */
  readonly replacements: Readonly<Record<string, readonly Replacement[]>>;
}

export interface ConfigurationEntry extends EntryBase {
  readonly type: 'configuration';
  /** The file's path. */
  readonly source: string;
  readonly steps: readonly EditStep[];
  /** What `apply` needs to check the edits by evaluating the configuration again. Absent before plan version 3, and under Pulumi. */
  readonly proof?: Proof;
  /** Set where the edits change what a Pulumi program gives its schedules. */
  readonly previews?: PreviewProof;
  /** For `--verify`: the states that the edits are for. */
  readonly routes?: readonly ToolRoute[];
  /** For a rollback: the text replacements that restore the file's bytes, the last write's first. Never saved. */
  readonly reversals?: readonly Reversal[];
  /** For a rollback: the removed text that may hold secrets. A function, so that `JSON.stringify` of a plan leaves it out. */
  readonly withheld?: () => Withheld;
}

export type Entry = StateEntry | ConfigurationEntry;

/** A change that a rule or a migration asks for, and that the plan leaves out for `reason`. */
export interface HeldBack {
  /** The rule that asks for the change, or `migration`. */
  readonly rule: RuleId | 'migration';
  readonly source: string;
  readonly address: string;
  /** The guessed var file that the change depends on. */
  readonly varFile?: string;
  readonly summary: string;
  readonly target: Repair['target'];
  readonly changes: readonly FieldChange[];
  readonly notes: readonly string[];
  readonly reason: string;
  /** The flags that would put the change in the plan, such as `--allow overdue-action`. `null` when no flag can. */
  readonly flag: string | null;
  /** The edits that `--write-config` would make: `edit` in the resource's block, and `valueEdits` elsewhere, as in a var file. */
  readonly edit?: { readonly file: string; readonly step: EditBlockStep };
  readonly valueEdits?: readonly { readonly file: string; readonly step: EditValueStep }[];
}

/** Where a value lives, for the person who changes that value. */
export interface HandEdit {
  readonly position?: Position;
  /** The key to add at `position`. A module's input may have another name than the resource's argument. */
  readonly key?: string;
  /** Set where the value is put together, as by a template: each piece that must change. */
  readonly pieces?: readonly { readonly position: Position; readonly from: string; readonly to: string }[];
}

/** A change that a migration makes in state and AWS, and leaves to a person in the source. */
export interface PendingEdit extends FieldChange, HandEdit {
  readonly source: string;
  readonly address: string;
  /** The argument's name in the user's tool, such as `min_size` or `minSize`. */
  readonly argument: string;
  /** The downloaded module that has no input for the value. `position` is then that of its call. */
  readonly module?: string;
}

/** What a plan was made from. */
export type PlanOrigin =
  | { readonly type: 'repair' }
  /** `hash` is the migration file's SHA-256. `file` and `hash` are `null` where a program passed the steps to the library. */
  | { readonly type: 'migration'; readonly file: string | null; readonly hash: string | null }
  | { readonly type: 'rollback'; readonly run: string };

/** A state that could not be read, or not be checked in full, so that a plan may lack its changes. */
export interface UnreadState {
  readonly source: string;
  readonly status: 'incomplete' | 'error';
  readonly error?: Problem;
  readonly problems?: readonly Problem[];
}

export interface Plan {
  readonly format: 'schedfix-plan';
  readonly version: 1 | 2 | 3;
  /** Absent in a plan of version 1 or 2: use `originOf`. */
  readonly origin?: PlanOrigin;
  /** To the millisecond, so that no two plans share an id. */
  readonly createdAt: string;
  /** The `--now` that the plan was made with. Such a plan can be read, but not applied. */
  readonly simulatedAt?: Instant;
  /** Set where the plan only edits the source, and leaves AWS to the next apply. */
  readonly via?: 'source';
  readonly entries: readonly Entry[];
  /** What the plan adds to its migration's record. */
  readonly record?: RecordEdit;
  readonly heldBack: readonly HeldBack[];
  /** Absent where every state was read. */
  readonly unread?: readonly UnreadState[];
  /** The edits of the source that a migration leaves to a person. */
  readonly pendingEdits?: readonly PendingEdit[];
  /** The planning options that `apply` accepts too. Repeating them there changes nothing. */
  readonly madeWith?: { readonly shard?: Shard; readonly lockTable?: string | false };
}

/** Whether a plan is a repair, a migration or a rollback. Versions 1 and 2 have no `origin`, and there only a migration has `pendingEdits`. */
export function originOf({ origin, pendingEdits }: Plan): PlanOrigin['type'] {
  return origin?.type ?? (pendingEdits ? 'migration' : 'repair');
}

export function isMigration(plan: Plan | null): plan is Plan {
  return plan !== null && originOf(plan) === 'migration';
}

/** A step, and for a Pulumi update the patches and writes that it stands for. */
export function partsOf(step: Step): Step[] {
  return step.type === 'pulumi-update' ? [step, ...step.patches, ...step.effects] : [step];
}

/** The writes to AWS that an entry makes, itself or through Pulumi. */
export function awsStepsOf({ steps }: Entry): AnyAwsStep[] {
  return steps.flatMap((step): readonly AnyAwsStep[] => {
    if (step.type === 'pulumi-update') return step.refreshOnly ? [] : step.effects;
    return 'ref' in step ? [step] : [];
  });
}

export type PreviewedEntry = ConfigurationEntry & { readonly previews: PreviewProof };

export function isPreviewed(entry: Entry | undefined): entry is PreviewedEntry {
  return entry?.type === 'configuration' && entry.previews !== undefined;
}

/** What an entry's edits must give each resource, whichever way they are proved. */
export function wantedBy(entry: ConfigurationEntry | undefined): readonly Wanted[] {
  return (entry?.proof ?? entry?.previews)?.wanted ?? [];
}

/** The key of the unit that an entry is applied with. An entry without `unit` is applied by itself. */
export function unitOf({ unit, source }: Entry): string {
  return unit ?? source;
}

/** What `--allow` can accept, besides a rule's opt-in repair. */
export const ALLOWANCES = ['unedited-source', 'zero-capacity', 'skipped-run'] as const;
export type Allowance = (typeof ALLOWANCES)[number];
