// What schedfix must be told about a kind of resource. Each folder beside this file describes one.
import type { ZodType } from 'zod';
import type { Connection } from '../aws/connection.js';
import type { IamAction } from '../model/access.js';
import type { ScheduleExpression } from '../model/expression.js';
import type { AwsStep, Guard } from '../model/plan.js';
import type {
  ActionKind,
  Identity,
  Kind,
  LiveKind,
  Named,
  ParentKind,
  Tool,
  Values,
} from '../model/resource.js';
import type { ActionField, ActionValues, Field, FieldChange, Instant, Value } from '../model/values.js';
import { hasComputedPart } from './computed-parts.js';
import type { LiveData, LiveItem } from './live-data.js';

export type ValueType =
  | 'text'
  | 'instant'
  | 'number'
  | 'boolean'
  /** A number, where `-1` means "leave alone". */
  | 'size'
  /** An ECS cluster's name or ARN, read as its name. */
  | 'cluster'
  /** A name that is `default` where it is left out. */
  | 'or-default'
  /** A list of blocks, read as whether there is one. */
  | 'has-blocks'
  /** A list of suspended processes, read as whether scheduled actions are among them. */
  | 'processes'
  /** A list of suspended processes, read as which of `Launch` and `Terminate` are among them. */
  | 'halted';

/** Where each tool keeps a value: the names of the blocks around it, then its own. */
export interface Attribute extends Readonly<Record<Tool, readonly string[]>> {
  readonly type: ValueType;
  /** Set for a value that is computed from attributes, not read from one. No plan writes such a value. */
  readonly derivation?: Derivation;
}

export interface Derivation {
  readonly sources: readonly Attribute[];
  /**
   * Takes the text of each source: `null` if it is unset, and with `computedPart` for whatever is not known.
   * Gives `undefined` where the value is not known either.
   */
  read(...texts: (string | null)[]): Value | undefined;
}

/** Pulumi's name is Terraform's in camel case, unless it is given. */
export function attribute(type: ValueType, terraform: string, pulumi?: string): Attribute {
  const camelCase = terraform.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return { type, terraform: terraform.split('.'), pulumi: (pulumi ?? camelCase).split('.') };
}

/** A value that is computed from `sources`. It takes the attribute name of the first source. */
export function derived(
  type: ValueType,
  sources: readonly [Attribute, ...Attribute[]],
  read: Derivation['read'],
): Attribute {
  return { ...sources[0], type, derivation: { sources, read } };
}

/** Whether the first of `sources` that is set has one of the `wanted` texts. */
export function isSetTo(sources: readonly [Attribute, ...Attribute[]], ...wanted: string[]): Attribute {
  return derived('boolean', sources, (...texts) => {
    const text = texts.find((one) => one !== null) ?? null;
    return text === null ? null : hasComputedPart(text) ? undefined : wanted.includes(text);
  });
}

/** A provider's type name in each tool, and the attributes that name one resource. */
export interface Spelling<K extends Kind> extends Readonly<Record<Tool, string>> {
  readonly identity: Readonly<Record<keyof Identity<K>, Attribute>>;
}

/** Something in AWS as it was just read, and the way to write it back whole with other values. */
export interface LiveResource<V> {
  readonly values: V;
  /** Differs for a resource that was deleted and created again, as an ARN with a UUID does. */
  readonly incarnation?: string | undefined;
  readonly arn?: string | undefined;
  /** Everything needed to recreate the resource, where `values` are not enough. It may hold secrets. */
  readonly whole?: Buffer | undefined;
  write(values: V): Promise<void>;
}

export interface LiveApi<K extends LiveKind> {
  /** Fills `data` in as few calls as it can. What was read before a failure stays. `deep` adds the scaling history. */
  readAll(identities: readonly Identity<K>[], data: LiveData, deep: boolean): Promise<void>;
  readOne(identity: Identity<K>): Promise<LiveResource<Values<K>> | null>;
  /** For a kind of action: fills `data` with all that the account and region hold. */
  readEvery?(data: LiveData): Promise<void>;
}

export interface ActionApi<K extends ActionKind> extends LiveApi<K> {
  /** May overwrite an action of that name. `whole` is what was read with the action before its deletion. */
  create(identity: Identity<K>, values: ActionValues, whole?: Buffer): Promise<void>;
  delete(identity: Identity<K>): Promise<void>;
}

