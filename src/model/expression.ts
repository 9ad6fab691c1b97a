/** Which days of a month a cron picks. Weekdays count from 0 for Sunday, whatever the dialect. */
export type DayRule =
  /** `null` is no restriction. With both lists set, a day in either counts, as in Unix cron. */
  | {
      readonly type: 'listed';
      readonly dates: readonly number[] | null;
      readonly weekdays: readonly number[] | null;
    }
  | { readonly type: 'last-date' }
  /** Monday to Friday, nearest to a date and within its month: `15W` and `LW`. */
  | { readonly type: 'nearest-workday'; readonly date: number | 'last' }
  | { readonly type: 'nth-weekday'; readonly weekday: number; readonly nth: number | 'last' };

/** A cron of either dialect. Every list is sorted, without repeats, and not empty. */
export interface Cron {
  readonly type: 'cron';
  readonly seconds: readonly number[];
  readonly minutes: readonly number[];
  readonly hours: readonly number[];
  readonly days: DayRule;
  readonly months: readonly number[];
  /** `null` for every year. */
  readonly years: readonly number[] | null;
}

export interface Rate {
  readonly type: 'rate';
  readonly amount: number;
  readonly unit: 'minute' | 'hour' | 'day';
}

export interface At {
  readonly type: 'at';
  /** `YYYY-MM-DDThh:mm:ss` on the clock of the action's zone. */
  readonly local: string;
}

/** `invalid`: AWS surely refuses the expression. `unknown`: AWS may accept it, but when it would run is not known. */
export interface Unusable {
  readonly type: 'invalid' | 'unknown';
  readonly reason: string;
}

export type ScheduleExpression =
  Cron | Rate | At | (Unusable & { readonly type: 'invalid' }) | (Unusable & { readonly type: 'unknown' });
