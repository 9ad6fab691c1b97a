import { lastDateOf, type ActionChange } from '../change/change.js';
import type { UnappliedRun } from '../forecast/bounds.js';
import { readingOf, sizeChanges, type SizeChange } from '../forecast/capacity.js';
import type { Forecast, Member } from '../forecast/forecast.js';
import { countRuns, runsOnlyAtStart, secondBefore, spanOfDays, whyRunsUnknown } from '../forecast/runs.js';
import {
  scheduledAction,
  takesEffect,
  type ScheduledAction,
  type Simulation,
} from '../forecast/simulation.js';
import { asIntended } from '../forecast/values.js';
import { standsAlone } from '../kinds/index.js';
import { cached, groupBy, memo } from '../model/collections.js';
import type { RuleId } from '../model/finding.js';
import type { ActionKind } from '../model/resource.js';
import type { Action } from '../model/subject.js';
import type { Instant } from '../model/values.js';
import { describeExpression } from '../schedule/expression.js';
import { plannedRuns, worldsAfter, type WorldAfter } from './after-plan.js';
import { compareRuns, minuteOf, type RunSides } from './compare.js';
import {
  SLOTS,
  UNMANAGED,
  type ActionRuns,
  type ActionTimeline,
  type Side,
  type SizeLines,
  type Span,
  type TargetTimeline,
  type Timeline,
} from './types.js';

export interface TimelineRequest {
  readonly now: Instant;
  readonly days: number;
  readonly zone: string;
  /** What a plan of schedfix does in AWS. */
  readonly changes?: readonly ActionChange[] | undefined;
  readonly lists: (action: Pick<ActionTimeline, 'source' | 'address'>) => boolean;
  /** The rule that reports such a failure. */
  readonly ruleFor: (failure: UnappliedRun, action: Action | undefined) => RuleId;
}

interface TimelineContext extends TimelineRequest {
  readonly span: Span;
  readonly mostRuns: number;
  readonly mostChanges: number;
  readonly worldAfter: (forecast: Forecast) => WorldAfter | undefined;
  readonly runsOf: (comparison: RunSides) => ActionRuns;
}

/** An action's first failure in the span, and the minutes of all of them. */
type Failures = ReadonlyMap<string, { readonly first: UnappliedRun; readonly minutes: string[] }>;

const DISABLED = { disabled: true, runs: [], sampled: false, totals: [] } as const;

const COMPARISONS = { found: 'compared', missing: 'missing', unknown: 'not-compared' } as const;

/** The most runs listed for one side of an action. A large fleet shares `RUNS_IN_ALL`, down to one a slot. */
const RUNS_PER_ACTION = 500;
const RUNS_IN_ALL = 100_000;
/** The most changes of size listed for one side of a group or target. A large fleet shares `CHANGES_IN_ALL`. */
const CHANGES_PER_TARGET = 50_000;
const CHANGES_IN_ALL = 200_000;

/** Every action's runs in the `days` after `now`, intended beside live, by the group or target they resize. */
export function buildTimeline(forecasts: readonly Forecast[], request: TimelineRequest): Timeline {
  const { now, days, zone, changes = [] } = request;
  const span = spanOfDays(now, days);
  const actions = forecasts.reduce((sum, { members }) => sum + members.length, 0);
  const mostRuns = Math.max(SLOTS, Math.min(RUNS_PER_ACTION, RUNS_IN_ALL / actions));
  const compared = memo<ActionRuns>(1000);
  const context: TimelineContext = {
    ...request,
    span,
    mostRuns,
    worldAfter: worldsAfter(changes),
    mostChanges: Math.max(SLOTS, Math.min(CHANGES_PER_TARGET, CHANGES_IN_ALL / forecasts.length)),
    runsOf: (comparison) =>
      compared(JSON.stringify(comparison), () => compareRuns(comparison, span, mostRuns)),
  };
  const lastPlannedDate = lastDateOf(changes, now);
  return {
    ...span,
    days,
    zone,
    ...(lastPlannedDate && { lastPlannedDate }),
    targets: withJobsTogether(forecasts.map((forecast) => targetTimeline(forecast, context))),
  };
}

/** Jobs have no sizes to tell apart, so those of one account and region make one entry, after the others. */
function withJobsTogether(all: readonly TargetTimeline[]): TargetTimeline[] {
  const jobs = groupBy(
    all.filter(({ kind }) => kind === 'job'),
    ({ account, region }) => JSON.stringify([account, region]),
  );
  return [
    ...all.filter(({ kind }) => kind !== 'job'),
    ...Array.from(jobs.values(), (own) => ({ ...own[0], actions: own.flatMap(({ actions }) => actions) })),
  ];
}