/** Parsers for the lists in saved AWS CLI output. Each is under its list's JSON key, or else under the service name in its ARNs. */
export type Listings = Readonly<Record<string, ZodType<Recorded[]>>>;

export interface Recorded {
  readonly item: LiveItem;
  /** The item's ARN. Absent for a scalable target made before March 2023. */
  readonly arn?: string;
  /** Where there is no ARN: the account, if anything shows it. */
  readonly account?: string;
}

/** A kind that is compared with AWS, and can be repaired there and in state. */
interface LiveSpec<K extends LiveKind> {
  /** The type of the plan step that writes it. */
  readonly step: AwsStep['type'];
  /** The fields that a plan may change. */
  readonly editable: readonly (keyof Values<K> & Field)[];
  readonly apiNames: Readonly<Partial<Record<Field, string>>>;
  readonly permissions: Readonly<Record<'read' | 'history' | 'write' | 'delete', readonly IamAction[]>>;
  /** Set where the kind's permissions get their own IAM statements: the name to use in their `Sid`. */
  readonly statement?: string;
  /** The AWS service to which a write passes a role, and for which it needs `iam:PassRole`. */
  readonly passesRoleTo?: string;
  /** The resource's group, resource id, cluster or bus, worded for a message: `schedule group default`. */
  owner(identity: Identity<K>): string;
  /** `connect` and `listings` load slow packages, so they are called only once a resource of the kind turns up. */
  connect(aws: Connection): Promise<LiveApi<K>>;
  listings(): Promise<Listings>;
}

export interface MixUp {
  /** A sentence that names the dialect which the text is written in. */
  readonly diagnosis: string;
  /** The same schedule in the right dialect, not yet checked. */
  readonly spelling: string | null;
}

/** The language of an action's expression. */
export interface Dialect {
  /** The AWS service's name, for messages. */
  readonly service: string;
  /** AWS documents what daylight saving does: a skipped local time has no run, and a repeated local time runs once. */
  readonly settlesClockChanges: boolean;
  readonly maxLength: number;
  /** The number of Sunday, the first day of the week. */
  readonly sunday: 0 | 1;
  /** Throws a `Rejection` for what AWS refuses or does not document. */
  parse(text: string): ScheduleExpression;
  /** Recognises a refused expression as one in the other service's dialect. */
  findMixUp(text: string): MixUp | null;
}

/** What a service makes of an action's start and end. */
export interface WindowRules {
  /** The times that AWS deletes when a Put leaves them out. */
  readonly erasedByPut: readonly ('startTime' | 'endTime')[];
  /** The guards that every write needs. */
  readonly guards: readonly Guard[];
  /** A start time that does not match the expression may itself trigger a run: AWS does not say. */
  readonly mayRunAtStart: boolean;
  /** AWS keeps a start that has passed, and may refuse every update that sends it back. */
  readonly refusesPassedStart: boolean;
  /** A `rate()` with no start may count afresh from each update. */
  readonly restartsRate: boolean;
  /** An `at()` runs whatever its start and its end say. */
  readonly freesOneOffs: boolean;
  /** The run that the start time itself triggers, whether or not the expression matches then. `null` if it triggers none. */
  runAtStart(timing: Pick<ActionValues, 'startTime'>): Instant | null;
  /** The start that AWS fills in when a Put leaves it out. */
  defaultStart(nextRun: () => Instant | null): Instant | null;
  /** The start time that makes `run` the first run. */
  startFor(run: Instant): Instant;
  /** The reverse of `startFor`. */
  runHeldFor(start: Instant): Instant;
  /** Why AWS refuses a Put of these times, as a sentence. */
  whyRefused(sent: ActionValues, now: Instant): string | undefined;
  /** Whether a run has come due and may not have happened yet, so that a Put could skip it. */
  isRunPending(live: ActionValues, now: Instant): boolean;
  /** Why AWS may not let a rollback undo these changes. */
  irreversibility(live: ActionValues, changes: readonly FieldChange[], now: Instant): string[];
}

