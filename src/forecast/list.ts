import { standsAlone } from '../kinds/index.js';
import { partsOfName } from '../kinds/resized.js';
import { unique } from '../model/collections.js';
import { matchesGlob } from '../model/glob.js';
import type { Globs, Selector } from '../model/migration.js';
import type { ActionKind } from '../model/resource.js';
import type { ScanResult } from '../model/results.js';
import { liveValues, type Subject } from '../model/subject.js';
import type { Instant, SizeField, Sizes, Timing } from '../model/values.js';
import { pauseOf } from '../schedule/pause.js';
import { sameZone } from '../schedule/zone.js';
import { ianaSpelling } from '../schedule/zone-advice.js';
import { type Forecast, type Member, type Parent } from './forecast.js';
import { nextRun, whyRunsUnknown } from './runs.js';
import { scheduledAction, takesEffect, type SizeDirection, type ScheduledAction } from './simulation.js';
import { asApplied, asIntended, secretsIn } from './values.js';

/** One scheduled action, with AWS's values where there are any. */
export interface ListedAction extends Timing, Sizes, Pick<Parent, 'dimension' | 'account' | 'region'> {
  /** `source` and `address` are `null` for an action that none of the scanned states manages. */
  readonly source: string | null;
  readonly address: string | null;
  readonly kind: ActionKind;
  /** `name` and `target` are `null` where the configuration computes them. */
  readonly name: string | null;
  /** The name of what the action resizes, such as a group's name or a scalable target's resource id. `null` for a job. */
  readonly target: string | null;
  readonly targetKind: Parent['kind'];
  /** Only where `target` is computed: the resource that declares the group or target, or else an action on it. */
  readonly targetKnownBy?: Parent['knownBy'];
  /** `null` if the action will not run again, or if its runs are unknown, which `notEvaluated` then explains. */
  readonly nextRun: Instant | null;
  /** The first run after a pause. A start time that the source declares, and that no migration wrote, is not a pause. */
  readonly pausedUntil: Instant | null;
  /**
   * Where the values are from. `live`: AWS. `planned`: a plan that is about to send them. Otherwise they are from state
   * or configuration, and the action is `missing` from AWS, `not-applied` yet, or `not-compared`.
   */
  readonly status: 'live' | 'planned' | 'missing' | 'not-applied' | 'not-compared';
  readonly suspended: boolean;
  /** The action is an EventBridge schedule or rule that is disabled. */
  readonly disabled: boolean;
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
  member: Member,
  values: Partial<ScheduledAction>,
  status: ListedAction['status'],
  subject?: Subject<ActionKind>,
): ListedAction {
  const { now, parent, expected } = forecast;
  const [{ kind }, action] = [member, scheduledAction(member, values)];
  const { schedule, timeZone, startTime, endTime, minSize, maxSize, desiredCapacity } = action;
  const suspended = expected.setup.suspended && !standsAlone(kind);
  const notEvaluated = action.unknownTiming ?? whyRunsUnknown(kind, action);
  const willRun =
    notEvaluated === null &&
    takesEffect(action, expected.setup) &&
    expected.action(action.name) !== undefined;
  return {
    source: subject?.source ?? null,
    address: subject?.address ?? null,
    kind,
    name: member.nameInAws,
    target: parent.name,
    targetKind: parent.kind,
    ...(parent.knownBy && { targetKnownBy: parent.knownBy }),
    dimension: parent.dimension,
    account: parent.account,
    region: parent.region,
    ...{ schedule, timeZone, startTime, endTime, minSize, maxSize, desiredCapacity },
    nextRun: willRun ? nextRun(kind, action, now) : null,
    pausedUntil: (willRun && pauseOf(kind, action, now, subject)?.until) || null,
    status,
    suspended,
    disabled: action.disabled ?? false,
    unknown: action.unknownSizes,
    notEvaluated,
  };
}

/** A managed action as `list` gives it. `forecast` is that of its group or target. */
export function listedAction(subject: Subject<ActionKind>, forecast: Forecast): ListedAction {
  const member = forecast.memberFor(subject);
  const listed = (values: Partial<ScheduledAction>, status: ListedAction['status']): ListedAction =>
    row(forecast, member, values, status, subject);
  const { live, prior } = member;
  if (subject.planned && subject.planned !== 'none')
    return listed(asApplied(subject, prior?.stored), 'planned');
  if (live.status === 'found') return listed(Object.assign({}, live.values, secretsIn(subject)), 'live');
  const isNew = !subject.stored && !subject.isStateless;
  const status = live.status === 'missing' ? 'missing' : isNew ? 'not-applied' : 'not-compared';
  return listed(asIntended(subject, forecast.now), status);
}

function rowsOf(member: Member, forecast: Forecast): ListedAction[] {
  const { name, subjects, live } = member;
  const unmanaged = subjects.length === 0 && forecast.expected.action(name) && liveValues(live);
  return unmanaged
    ? [row(forecast, member, unmanaged, 'live')]
    : subjects.map((subject) => listedAction(subject, forecast));
}

/** Every action on a group or target, by name. An action that several resources manage has a row for each. */
export function listedActions(forecast: Forecast): ListedAction[] {
  return forecast.members.flatMap((member) => rowsOf(member, forecast));
}

export function unmanagedActions(forecast: Forecast): ListedAction[] {
  return forecast.members.flatMap((member) => (member.subjects.length === 0 ? rowsOf(member, forecast) : []));
}

const NAMES = ['source', 'address', 'account', 'region', 'kind', 'name', 'target'] as const;

/** The parts of an action that `matchesNames` needs. */
export type MatchableAction = Pick<ListedAction, (typeof NAMES)[number] | 'timeZone'> &
  Partial<Pick<ListedAction, 'targetKind'>>;

/** What a selector's key is matched against. A schedule for several instances has each of them for a target. */
export function valuesFor(action: MatchableAction, key: (typeof NAMES)[number]): string[] {
  const { target: name, targetKind: kind = 'job' } = action;
  return unique([action[key] ?? '', ...(key === 'target' ? partsOfName({ kind, name }) : [])]);
}

/** The name under which the simulations have a listed action. */
export function memberNameOf({ kind, name, source, address }: ListedAction, { members }: Forecast): string {
  const isIt = ({ subjects, prior, ...member }: Member): boolean =>
    address === null
      ? subjects.length === 0 && member.kind === kind && member.nameInAws === name
      : [...subjects, prior].some((subject) => subject?.source === source && subject.address === address);
  return members.find(isIt)?.name ?? '';
}

function anyOf(globs: Globs | undefined, matches: (glob: string) => boolean): boolean {
  return globs === undefined || [globs].flat().some(matches);
}

/** Whether an action is over: its end, or its last run, has passed. */
export function hasEnded(action: ListedAction, now: Instant): boolean {
  if (action.notEvaluated !== null) return action.endTime !== null && action.endTime <= now;
  return nextRun(action.kind, action, now) === null;
}

/** Whether an action meets the keys of a selector that need no forecast. */
export function matchesNames(selector: Selector, action: MatchableAction): boolean {
  const { timeZone } = action;
  return (
    NAMES.every((key) =>
      anyOf(selector[key], (glob) => valuesFor(action, key).some((value) => matchesGlob(glob, value))),
    ) &&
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
  directionOf: () => SizeDirection | null,
): boolean {
  const { ended } = selector;
  return (
    matchesNames(selector, action) &&
    (ended === undefined || ended === hasEnded(action, now)) &&
    anyOf(selector.direction, (wanted) => wanted === directionOf())
  );
}
