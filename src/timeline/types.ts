import type { RuleId } from '../model/finding.js';
import type { ParentKind } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';

/** From the most to the least alarming. */
export const MARKS = [
  'past-lost-end',
  'before-lost-start',
  'off-cron',
  'not-intended',
  'shifted',
  'will-fail',
  'suspended',
  'other-sizes',
  'missed',
  'daylight-saving',
] as const;
export type Mark = (typeof MARKS)[number];

/** The marks of a run that AWS will make although nobody meant it to. */
export const UNWANTED: readonly Mark[] = ['past-lost-end', 'before-lost-start', 'off-cron', 'not-intended'];

/** A timeline's span is cut into this many equal slots: a chart's columns, and the unit of sampling. */
export const SLOTS = 56;

export interface Span {
  /** Exclusive. */
  readonly from: Instant;
  /** Inclusive. */
  readonly until: Instant;
}

export interface Run {
  readonly at: Instant;
  /** Whether each side has this run. `null` where that side's runs are not known. */
  readonly intended: boolean | null;
  readonly live: boolean | null;
  readonly marks: readonly Mark[];
}

/** An action as it is intended, or as it is in AWS. */
export interface Side extends ActionValues {
  /** The expression in words. */
  readonly description: string;
  /** The exact number of runs in the span, or `null` with the reason in `notEvaluated`. */
  readonly runCount: number | null;
  readonly notEvaluated: string | null;
}

export interface MarkTotal {
  readonly mark: Mark;
  /** `null` when the runs are sampled and the number is not known. */
  readonly count: number | null;
}

export interface ActionRuns {
  readonly runs: readonly Run[];
  /** Set when there are too many runs to list: `runs` then holds each side's first in every slot. */
  readonly sampled: boolean;
  readonly totals: readonly MarkTotal[];
}

export interface ActionTimeline extends ActionRuns {
  readonly name: string;
  readonly source: string;
  readonly address: string;
  readonly comparison: 'compared' | 'missing' | 'not-compared';
  readonly intended: Side;
  readonly live: Side | null;
  /** The finding that says why its runs will fail. */
  readonly failure: { readonly rule: RuleId; readonly message: string } | null;
}

/** An Auto Scaling group or a scalable target, with the actions that resize it. */
export interface TargetTimeline {
  readonly kind: ParentKind;
  /** The group's name, or the target's resource id. `null` where the configuration computes it. */
  readonly name: string | null;
  readonly dimension: string | null;
  readonly account: string | null;
  readonly region: string | null;
  readonly suspended: boolean;
  /** Its bounds in AWS at the start of the span. */
  readonly bounds: Pick<ActionValues, 'minSize' | 'maxSize'> | null;
  readonly actions: readonly ActionTimeline[];
}

export interface Timeline extends Span {
  readonly days: number;
  readonly targets: readonly TargetTimeline[];
}
