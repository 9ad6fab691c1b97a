import type { SizeChange } from '../forecast/capacity.js';
import type { Parent } from '../forecast/forecast.js';
import type { Span } from '../forecast/runs.js';
import type { RuleId } from '../model/finding.js';
import type { ActionKind } from '../model/resource.js';
import type { ActionValues, Instant, SizeField, Sizes, Timing } from '../model/values.js';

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

/** The marks of a run that AWS will make although nobody intended it. */
export const UNWANTED: readonly Mark[] = ['past-lost-end', 'before-lost-start', 'off-cron', 'not-intended'];

/** The description of the intended side of an action that no scanned state manages. */
export const UNMANAGED = 'In none of the scanned states';

/** A timeline's span is cut into this many equal slots: a chart's columns, and the unit of sampling. */
export const SLOTS = 56;

export type { Span };

export interface Run {
  readonly at: Instant;
  /** Whether each side has this run. `null` where that side's runs are not known. */
  readonly intended: boolean | null;
  readonly live: boolean | null;
  readonly marks: readonly Mark[];
}

/** An action as it is intended, or as it is in AWS. */
export interface Side extends Timing, Sizes {
  /** The sizes that are `null` because they are not known, rather than because the action leaves them alone. */
  readonly unknown: readonly SizeField[];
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

/** An action once a plan is applied. */
export interface PlannedAction {
  /** `null` if the plan removes the action. */
  readonly side: Side | null;
  /** The windows in which pauses that are not due yet will skip its runs. */
  readonly skips: readonly { readonly from: Instant; readonly until: Instant }[];
  readonly runs: readonly Instant[];
  /** Set when there are too many runs to list: `runs` then holds the first in every slot. */
  readonly sampled: boolean;
}

export interface ActionTimeline extends ActionRuns {
  readonly name: string;
  readonly kind: ActionKind;
  /** `source` and `address` are `null` for an action that none of the scanned states manages. Such an action has no intended run. */
  readonly source: string | null;
  readonly address: string | null;
  readonly comparison: 'compared' | 'missing' | 'not-compared';
  readonly intended: Side;
  readonly live: Side | null;
  /** Set where the action is disabled on purpose. It then has no runs. */
  readonly disabled?: true;
  /** Why runs of the action will fail, and the rule whose page explains such a failure. */
  readonly failure: { readonly rule: RuleId; readonly message: string } | null;
  /** Absent unless a plan changes the action. */
  readonly afterPlan?: PlannedAction;
}

/** The sizes at the start of the span, then after each change. Every action counts towards them, listed or not. */
export interface SizeLines {
  readonly intended: readonly [SizeChange, ...SizeChange[]];
  /** `null` unless the group or target was compared with AWS. */
  readonly live: readonly [SizeChange, ...SizeChange[]] | null;
  /** Absent unless a plan changes the group or target, or an action on it. */
  readonly afterPlan?: readonly [SizeChange, ...SizeChange[]];
  /** The end of the span, or the earlier time after which there are too many changes to list. */
  readonly until: Instant;
}

/** Something that actions resize, with those actions. Or the jobs of one account and region. */
export interface TargetTimeline extends Parent {
  readonly suspended: boolean;
  /** The group's or target's bounds in AWS at the start of the span. */
  readonly bounds: Pick<ActionValues, 'minSize' | 'maxSize'> | null;
  readonly sizes: SizeLines;
  readonly actions: readonly ActionTimeline[];
}

export interface Timeline extends Span {
  readonly days: number;
  /** The zone that reports show times in. The times here are UTC instants. */
  readonly zone: string;
  /** The last start, end or pause that a plan of schedfix changes. It can lie beyond the span. */
  readonly lastPlannedDate?: Instant;
  readonly targets: readonly TargetTimeline[];
}
