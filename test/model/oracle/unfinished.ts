// A half-done unit stops every other command until it is finished or undone, and nothing else is called half done.
import { ACTIONS, filesOf, NAMES, UNITS, type Name } from '../support/estate.js';
import { same, written } from './look.js';
import { isPaused } from './timing.js';
import type { Cut, Event, Faults, Memory, Run, World, Writing } from './types.js';

const unitsOf = (run: Run): Name[][] =>
  run.isMigration ? Object.values(UNITS) : NAMES.map((name) => [name]);

/** All that a unit's writes can have changed. A start that is merely the next run moves by itself. */
function traceOf({ files, actions, now }: World, names: readonly Name[]): unknown {
  const settled = (name: Name) => {
    const { live } = actions[name];
    return { ...live, startTime: (!ACTIONS[name].isOnGroup || isPaused(live, now)) && live.startTime };
  };
  return [filesOf(names).map((file) => files[file]), names.map(settled)];
}

/**
 * What a kill left of each unit, given the `whole` run's event and the world at the kill. `isHalf` is `null` where
 * the contract leaves it open: with a state that is only torn, or where an earlier call had written part of the run.
 */
export function cutsOf(whole: Writing, left: World): Cut[] {
  const { run, before, after } = whole;
  return unitsOf(run).map((names) => {
    const differsFrom = (world: World) =>
      names.filter((name) => !same(world.actions[name], left.actions[name]));
    const [begun, lacking] = [differsFrom(before), differsFrom(after)];
    const isPlain = left.torn.size === 0 && run.writes.length === 0;
    const isHalf = (begun.length > 0 && lacking.length > 0) || (isPlain ? false : null);
    const inPart = [...new Set([...begun, ...lacking])];
    return { run, names, inPart, isHalf, trace: traceOf(left, names) };
  });
}

/** A unit is half done if AWS took one of its Puts and denied a later one. */
export function cutsByDenial({ run, calls, after }: Writing): Cut[] {
  return unitsOf(run).map((names) => {
    const put = (isDenied: boolean) =>
      names.filter((name) =>
        calls.some(({ input, error }) => input.ScheduledActionName === name && isDenied === Boolean(error)),
      );
    const isHalf = (put(false).length > 0 && put(true).length > 0) || null;
    return { run, names, inPart: [...put(false), ...put(true)], isHalf, trace: traceOf(after, names) };
  });
}

/** Once anything else has changed a unit, the oracle no longer knows whether it is half done. */
export function reviewCuts(cuts: readonly Cut[], world: World): void {
  for (const cut of cuts) if (!same(cut.trace, traceOf(world, cut.names))) cut.isHalf = null;
}

export function* unfinished(event: Event, { cuts }: Memory): Faults {
  const { result, scans } = event;
  const output = result.stdout + result.stderr;
  const isReported = output.includes('unfinished-write');
  if (isReported && cuts.every(({ isHalf }) => isHalf === false))
    yield 'unfinished-write, with nothing half done';
  if (event.mustSucceed && result.code === 1)
    yield 'the way on from a kill was refused, though nothing had changed';

  for (const { run, inPart } of cuts.filter((cut) => cut.isHalf && cut.run !== event.run)) {
    const touched = written(
      event,
      inPart,
      inPart.map((name) => ACTIONS[name].stateFile),
    );
    if (touched.length > 0) yield `${run.id} is half done, yet another run wrote ${touched.join(' and ')}`;
    if (scans && !(result.code === 1 && isReported && output.includes(String(run.id))))
      yield `${run.id} is half done, and the command does not exit 1 with unfinished-write and that name`;
  }
}
