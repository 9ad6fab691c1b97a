// The functions that say what is scheduled, and what it will do. They only read.
import { capacityAt, capacityOver, type CapacityResult } from '../forecast/capacity.js';
import { isJob, type Forecast } from '../forecast/forecast.js';
import { listedActions, type ListResult } from '../forecast/list.js';
import { spanOfDays } from '../forecast/runs.js';
import { ACTION_KINDS } from '../kinds/index.js';
import { SchedfixError } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import type { ScanResult, WithOwnRules } from '../model/results.js';
import type { Instant } from '../model/values.js';
import type { OwnRules } from '../rules/custom.js';
import { instantOf, type ScanOptions } from '../scan/options.js';
import { isListed, selectsForecast } from '../scan/select.js';
import { scanFleet, type FleetScan } from '../scan/scan-fleet.js';
import { findUnmanaged, type ListingScope } from '../scan/unmanaged.js';
import { readTime } from '../schedule/local-time.js';
import { ianaSpelling } from '../schedule/zone-advice.js';
import { checked } from './check.js';
import type { CapacityOptions, ListOptions } from './options.js';

/** How far ahead `at` can be. A forecast takes every run until then. */
const MOST_YEARS = 10;

export async function scanForForecasts(
  options: ScanOptions,
  reach: ListingScope,
): Promise<{ result: ScanResult; forecasts: Forecast[]; states: FleetScan['states'] }> {
  const fleetScan = await scanFleet(options);
  const { result, forecasts } = await findUnmanaged(fleetScan, reach, options);
  return {
    result,
    states: fleetScan.states,
    forecasts: forecasts.filter((one) => selectsForecast(options, one)),
  };
}

/** Scans, and gives one row for each scheduled action, managed or not, with its next run. */
export async function list<Id extends string>(
  options: ListOptions & OwnRules<Id>,
): Promise<WithOwnRules<ListResult, Id>>;
export async function list(options?: ListOptions): Promise<ListResult>;
export async function list(options: ListOptions = {}): Promise<ListResult> {
  const { all, zone = 'UTC', offline, addresses } = await checked(options);
  if (all && (offline || addresses))
    throw new SchedfixError(
      'usage',
      '--all lists what AWS has, so it cannot go with --offline or --address.',
    );
  const { result, forecasts } = await scanForForecasts(options, all ? ACTION_KINDS : 'mentioned');
  const actions = forecasts.flatMap(listedActions).filter((action) => isListed(options, action));
  return { ...result, zone: ianaSpelling(zone), actions };
}

function checkAhead(at: Instant, now: Instant): void {
  // `--at` is typed to the minute, so the current minute does not count as past.
  if (at.slice(0, 16) < now.slice(0, 16))
    throw new SchedfixError('usage', `--at is ${at}, which is before ${now}. A forecast only looks ahead.`);
  if (at > spanOfDays(now, MOST_YEARS * 366).until)
    throw new SchedfixError(
      'usage',
      `--at is ${at}, and a forecast looks at most ${MOST_YEARS} years ahead.`,
    );
}

/** Scans, and gives the bounds of each thing that a schedule resizes, starts or stops. */
export async function capacity<Id extends string>(
  options: CapacityOptions & OwnRules<Id>,
): Promise<WithOwnRules<CapacityResult, Id>>;
export async function capacity(options?: CapacityOptions): Promise<CapacityResult>;
export async function capacity(options: CapacityOptions = {}): Promise<CapacityResult> {
  const { at: given, days } = await checked(options);
  const zone = ianaSpelling(options.zone ?? 'UTC');
  const asked = given instanceof Date ? toInstant(given) : given === undefined ? null : readTime(given, zone);
  if (asked !== null) checkAhead(asked, instantOf(options.now));

  const { result, forecasts: all } = await scanForForecasts(options, 'mentioned');
  const forecasts = all.filter((forecast) => !isJob(forecast));
  const at = asked ?? result.now;
  const until = days === undefined ? null : spanOfDays(at, days).until;
  const rows =
    until === null
      ? forecasts.map((forecast) => capacityAt(forecast, at))
      : capacityOver(forecasts, at, until);
  return { ...result, zone, at, until, capacity: rows };
}
