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

/** The keys of one thing in AWS. */
export type LiveRef<K extends LiveKind = LiveKind> = Named<K> & {
  readonly scope: Scope;
  /** The fields that are Pulumi secrets. A write keeps their live values, and no plan or journal holds them. */
  readonly secret?: readonly Field[];
};

/** What made a step safe when it was planned. It is checked again just before the write. */
export type Guard =
  /** A start or an end that the step writes has not passed. */
  | { readonly type: 'time-ahead'; readonly field: 'startTime' | 'endTime'; readonly at: Instant }
  /** The change of zone or expression neither skips nor repeats a run. */
  | { readonly type: 'keeps-runs' }
  /** The group or target is not kept at zero when it is due to rise. */
  | { readonly type: 'keeps-capacity' }
  /** No rule newly finds an error on the group or target, and no expectation is newly broken. */
  | { readonly type: 'no-new-error' }
  /** The start that AWS computes comes before the end. */
  | { readonly type: 'run-before-end' };

interface StepBase {
  readonly address: string;
  /** The rules whose findings this step cures. */
  readonly rules: readonly RuleId[];
  /** What a reviewer should know. */
  readonly notes: readonly string[];
  /** Absent in a version 1 plan, whose steps imply theirs. */
  readonly guards?: readonly Guard[];
}

export interface PatchStateStep extends StepBase {
  readonly type: 'patch-state';
  readonly kind: Kind;
  /** The resource's stored values when the plan was made. */
  readonly before: FieldValues;
  readonly changes: readonly Omit<StateEdit, 'address'>[];
  /** Set when the patch copies live values, which must then still be the ones in AWS. */
  readonly copiedFrom?: LiveRef<ActionKind>;
}

export interface PutActionStep extends StepBase {
  readonly type: 'put-action';
  readonly ref: LiveRef<ActionKind>;
  /** The live values when the plan was made: the step's precondition. */
  readonly before: ActionValues;
  readonly changes: readonly FieldChange[];
  /** How a version 1 plan says `keeps-runs`. */
  readonly onlyWhenSafe?: boolean;
  /** The faults that its group or target had before a migration. A rollback may bring them back. */
  readonly priorFaults?: readonly string[];
  /** The schedules that resize the same thing, and that AWS does not list with this action. They are read again with it. */
  readonly beside?: readonly Named<ActionKind>[];
  /** The fields whose new values the source had before a migration. A rollback has no edit to take back there. */
  readonly declaredAlready?: readonly Field[];
  /** The fields whose edit a migration leaves to a person. */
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

/** Changes the values of something that AWS has, and goes on having. */
export type AwsStep = PutActionStep | UpdateServiceStep;

/** This step and the three that follow are about a whole action, so their `changes` are empty. */
export interface DeleteActionStep
  extends
    StepBase,
    Pick<PutActionStep, 'ref' | 'before' | 'changes' | 'priorFaults' | 'beside' | 'irreversible'> {
  readonly type: 'delete-action';
  /** In a journal: the file in the run's folder that holds the whole action, where its values are only a part. */
  readonly backup?: string;
}

/** Undoes a `delete-action`. */
export interface CreateActionStep
  extends StepBase, Pick<DeleteActionStep, 'ref' | 'changes' | 'priorFaults' | 'beside' | 'backup'> {
  readonly type: 'create-action';
  /** What is sent, so a start that AWS is to compute is `null`. */
  readonly values: ActionValues;
}

export interface RemoveResourceStep extends StepBase {
  readonly type: 'remove-resource';
  readonly kind: ActionKind;
  readonly before: FieldValues;
  readonly changes: readonly FieldChange[];
  /** Set where AWS no longer had the action, which must then still be so. */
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
  /** The action that was deleted, and so has a new ARN once it is back. */
  readonly arnFrom?: LiveRef<ActionKind>;
}

/** Decides whether AWS has an action at all. */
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
  /** The block's text, which must still stand in the file. */
  readonly before: string;
  readonly after: string;
  /** What the new text declares. */
  readonly changes: readonly FieldChange[];
}

/** The blocks, names and keys that lead to a value in a file. A number counts the items of a list, or operands. */
export type ValuePath = readonly (string | number)[];

/** Where a block, a key or a list's item stood among its siblings, so that a rollback can put it back there. */
export interface Placement {
  readonly index: number;
  /** Set where the text is whole lines: the offset in it at which only a comma and a comment are left. */
  readonly codeEnd?: number;
  /** Absent where a comment stays in between, since the member then returns under that comment. */
  readonly previous?: ValuePath;
  readonly next?: ValuePath;
  /** A blank line set it apart. */
  readonly hasGap?: true;
  /** The comment right above it stays, as the heading of the members after it. */
  readonly isHeaded?: true;
  /** It stood in a YAML mapping or list without brackets. */
  readonly isIndented?: true;
  /** Set where the text may hold a secret. The member is then known by this, and the edit's text is only a label. */
  readonly digest?: string;
}

export interface ValueEdit {
  readonly path: ValuePath;
  /** The literal as it is written, which must still stand there. Empty where the key is added. */
  readonly before: string;
  /** Empty where the key is removed. */
  readonly after: string;
  /** Set where an action is removed. The text is then a whole block, key or item, with its comments. */
  readonly member?: Placement;
}