function targetTimeline(forecast: Forecast, context: TimelineContext): TargetTimeline {
  const { liveParent, expected } = forecast;
  const after = context.worldAfter(forecast);
  const failures = failuresIn(expected, context.span);
  const managers = ({ name, subjects }: Member): readonly (Action | undefined)[] =>
    subjects.length === 0 && expected.action(name) ? [undefined] : subjects;
  return {
    ...forecast.parent,
    suspended: expected.setup.suspended,
    bounds: liveParent && { minSize: liveParent.minSize, maxSize: liveParent.maxSize },
    sizes: sizeLines(forecast, after?.simulation, context),
    actions: forecast.members.flatMap((member) =>
      managers(member)
        .filter((subject) => context.lists(subject ?? { source: null, address: null }))
        .map((subject) => actionTimeline({ forecast, member, subject, failures, after }, context)),
    ),
  };
}

function sizeLines(
  forecast: Forecast,
  after: Simulation | undefined,
  { span, mostChanges }: TimelineContext,
): SizeLines {
  let { until } = span;
  const line = (simulation: Simulation): SizeLines['intended'] => {
    const changes: SizeChange[] = [];
    for (const change of sizeChanges(simulation, { ...span, until })) {
      if (changes.push(change) <= mostChanges) continue;
      until = secondBefore(change.at);
      break;
    }
    return [{ at: span.from, ...readingOf(simulation.start, simulation) }, ...changes];
  };
  const [intended, live] = [line(forecast.intended), forecast.isCompared ? line(forecast.live) : null];
  const afterPlan = after && line(after);
  const cut = ([first, ...rest]: SizeLines['intended']): SizeLines['intended'] => [
    first,
    ...rest.filter(({ at }) => at <= until),
  ];
  return {
    intended: cut(intended),
    live: live && cut(live),
    ...(afterPlan && { afterPlan: cut(afterPlan) }),
    until,
  };
}

function failuresIn(simulation: Simulation, span: Span): Failures {
  const failures = new Map<string, { first: UnappliedRun; minutes: string[] }>();
  for (const { at, runs } of simulation.moments(span.until, (step) => step.runs.some((run) => run.failure))) {
    for (const { action, failure, uncertain } of runs) {
      if (failure && !uncertain)
        cached(failures, action.name, () => ({ first: failure, minutes: [] })).minutes.push(minuteOf(at));
    }
  }
  return failures;
}

function toSide(kind: ActionKind, action: ScheduledAction, span: Span): Side {
  const { schedule, timeZone, startTime, endTime, minSize, maxSize, desiredCapacity } = action;
  const notEvaluated = action.unknownTiming ?? whyRunsUnknown(kind, action);
  const isOneOff = runsOnlyAtStart(kind, action) && notEvaluated === null;
  const unnamed = isOneOff ? 'Once, at its start time' : 'No known expression';
  return {
    ...{ schedule, timeZone, startTime, endTime, minSize, maxSize, desiredCapacity },
    unknown: action.unknownSizes,
    description: schedule === null ? unnamed : describeExpression(kind, schedule),
    runCount: notEvaluated === null ? countRuns(kind, action, span) : null,
    notEvaluated,
  };
}

function actionTimeline(
  row: {
    forecast: Forecast;
    member: Member;
    subject: Action | undefined;
    failures: Failures;
    after: WorldAfter | undefined;
  },
  { span, mostRuns, runsOf, ruleFor }: TimelineContext,
): ActionTimeline {
  const { forecast, member, subject, after } = row;
  const { kind } = member;
  const side = (values: Partial<ScheduledAction>): Side =>
    toSide(kind, scheduledAction(member, values), span);
  const intended = subject
    ? side(asIntended(subject, span.from))
    : { ...side({}), description: UNMANAGED, runCount: 0, notEvaluated: null };
  const seen = (subject ?? member).live;
  const live = seen.status === 'found' ? side(seen.values) : seen.status;
  const { first, minutes: failing = [] } = row.failures.get(member.name) ?? {};
  const { expected } = forecast;
  const suspended = !takesEffect(expected.action(member.name) ?? member, expected.setup);
  const isMeantOff = suspended && (!subject || asIntended(subject, span.from).disabled === true);
  const planned = after?.simulation.action(member.name);
  const plannedSide = planned && after?.changed.has(member.name) ? side(planned) : null;
  return {
    name: member.nameInAws ?? member.name,
    kind,
    source: subject?.source ?? null,
    address: subject?.address ?? null,
    comparison: COMPARISONS[seen.status],
    intended,
    live: typeof live === 'string' ? null : live,
    failure: first
      ? { rule: ruleFor(first, subject), message: `AWS refuses it because ${first.words}.` }
      : null,
    ...(isMeantOff && standsAlone(kind)
      ? DISABLED
      : runsOf({ kind, intended, live, isManaged: subject !== undefined, suspended, failing })),
    ...(after?.changed.has(member.name) && {
      afterPlan: { side: plannedSide, ...plannedRuns(kind, planned, plannedSide, span, mostRuns) },
    }),
  };
}
