import { groupBy, unique } from '../../../model/collections.js';
import { toMillis } from '../../../model/instant.js';
import type { SizeField } from '../../../model/values.js';
import { findZone, sameZone } from '../../../schedule/zone.js';
import { sizeSteps } from '../../../timeline/steps.js';
import {
  UNWANTED,
  type ActionTimeline,
  type Run,
  type Span,
  type TargetTimeline,
} from '../../../timeline/types.js';
import { MARK_LABELS, targetTitle } from '../../timeline/wording.js';
import type { Chart, Lane, Level, Period, Series, Sign } from './types.js';

const FIELDS: readonly SizeField[] = ['minSize', 'desiredCapacity', 'maxSize'];

export function chartOf(span: Span, target: TargetTimeline): Chart {
  const period = { from: toMillis(span.from), until: toMillis(span.until) };
  const intended = { name: 'Intended', levels: levelsOf(span, target, 'intended') };
  const isCompared = target.actions.some(({ comparison }) => comparison !== 'not-compared');
  const series: Chart['series'] = isCompared
    ? [{ name: 'Live', levels: levelsOf(span, target, 'live') }, intended]
    : [intended];
  const isShown = (field: SizeField): boolean =>
    field !== 'desiredCapacity' || series.some(({ levels }) => levels.some((level) => level[field] !== null));
  return {
    ...period,
    title: targetTitle(target),
    fields: FIELDS.filter(isShown),
    series,
    lanes: target.actions.map((action) => laneOf(action, period)),
    zones: zonesOf(target.actions),
  };
}

/** The zones other than UTC in which these actions run, or should. */
function zonesOf(actions: readonly ActionTimeline[]): string[] {
  const zones = actions.flatMap(({ intended, live }) =>
    [intended.timeZone ?? [], live?.timeZone ?? []].flat(),
  );
  return unique(zones).filter((zone) => findZone(zone) && !sameZone(zone, null));
}

function levelsOf(span: Span, target: TargetTimeline, side: 'intended' | 'live'): Series['levels'] {
  const steps = (field: SizeField): ReturnType<typeof sizeSteps> => sizeSteps(target, side, field, span.from);
  const [mins, maxes, desired] = [steps('minSize'), steps('maxSize'), steps('desiredCapacity')];
  const levelAt = (time: string): Level => {
    const sizeIn = (list: typeof mins): number | null => list.findLast(({ at }) => at <= time)?.size ?? null;
    return {
      at: toMillis(time),
      minSize: sizeIn(mins),
      maxSize: sizeIn(maxes),
      desiredCapacity: sizeIn(desired),
      setBy:
        target.actions.find(({ runs }) => runs.some((run) => run.at === time && run[side]))?.name ?? null,
      uncertain: false,
    };
  };
  const times = unique([...mins, ...maxes, ...desired].map(({ at }) => at)).filter((at) => at > span.from);
  return [levelAt(span.from), ...times.sort().map(levelAt)];
}

function laneOf(action: ActionTimeline, period: Period): Lane {
  const { schedule, startTime, endTime } = action.intended;
  const hasWindow = schedule !== null && (startTime !== null || endTime !== null);
  const window = {
    from: startTime === null ? period.from : toMillis(startTime),
    until: endTime === null ? period.until : toMillis(endTime),
  };
  return {
    name: action.name,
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

function emptyRemark({ runs, intended, live }: ActionTimeline): string | null {
  if (runs.length > 0) return null;
  return intended.runCount === null || live?.runCount === null
    ? 'Cannot be evaluated'
    : 'No run in this period';
}
