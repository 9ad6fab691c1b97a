import { matchesGlob } from '../model/glob.js';
import type { Globs, Selector } from '../model/migration.js';
import type { ActionKind } from '../model/resource.js';
import type { ScanResult } from '../model/results.js';
import { liveValues, type Subject } from '../model/subject.js';
import type { ActionValues, Instant, SizeField } from '../model/values.js';
import { pauseOf } from '../schedule/pause.js';
import { ianaSpelling } from '../schedule/zone-advice.js';
import { sameZone } from '../schedule/zone.js';
import { memberName, type Forecast, type Parent } from './forecast.js';
import { nextRun, whyRunsUnknown } from './runs.js';
import { scheduledAction, type Direction, type ScheduledAction } from './simulation.js';
import { asApplied, asIntended } from './values.js';

/** One scheduled action, with AWS's values where there are any. */
export interface ListedAction extends ActionValues, Pick<Parent, 'dimension' | 'account' | 'region'> {
  /** Both are `null` for an action that none of the scanned states manages. */
  readonly source: string | null;
  readonly address: string | null;
  readonly kind: ActionKind;
  /** `null` where the configuration computes it, as is `target`. */
  readonly name: string | null;
  /** The group's name, or the target's resource id. */
  readonly target: string | null;
  /** Only where `target` is computed: the group or target in its configuration, or else an action on it. */
  readonly targetKnownBy?: Parent['knownBy'];
  /** `null` if it will not run again, or if `notEvaluated` says why that is not known. */
  readonly nextRun: Instant | null;
  /** The run that ends a pause. A start that the source gives, and that no migration wrote, is no pause. */
  readonly pausedUntil: Instant | null;
  /**
   * Where the values are from. `live`: AWS. `planned`: a plan that is about to send them. Otherwise they are from state
   * or configuration, and the action is `missing` from AWS, `not-applied` yet, or `not-compared`.
   */
  readonly status: 'live' | 'planned' | 'missing' | 'not-applied' | 'not-compared';
  readonly suspended: boolean;
  /** The sizes that are `null` because they are not known, rather than because the action leaves them alone. */
  readonly unknown: readonly SizeField[];
  readonly notEvaluated: string | null;
}

export interface ListResult extends ScanResult {
  /** The zone that reports show times in. The times here are UTC instants. */
  readonly zone: string;
  readonly actions: readonly ListedAction[];
}

function row(
  forecast: Forecast,
  action: ScheduledAction,
  status: ListedAction['status'],
  subject?: Subject<ActionKind>,
): ListedAction {
  const { now, parent, expected } = forecast;
  const { kind } = forecast.family;
  const { schedule, timeZone, startTime, endTime, minSize, maxSize, desiredCapacity } = action;
  const { suspended } = expected.setup;
  const notEvaluated = action.unknownTiming ?? whyRunsUnknown(kind, action);
  const willRun = notEvaluated === null && !suspended && expected.action(action.name) !== undefined;
  return {
    source: subject?.source ?? null,
    address: subject?.address ?? null,
    kind,
    name: subject?.identity === null ? (subject.knownNames?.name ?? null) : action.name,
    target: parent.name,
    ...(parent.knownBy && { targetKnownBy: parent.knownBy }),
    dimension: parent.dimension,
    account: parent.account,
    region: parent.region,
    ...{ schedule, timeZone, startTime, endTime, minSize, maxSize, desiredCapacity },
    nextRun: willRun ? nextRun(kind, action, now) : null,
    pausedUntil: (willRun && pauseOf(kind, action, now, subject)?.until) || null,
    status,
    suspended,
    unknown: action.unknownSizes,
    notEvaluated,
  };
}

/** A managed action as `list` gives it. `forecast` is that of its group or target. */
export function listedAction(subject: Subject<ActionKind>, forecast: Forecast): ListedAction {
  const name = memberName(subject);
  const listed = (values: Partial<ScheduledAction>, status: ListedAction['status']): ListedAction =>
    row(forecast, scheduledAction(name, values), status, subject);
  const { live, displaced } = forecast.memberFor(subject);
  if (subject.planned && subject.planned !== 'none')
    return listed(asApplied(subject, displaced?.stored), 'planned');
  if (live.status === 'found') return listed(live.values, 'live');
  const isNew = !subject.stored && !subject.isStateless;
  const status = live.status === 'missing' ? 'missing' : isNew ? 'not-applied' : 'not-compared';
  return listed(asIntended(subject, forecast.now), status);
}

/** Every action on a group or target, by name. One that several resources manage has a row for each. */
export function listedActions(forecast: Forecast): ListedAction[] {
  return forecast.members.flatMap(({ name, subjects, live }) => {
    const unmanaged = subjects.length === 0 && forecast.expected.action(name) && liveValues(live);
    return unmanaged
      ? [row(forecast, scheduledAction(name, unmanaged), 'live')]
      : subjects.map((subject) => listedAction(subject, forecast));
  });
}

const NAMES = ['source', 'address', 'account', 'region', 'kind', 'name', 'target'] as const;

/** As much of an action as its names are matched against. */
export type Named = Pick<ListedAction, (typeof NAMES)[number] | 'timeZone'>;

function anyOf(globs: Globs | undefined, matches: (glob: string) => boolean): boolean {
  return globs === undefined || [globs].flat().some(matches);
}

/** Whether an action's end has passed, or its only run. */
export function hasEnded(action: ListedAction, now: Instant): boolean {
  if (action.endTime !== null && action.endTime <= now) return true;
  return action.notEvaluated === null && nextRun(action.kind, action, now) === null;
}

/** Whether an action meets the keys of a selector that need no forecast. */
export function matchesNames(selector: Selector, action: Named): boolean {
  const { timeZone } = action;
  return (
    NAMES.every((key) => anyOf(selector[key], (glob) => matchesGlob(glob, action[key] ?? ''))) &&
    anyOf(
      selector.zone,
      (glob) => sameZone(ianaSpelling(glob), timeZone) || matchesGlob(glob, timeZone ?? 'UTC'),
    )
  );
}

export function selects(
  selector: Selector,
  action: ListedAction,
  now: Instant,
  directionOf: () => Direction | null,
): boolean {
  const { ended } = selector;
  return (
    matchesNames(selector, action) &&
    (ended === undefined || ended === hasEnded(action, now)) &&
    anyOf(selector.direction, (wanted) => wanted === directionOf())
  );
}
