// What the oracle remembers of each plan: what it was asked to do, and what it has been seen to write.
import { ACTIONS, byName, daily, NAMES, type Name } from '../support/estate.js';
import { differing, FIELDS, LAYERS } from './look.js';
import { hourIn, isPaused, nextRun } from './timing.js';
import type {
  Change,
  Event,
  Field,
  Layer,
  MigrationStep,
  Output,
  Run,
  Values,
  World,
  Writing,
} from './types.js';

/** The fields that a migration's step names for an action, with their values. A pause names none. */
function askedOf({ set, zone }: MigrationStep, name: Name, live: Values): Partial<Values> {
  if (zone?.keep === 'instants') return { timeZone: zone.to, schedule: daily(name, hourIn(zone.to, live)) };
  return zone ? { timeZone: zone.to } : (set ?? {});
}

/** A plan that is being made in the world `seen`. `step` is a migration's only step, and a repair has none. */
export function newRun(seen: World, step: MigrationStep | undefined, allow: readonly string[]): Run {
  const selected = step?.select.name ?? [];
  const asked = byName((name) =>
    step && selected.includes(name) ? askedOf(step, name, seen.actions[name].live) : {},
  );
  const until = step?.pause ? Date.parse(step.pause.until) : null;
  const moved = (name: Name) =>
    differing(seen.actions[name].live, asked[name], Object.keys(asked[name]) as Field[]);
  return {
    isMigration: step !== undefined,
    seen,
    allow,
    selected,
    asked,
    until,
    moved,
    due: selected.filter((name) =>
      until ? nextRun(seen.actions[name].live, seen.now) < until : moved(name).length > 0,
    ),
    id: null,
    planned: [],
    writes: [],
    wroteAt: Infinity,
    undone: new Set(),
  };
}

const namedIn = (items: { address: string }[] = []) =>
  NAMES.filter((name) => items.some(({ address }) => address === ACTIONS[name].address));

export const heldBack = ({ plan }: Output, target?: string) =>
  namedIn(plan?.heldBack.filter((held) => !target || held.target === target));

export const plannedIn = ({ plan }: Output) => namedIn(plan?.entries.flatMap(({ steps }) => steps));

export function changesOf({ before, after }: Event): Change[] {
  return NAMES.flatMap((name) =>
    LAYERS.flatMap((layer) => {
      const [from, to] = [before.actions[name][layer], after.actions[name][layer]];
      const fields = differing(from, to, [...FIELDS, 'startTime']);
      return fields.map((field) => ({ name, layer, field, from: from[field], to: to[field] }));
    }),
  );
}

export function noteWrites(event: Writing): void {
  const { run, does, before } = event;
  for (const change of changesOf(event)) {
    if (does === 'undo') run.undone.add(change.name);
    else {
      run.writes.push(change);
      run.undone.delete(change.name);
      run.isRolledBack = false;
      run.wroteAt = Math.min(run.wroteAt, before.now);
    }
  }
}

export const writesOf = (run: Run, name: Name, layer?: Layer) =>
  run.writes.filter((write) => write.name === name && (!layer || write.layer === layer));

const TIMING = ['schedule', 'timeZone', 'startTime'];

export const retimed = (run: Run, name: Name) =>
  writesOf(run, name, 'live').some(({ field }) => TIMING.includes(field));

/** The migrations after `run` that wrote to the action, and that AWS still shows. */
export function standingAfter(run: Run, name: Name, runs: readonly Run[], { actions, now }: World): Run[] {
  const { live } = actions[name];
  return runs.filter(
    (later) =>
      later.isMigration &&
      later.wroteAt > run.wroteAt &&
      writesOf(later, name, 'live').length > 0 &&
      !later.undone.has(name) &&
      later.moved(name).every((field) => live[field] === later.asked[name][field]) &&
      (!later.until || (isPaused(live, now) && writesOf(later, name, 'live').at(-1)?.to === live.startTime)),
  );
}