/** How an action's identity names the group or scalable target that AWS keeps it on. */
export interface ParentRules<K extends ActionKind> {
  readonly kind: ParentKind;
  of(identity: Identity<K>): Named<ParentKind>;
  /** The reverse: the action of this name on a group or target. `null` for a parent of another kind. */
  on(parent: Named<ParentKind>, name: string): Named<ActionKind> | null;
}

/** How AWS and the provider treat a kind of scheduled action. */
export interface ActionSpec<K extends ActionKind> {
  readonly dialect: Dialect;
  connect(aws: Connection): Promise<ActionApi<K>>;
  /**
   * `null` for a kind that is not attached to a group or target, such as a Scheduler schedule. `resizes` then names what it
   * acts on. Migrations, repairs and custom rules skip such a kind unless it is named, and a scan needs no permission to read it.
   */
  readonly parent: ParentRules<K> | null;
  /** schedfix changes this kind in its source, and never in AWS. */
  readonly isSourceOnly?: true;
  /** The kind's source code may hold secrets, which no plan or journal may copy. */
  readonly hasSecretSource?: true;
  /** The provider keeps `disabled` as AWS has it, unless the source states it. */
  readonly staysDisabled?: true;
  /** Why a field is not among the editable ones, and the way forward. */
  whyFixed(field: ActionField): string;
  readonly window: WindowRules;
  /** The name of UTC that the service documents. */
  readonly utc: string;
  /** The provider keeps an argument that is deleted from the configuration, and goes on sending it. */
  readonly keepsOmitted: boolean;
  /** What the provider sends for a size that was never declared. */
  readonly omittedSize: 0 | null;
  /** How the provider stores a size that the action leaves alone: as -1, or as an empty string among numbers in strings. `null` where no attribute is a size. */
  readonly unsetSize: -1 | '' | null;
  /** The provider can import it, by the parts of its identity joined with slashes. */
  readonly hasImport: boolean;
  /** The first release of each provider whose updates do not erase the start and the end. */
  readonly keepsWindowFrom?: Readonly<Record<Tool, string>>;
}

/** A group or a scalable target. */
interface ParentSpec<K extends ParentKind> {
  /** Some rule judges it even where no action resizes it. */
  readonly isJudgedAlone?: true;
  /** The name that people know the group or target by, and the dimension that tells targets of one name apart. */
  label(identity: Identity<K>): { name: string; dimension: string | null };
}

export type KindSpec<K extends Kind> = Spelling<K> & {
  /** `null` for a field that the kind never has. */
  readonly fields: { readonly [F in keyof Values<K>]: Attribute | null };
  /** A resource without this field is no schedule, and is not read. */
  readonly onlyWith?: keyof Values<K> & Field;
  /** The fields that AWS changes with no apply. */
  readonly volatile: readonly (keyof Values<K>)[];
  /** The attributes that may hold the resource's ARN, the likeliest first. */
  readonly arnIn: readonly string[];
  /** The same resource under `awscc` and `aws-native`, whose fields have the same names. */
  readonly cloudControl?: Spelling<K>;
  /** The kind's name in a sentence, such as "node group". */
  readonly noun?: string;
  /**
   * How a schedule's `resizes` names the resource. Needed only where that name does not lead
   * to the `scaledThrough` group or target.
   */
  resizedAs?(identity: Identity<K>): string;
  /** The group or scalable target through which the resource is resized. Deleting the resource deletes that too, with its actions. */
  scaledThrough?(identity: Identity<K>, stored: Values<K> | null): Named<ParentKind> | null;
} & (K extends LiveKind ? LiveSpec<K> : unknown) &
  (K extends ActionKind ? ActionSpec<K> : unknown) &
  (K extends ParentKind ? ParentSpec<K> : unknown);

/** The parts of a spec, for code that serves every kind which has that part. */
export type AnyLiveSpec = Omit<LiveSpec<LiveKind>, 'editable'> & { readonly editable: readonly Field[] };
export type AnyParentSpec = ParentSpec<ParentKind>;

/** One of the SDK's types as a recording may have it: any member can be absent, and any text can stand for an enum. */
export type ApiShape<T> = T extends string
  ? string
  : T extends Date | number | boolean
    ? T
    : T extends (infer Item)[]
      ? ApiShape<Item>[]
      : { [K in keyof T]?: ApiShape<T[K]> };