/** Sets one value, as in a var file. It holds nothing else of the file, which may have secrets. */
export interface EditValueStep extends StepBase, ValueEdit {
  readonly type: 'edit-value';
  /** The objects and list items that `path` must still lead through. Without them, a missing key says nothing. */
  readonly parents?: readonly string[];
  readonly line: number;
  readonly changes: readonly FieldChange[];
}

export type EditStep = EditBlockStep | EditValueStep;
export type StateStep =
  PatchStateStep | RemoveResourceStep | RestoreResourceStep | AnyAwsStep | PulumiUpdateStep;
export type Step = StateStep | EditStep;

interface EntryBase {
  /** Equal for the entries that share an edit, or in a migration a group or a target, and so are applied and undone together. */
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
  /** The var files that it was planned with, and the names of the `--var` flags, for `--verify`. */
  readonly inputs?: readonly ({ readonly file: string } | { readonly name: string })[];
  /** For `--verify`, where the state was not reached through its tool: the root module that it belongs to. */
  readonly root?: { readonly dir: string; readonly workspace: string | null };
  /** Write the patched state here, and leave the source alone. */
  readonly output?: string;
  /** The entry writes only to AWS: a rollback sets this where the run has no state to lock or patch. */
  readonly isAwsOnly?: true;
  readonly steps: readonly StateStep[];
}

/** How `--verify` reaches a state through its own tool. */
export type ToolRoute = Pick<StateEntry, 'source' | 'tool' | 'location' | 'inputs' | 'root'>;

/** What takes back the edits of values to the byte, while the file's text still has this SHA-256. */
export interface Reversal {
  readonly hash: string;
  readonly replacements: readonly Replacement[];
}

/** What a write cut from a file, where that may be secret. Only a run's backups hold it. */
export interface Withheld {
  /** By each member's digest. */
  readonly texts: Readonly<Record<string, { readonly text: string; readonly codeEnd?: number }>>;
  /** By each reversal's hash. */
  readonly replacements: Readonly<Record<string, readonly Replacement[]>>;
}

export interface ConfigurationEntry extends EntryBase {
  readonly type: 'configuration';
  /** The file's path. */
  readonly source: string;
  readonly steps: readonly EditStep[];
  /** What it takes to evaluate the edits again. Absent before plan version 3, and under Pulumi. */
  readonly proof?: Proof;
  /** Set where the edits change what a Pulumi program gives its schedules. */
  readonly previews?: PreviewProof;
  /** For `--verify`: the states that the edits are for. */
  readonly routes?: readonly ToolRoute[];
  /** For a rollback: the text replacements that restore the file's bytes, the last write's first. Never saved. */
  readonly reversals?: readonly Reversal[];
  /** For a rollback. It is a function, so that no JSON of a plan can hold it. */
  readonly withheld?: () => Withheld;
}

export type Entry = StateEntry | ConfigurationEntry;

/** A change that is not in the plan. */
export interface HeldBack {
  /** What asks for it. */
  readonly rule: RuleId | 'migration';
  readonly source: string;
  readonly address: string;
  /** The guessed var file that it rests on. */
  readonly varFile?: string;
  readonly summary: string;
  readonly target: Repair['target'];
  readonly changes: readonly FieldChange[];
  readonly notes: readonly string[];
  readonly reason: string;
  /** The flags that release it, such as `--allow overdue-action`. `null` when none can. */
  readonly flag: string | null;
  /** The edits that `--write-config` would make: one of the resource's block, and those of values elsewhere. */
  readonly edit?: { readonly file: string; readonly step: EditBlockStep };
  readonly valueEdits?: readonly { readonly file: string; readonly step: EditValueStep }[];
}

/** Where a value lives, for the person who changes that value. */
export interface HandEdit {
  readonly position?: Position;
  /** The key to add there, which a module may name otherwise than the argument. */
  readonly key?: string;
  /** Set where the value is put together, as by a template: each piece that must change. */
  readonly pieces?: readonly { readonly position: Position; readonly from: string; readonly to: string }[];
}

/** A change that a migration makes in state and AWS, and leaves to a person in the source. */
export interface PendingEdit extends FieldChange, HandEdit {
  readonly source: string;
  readonly address: string;
  /** As the tool spells it. */
  readonly argument: string;
  /** The downloaded module that has no input for the value. `position` is then that of its call. */
  readonly module?: string;
}

/** What a plan was made from. */
export type PlanOrigin =
  | { readonly type: 'repair' }
  /** `hash` is the file's SHA-256. Both are `null` for a program's own steps. */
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
  /** The `--now` that it was judged at. Such a plan is for reading only. */
  readonly simulatedAt?: Instant;
  /** Set where the plan only edits the source, and leaves AWS to the next apply. */
  readonly via?: 'source';
  readonly entries: readonly Entry[];
  /** What the plan adds to its migration's record. */
  readonly record?: RecordEdit;
  readonly heldBack: readonly HeldBack[];
  /** Absent where every state was read. */
  readonly unread?: readonly UnreadState[];
  /** What a migration leaves to a person. */
  readonly pendingEdits?: readonly PendingEdit[];
  /** The options that `apply` takes too. Given again, they change nothing. */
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

/** An entry that shares nothing is a unit by itself. */
export function unitOf({ unit, source }: Entry): string {
  return unit ?? source;
}

/** What `--allow` can accept, besides a rule's opt-in repair. */
export const ALLOWANCES = ['unedited-source', 'zero-capacity', 'skipped-run'] as const;
export type Allowance = (typeof ALLOWANCES)[number];
