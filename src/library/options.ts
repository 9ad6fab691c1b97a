// The options that only the library's own functions add. They are in one file so that `check.ts` can validate them all.
import type { ListedAction } from '../forecast/list.js';
import type { MigrationStep, Operation } from '../model/migration.js';
import type { Tool } from '../model/resource.js';
import type { MigrationChoices } from '../planner/migration.js';
import type { ScanOptions } from '../scan/options.js';

export interface TimelineOptions extends ScanOptions {
  /** How many days ahead to look. */
  readonly days?: number;
  /** The zone that reports show times in. By default UTC. */
  readonly zone?: string;
}

/** Either option adds `timeline` to a plan's result. */
export interface ReviewOptions extends Pick<TimelineOptions, 'days'> {
  /** Without `days`, the timeline goes a week past the last date that the plan touches. */
  readonly timeline?: boolean;
}

export interface ListOptions extends ScanOptions {
  /** Lists every action in the scanned states' accounts and regions, even on groups and targets that no state mentions. */
  readonly all?: boolean;
  /** The zone that reports show times in. By default UTC. */
  readonly zone?: string;
}

export interface CapacityOptions extends ScanOptions {
  /** A time on the clock of `zone`, such as `2027-03-15 16:00`, or one with an offset. By default now. */
  readonly at?: Date | string;
  /** Also give every change in this many days from `at`. */
  readonly days?: number;
  /** The time zone for reading the option `at`, and for the times in a report. By default UTC. */
  readonly zone?: string;
}

export interface AdoptOptions extends ScanOptions {
  /** The state whose actions are to be handed over. The new owner belongs among the `targets`. */
  readonly from?: NonNullable<ScanOptions['targets']>[number];
  /** The tool to write code for. By default Terraform with `from`, and else that of each action's state. */
  readonly tool?: Tool;
  /** Every unmanaged action in the accounts and regions of the scanned states. */
  readonly all?: boolean;
  /** Globs for the actions' names in AWS. By default every one. */
  readonly names?: readonly string[];
  /** A new file to write the code to. */
  readonly output?: string;
}

type StepAnswer = Operation<Date | string> | null | undefined;

/** Gets one action as `list` gives it, and says what to do with it, if anything. */
export type StepFunction = (action: ListedAction) => StepAnswer | Promise<StepAnswer>;

export interface MigrateOptions extends MigrationChoices, ReviewOptions {
  /** In order. Or the path of a migration file. */
  readonly steps: readonly (MigrationStep<Date | string> | StepFunction)[] | string;
  /** The path of the record. By default `NAME.lock.json`, beside a migration file `NAME.yaml`. */
  readonly record?: string;
}

export interface StatusOptions extends ScanOptions, Pick<MigrateOptions, 'record'> {
  /** As for `migrate`, or the path of a folder of migration files. */
  readonly steps: MigrateOptions['steps'];
}
