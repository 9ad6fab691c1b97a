// The functions that only read. Each is a scan of the fleet, and something drawn from it.
import type { RuleId } from '../model/finding.js';
import type { PlanResult, ScanResult, WithOwnRules } from '../model/results.js';
import type { Planned, PlanOptions } from '../planner/scan-for-plan.js';
import type { OwnRules } from '../rules/custom.js';
import { ruleForFailure } from '../rules/run-failure.js';
import type { ScanOptions } from '../scan/options.js';
import { isListed, selectsForecast } from '../scan/select.js';
import { scanFleet, type FleetScan } from '../scan/scan-fleet.js';
import { ianaSpelling } from '../schedule/zone-advice.js';
import type { Timeline } from '../timeline/types.js';
import { checked } from './check.js';
import type { ReviewOptions, TimelineOptions } from './options.js';

export type { PlanOptions, ScanOptions };

export const DEFAULT_DAYS = 7;

export interface TimelineResult extends ScanResult {
  readonly timeline: Timeline;
}

async function timelineOf(
  { fleet, result }: FleetScan,
  options: TimelineOptions,
  changes?: Planned['changes'],
): Promise<Timeline> {
  const { buildTimeline } = await import('../timeline/build.js');
  const { days = DEFAULT_DAYS } = options;
  const zone = ianaSpelling(options.zone ?? 'UTC');
  return buildTimeline(
    fleet.forecasts().filter((forecast) => selectsForecast(options, forecast)),
    {
      now: result.now,
      days,
      zone,
      changes,
      lists: (action) => isListed(options, action),
      ruleFor: ruleForFailure,
    },
  );
}

/** A plan's result, with the timeline of its scan and of the world after it, if that was asked for. */
export async function withTimeline(
  { scanFleet: fleetScan, result, changes }: Planned,
  options: TimelineOptions & ReviewOptions,
): Promise<PlanResult & Partial<TimelineResult>> {
  if (options.days === undefined && !options.timeline) return result;
  const { daysThrough } = await import('../timeline/after-plan.js');
  const days = options.days ?? daysThrough(changes, result.now);
  return { ...result, timeline: await timelineOf(fleetScan, { ...options, days }, changes) };
}

/** Reports findings. It never writes and never locks. A state that cannot be read is reported in the result, not thrown. */
export async function scan<Id extends string>(
  options: ScanOptions & OwnRules<Id>,
): Promise<ScanResult<RuleId | Id>>;
export async function scan(options?: ScanOptions): Promise<ScanResult>;
export async function scan(options: ScanOptions = {}): Promise<ScanResult> {
  return (await scanFleet(await checked(options))).result;
}

/** Scans, and says when each action will run, intended beside live. */
export async function timeline<Id extends string>(
  options: TimelineOptions & OwnRules<Id>,
): Promise<WithOwnRules<TimelineResult, Id>>;
export async function timeline(options?: TimelineOptions): Promise<TimelineResult>;
export async function timeline(options: TimelineOptions = {}): Promise<TimelineResult> {
  const fleetScan = await scanFleet(await checked(options));
  return { ...fleetScan.result, timeline: await timelineOf(fleetScan, options) };
}

/**
 * Scans, and works out the repairs. It writes nothing: `apply` takes the result's `plan`.
 * Given `timeline` or `days`, it adds the timeline of the same scan.
 */
export async function plan<Id extends string>(
  options: PlanOptions & ReviewOptions & OwnRules<Id>,
): Promise<WithOwnRules<PlanResult & Partial<TimelineResult>, Id>>;
export async function plan(
  options?: PlanOptions & ReviewOptions,
): Promise<PlanResult & Partial<TimelineResult>>;
export async function plan(
  options: PlanOptions & ReviewOptions = {},
): Promise<PlanResult & Partial<TimelineResult>> {
  const { scanAndPlan } = await import('../planner/repair.js');
  return withTimeline(await scanAndPlan(await checked(options)), options);
}
