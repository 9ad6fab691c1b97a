// What a chart is drawn from. The report embeds it as JSON, so the browser can draw it again in another zone or zoom.
// Times are milliseconds since the epoch.
import type { SizeField, Sizes } from '../../../model/values.js';
import type { ZoneRules } from '../../../schedule/iana.js';

export interface ChartPeriod {
  readonly from: number;
  readonly until: number;
}

/** The sizes that hold from `at` until the next level. `null` is a size that is not known. */
export interface ChartLevel extends Sizes {
  readonly at: number;
  readonly setBy: string | null;
  /** The sizes that depend on behaviour that AWS does not document. */
  readonly uncertain: readonly SizeField[];
}

/** The sizes over time, as they are in AWS, as they are intended or after a plan. The first level starts with the chart. */
export interface ChartSeries {
  readonly name: string;
  readonly levels: readonly [ChartLevel, ...ChartLevel[]];
}

export type Sign = 'ring' | 'dot' | 'cross' | 'diamond' | 'triangle' | 'square' | 'planned';

/** The runs of one action that are drawn and described alike. */
export interface RunSet {
  readonly signs: readonly Sign[];
  readonly text: string;
  readonly times: readonly number[];
}

/** One action's row. */
export interface Lane {
  readonly name: string;
  readonly isUnmanaged: boolean;
  /** The row shows the same action as the row above, once the plan is applied. */
  readonly isAfterPlan: boolean;
  readonly isSampled: boolean;
  readonly window: ChartPeriod | null;
  /** Why the row shows no run. */
  readonly remark: string | null;
  readonly runs: readonly RunSet[];
}

export interface Chart extends ChartPeriod {
  readonly title: string;
  /** The sizes that get a row. Jobs have none. */
  readonly fields: readonly SizeField[];
  /** Set where the one size stands for stopped or running. */
  readonly isSwitch?: true;
  /** The live sizes and then the intended ones, or only the intended ones where AWS was not compared. */
  readonly series: readonly [ChartSeries] | readonly [ChartSeries, ChartSeries];
  /** Set where a plan changes the group or target. */
  readonly afterPlan?: ChartSeries;
  readonly lanes: readonly Lane[];
  /** The zones of its actions, whose clock changes it marks. */
  readonly zones: readonly string[];
}

/** The part of a chart that is shown, and how. */
export interface View extends ChartPeriod {
  readonly zone: string;
  /** In pixels. It only decides how many labels fit: positions are shares of the width. */
  readonly width: number;
}

/** IANA's zones over a report's span. Names whose clocks agree throughout share an entry. */
export type PageZones = readonly ({ readonly names: readonly string[] } & Pick<
  ZoneRules,
  'changes' | 'offsets'
>)[];
