import { bySize } from '../../../forecast/bounds.js';
import type { SizeChange } from '../../../forecast/capacity.js';
import { RESIZED } from '../../../kinds/resized.js';
import { groupBy, unique } from '../../../model/collections.js';
import { toMillis } from '../../../model/instant.js';
import type { SizeField } from '../../../model/values.js';
import { findZone, sameZone } from '../../../schedule/zone.js';
import {
  UNWANTED,
  type ActionTimeline,
  type Run,
  type SizeLines,
  type Span,
  type TargetTimeline,
} from '../../../timeline/types.js';
import { MARK_LABELS, targetTitle } from '../../timeline/wording.js';
import type { Chart, Lane, ChartLevel, ChartPeriod, ChartSeries, Sign } from './types.js';

const FIELDS: readonly SizeField[] = ['minSize', 'desiredCapacity', 'maxSize'];

export function chartOf(span: Span, target: TargetTimeline): Chart {
  const period = { from: toMillis(span.from), until: toMillis(span.until) };
  const { sizes, kind } = target;
  const { sizing } = RESIZED[kind];
  const intended = { name: 'Intended', levels: levelsOf(sizes.intended, sizes, span) };
  const series: Chart['series'] = sizes.live
    ? [{ name: 'Live', levels: levelsOf(sizes.live, sizes, span) }, intended]
    : [intended];
  const isShown = (field: SizeField): boolean =>
    [...sizes.intended, ...(sizes.live ?? []), ...(sizes.afterPlan ?? [])].some(
      (change) => change[field] !== null || change.unknown.includes(field),
    );
  return {
    ...period,
    title: targetTitle(target),
    fields: kind === 'job' ? [] : sizing === 'bounds' ? FIELDS.filter(isShown) : ['desiredCapacity'],
    ...(sizing === 'switch' && { isSwitch: true }),
    series,
    ...(sizes.afterPlan && {
      afterPlan: { name: 'After the plan', levels: levelsOf(sizes.afterPlan, sizes, span) },
    }),
    lanes: target.actions.flatMap((action) => [laneOf(action, period), ...laneAfterPlan(action)]),
    zones: zonesOf(target.actions),
  };
}

/** The zones other than UTC in which these actions run, or should. */
function zonesOf(actions: readonly ActionTimeline[]): string[] {
  const zones = actions.flatMap(({ intended, live, afterPlan }) =>
    [intended, live, afterPlan?.side].flatMap((side) => side?.timeZone ?? []),
  );
  return unique(zones).filter((zone) => findZone(zone) && !sameZone(zone, null));
}

function levelsOf(
  [first, ...changes]: SizeLines['intended'],
  { until }: SizeLines,
  span: Span,
): ChartSeries['levels'] {
  const levelOf = ({ at, minSize, maxSize, desiredCapacity, setBy, uncertain }: SizeChange): ChartLevel => ({
    at: toMillis(at),
    minSize,
    maxSize,
    desiredCapacity,
    setBy,
    uncertain,
  });
  // After the last change that is listed, the sizes are not known.
  const cut =
    until < span.until ? [{ ...first, ...bySize(() => null), at: until, setBy: null, uncertain: [] }] : [];
  return [levelOf(first), ...[...changes, ...cut].map(levelOf)];
}

function laneOf(action: ActionTimeline, period: ChartPeriod): Lane {
  const { schedule, startTime, endTime } = action.intended;
  const hasWindow = schedule !== null && (startTime !== null || endTime !== null);
  const window = {
    from: startTime === null ? period.from : toMillis(startTime),
    until: endTime === null ? period.until : toMillis(endTime),
  };
  return {
    name: action.name,
    isUnmanaged: action.source === null,
    isAfterPlan: false,
    isSampled: action.sampled,
    window: hasWindow ? window : null,
    remark: emptyRemark(action),
    runs: Array.from(
      groupBy(action.runs, ({ intended, live, marks }) => [intended, live, marks].join()).values(),
      (runs) => ({
        text: runText(runs[0]),
        signs: signsOf(runs[0]),
        times: runs.map(({ at }) => toMillis(at)),
      }),
    ),
  };
}

function laneAfterPlan({ name, afterPlan }: ActionTimeline): Lane[] {
  if (!afterPlan) return [];
  const { side, runs, sampled } = afterPlan;
  const whyNone = side?.runCount === null ? 'Cannot be evaluated' : 'No run in this period';
  return [
    {
      name,
      isUnmanaged: false,
      isAfterPlan: true,
      isSampled: sampled,
      window: null,
      remark: runs.length > 0 ? null : side ? whyNone : 'Removed',
      runs:
        runs.length > 0 ? [{ text: 'after the plan', signs: ['planned'], times: runs.map(toMillis) }] : [],
    },
  ];
}

function runText({ intended, live, marks }: Run): string {
  const plain = !live ? 'intended' : intended ? 'as intended' : 'live';
  return marks.map((mark) => MARK_LABELS[mark]).join(', ') || plain;
}

function signsOf({ intended, live, marks }: Run): Sign[] {
  const signs: Sign[] = intended ? ['ring'] : [];
  if (marks.some((mark) => UNWANTED.includes(mark))) signs.push('cross');
  else if (marks.includes('will-fail') || marks.includes('suspended')) signs.push('triangle');
  else if (marks.includes('shifted') || marks.includes('other-sizes')) signs.push('diamond');
  else if (live) signs.push('dot');
  return marks.includes('daylight-saving') ? [...signs, 'square'] : signs;
}

function emptyRemark({ runs, intended, live, disabled }: ActionTimeline): string | null {
  if (runs.length > 0) return null;
  if (disabled) return 'Disabled';
  const unlisted = [live, intended].find((side) => side?.runCount === null);
  if (!unlisted) return 'No run in this period';
  return unlisted.schedule?.startsWith('rate(')
    ? `${unlisted.schedule}, at times that are not known`
    : 'Cannot be evaluated';
}
