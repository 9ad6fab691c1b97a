// Takes a group or target through its actions' runs, minute by minute.
import { cached } from '../model/collections.js';
import { MINUTE, SECOND, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { Timing } from '../model/values.js';
import type { Bounds, DueRun, Resize, RunOutcome } from './bounds.js';
import { BLOCK, runReader, type Span } from './runs.js';

/** What the runs of one minute do. */
export interface Transition {
  readonly before: Bounds;
  readonly runs: readonly RunOutcome[];
  readonly after: Bounds;
}

/** Transitions in order, each with its time in milliseconds. Equal transitions are one object. */
export interface Stretch {
  readonly times: readonly number[];
  readonly transitions: readonly Transition[];
}

/** One state of the bounds, with the transitions out of it that have been computed so far. */
interface Node {
  readonly bounds: Bounds;
  readonly exits: Map<number | string, { readonly transition: Transition; readonly to: Node }>;
}

/** Surest first, so that a start time which also matches the expression counts as a sure run. */
const DOUBTS = [null, 'clock-change', 'start'] as const;

/**
 * Schedules repeat: a year of runs meets only a few different bounds. So `step` is called once for each combination of runs and
 * bounds, and every other run costs a look-up. A stretch is computed only when it is asked for.
 */
export function walker(
  actions: readonly (Resize & Timing & { readonly kind: ActionKind })[],
  step: (before: Bounds, due: readonly DueRun[]) => Omit<Transition, 'before'>,
): (start: Bounds, span: Span) => Generator<Stretch> {
  const nodes = new Map<string, Node>();
  const nodeOf = (bounds: Bounds): Node =>
    cached(nodes, JSON.stringify(bounds), () => ({ bounds, exits: new Map() }));
  const dueRuns = actions.flatMap((action) => DOUBTS.map((doubt): DueRun => ({ action, doubt })));

  const leave = (node: Node, due: readonly number[]): { transition: Transition; to: Node } => {
    const listed = due.flatMap((index) => dueRuns[index] ?? []);
    const surest = (run: DueRun): boolean =>
      listed.every((other) => other.action !== run.action || dueRuns.indexOf(other) >= dueRuns.indexOf(run));
    const { runs, after } = step(node.bounds, [...new Set(listed)].filter(surest));
    const to = nodeOf(after);
    return { transition: { before: node.bounds, runs, after: to.bounds }, to };
  };

  return function* walk(start, span) {
    const readers = actions.map((action) => runReader(action.kind, action, span));
    const last = toMillis(span.until);
    let node = nodeOf(start);
    for (let block = Math.floor(toMillis(span.from) / BLOCK) * BLOCK; block <= last; block += BLOCK) {
      // A run is one number, its second in the block and then its place in `dueRuns`, so that they sort natively.
      const codes: number[] = [];
      readers.forEach((read, index) => {
        read(block, (time, doubt) => {
          const place = index * DOUBTS.length + DOUBTS.indexOf(doubt);
          codes.push(((time - block) / SECOND) * dueRuns.length + place);
        });
      });
      const sorted = Float64Array.from(codes).sort();
      const codesPerMinute = (MINUTE / SECOND) * dueRuns.length;

      const stretch = { times: [] as number[], transitions: [] as Transition[] };
      for (let index = 0; index < sorted.length;) {
        const first = sorted[index] ?? 0;
        const nextMinute = (Math.floor(first / codesPerMinute) + 1) * codesPerMinute;
        const due: number[] = [];
        for (let code = first; code < nextMinute; code = sorted[++index] ?? Infinity)
          due.push(code % dueRuns.length);

        const key = due.length === 1 ? first % dueRuns.length : due.join();
        let exit = node.exits.get(key);
        if (!exit) node.exits.set(key, (exit = leave(node, due)));
        stretch.times.push(block + Math.floor(first / dueRuns.length) * SECOND);
        stretch.transitions.push(exit.transition);
        node = exit.to;
      }
      yield stretch;
    }
  };
}
