import type { Position } from './block.js';
import type { Kind } from './resource.js';
import type { Field, FieldChange, Value } from './values.js';

export const RULE_IDS = [
  'stale-start-time',
  'start-will-go-stale',
  'pinned-start-time',
  'lost-end-time',
  'overdue-action',
  'lost-start-time',
  'lost-timezone',
  'nulled-in-state',
  'drifted-action',
  'owed-edit',
  'expired-action',
  'missing-action',
  'off-cron-start',
  'shared-action',
  'invalid-schedule',
  'misspelt-argument',
  'implicit-zero-size',
  'invalid-sizes',
  'max-below-on-demand-base',
  'hook-with-on-demand-base',
  'ecs-lost-zero-percent',
  'ecs-blocked-deployment',
  'suspended-schedule',
  'disabled-schedule',
  'unsettled-date',
  'failed-run',
  'unmet-expectation',
  'update-erases-window',
  'apply-resets-capacity',
  'replacement-drops-schedules',
  'move-deletes-action',
  'colliding-actions',
  'one-way-schedule',
  'past-one-off',
  'unmanaged-action',
  'mixed-zones',
  'paused-action',
  'dormant-action',
  'weekday-numbering',
] as const;
export type RuleId = (typeof RULE_IDS)[number];

/** From least to most severe. */
export const SEVERITIES = ['info', 'warning', 'error'] as const;
export type Severity = (typeof SEVERITIES)[number];

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(threshold);
}

/** A fix as a rule proposes it. The planner decides whether and how it is carried out. */
export interface Repair {
  readonly target: 'state' | 'aws' | 'configuration';
  /** An imperative sentence. */
  readonly summary: string;
  /** In configuration, `from: null` adds an argument and `to: null` removes one. */
  readonly changes: readonly FieldChange[];
  /** The whole resource is deleted from `target`, so `changes` is empty. */
  readonly removes?: true;
  /** In configuration: the fields to add to the block's `ignore_changes`. */
  readonly ignore?: readonly Field[];
  /** Why the repair is made only with `--allow`. */
  readonly optIn?: string;
  /** The repair is planned only when `--allow` names its rule. Otherwise it is not even listed as held back. */
  readonly onRequest?: true;
  /** In configuration: a setting of the Pulumi project's file. */
  readonly projectSetting?: { readonly path: readonly string[]; readonly value: string };
  /** What the user should know before agreeing. */
  readonly notes?: readonly string[];
}

/** One rule's verdict on one resource. Every string may hold untrusted text. */
export interface Finding<Id extends string = RuleId> {
  readonly rule: Id;
  readonly severity: Severity;
  readonly source: string;
  readonly address: string;
  readonly kind: Kind;
  readonly account: string | null;
  readonly region: string | null;
  readonly field: Field | null;
  /** Tells apart one rule's findings on one field: an unmanaged action's name, or an expectation. */
  readonly about?: string;
  readonly stored: Value;
  readonly live: Value;
  /** Whether the resource was compared with AWS. If not, a `null` in `live` means unknown, not unset. */
  readonly compared: boolean;
  /** Absent where the declared value is omitted or unknown. */
  readonly declared?: Value;
  /** What is wrong. */
  readonly message: string;
  /** What will happen if nobody fixes it. */
  readonly consequence: string;
  /** What to do by hand, where no repair does it. */
  readonly advice?: string;
  /** The lines of code that `advice` asks for, such as a `moved` block. */
  readonly snippet?: string;
  readonly repairs: readonly Repair[];
  /** The shell command that carries out `repairs`. */
  readonly command?: string;
  /** The var file that the finding depends on, where schedfix guessed that file and the user did not name it. */
  readonly varFile?: string;
  /** Where a person would edit the value, such as a line of a var file. Never in a downloaded module. */
  readonly origin?: Position;
  /** Where the configuration declares the resource. */
  readonly position?: Position;
  /** The resource's line in the state file. */
  readonly stateLine?: number;
  /** Identifies the finding in baselines. It stays the same under a new state serial, start time or checkout path. */
  readonly fingerprint: string;
}
