// No action has values that no step, or undo of one, gave it together, and no edit changes another resource.
import { NAMES, type Name } from '../support/estate.js';
import { changesOf, writesOf } from './history.js';
import { differing, FIELDS, LAYERS } from './look.js';
import type { Change, Event, Faults, Layer, Values, Writing } from './types.js';

/** Whether the run, or its undo, replaces exactly this value with that one. */
function isMeant({ run, does }: Writing, { name, layer, field, from, to }: Change): boolean {
  const seen = run.seen.actions[name];
  if (does === 'undo')
    return writesOf(run, name, layer).some(
      (write) => write.field === field && write.from === to && write.to === from,
    );
  if (from !== seen[layer][field]) return false;
  return run.isMigration ? to === run.asked[name][field] : LAYERS.some((other) => seen[other][field] === to);
}

/** A migration's fields go into one Put and one patch, and come out of them together. */
function* takenApart({ run, does }: Writing, name: Name, layer: Layer, now: Values): Faults {
  const wanted = does === 'apply' ? run.asked[name] : run.seen.actions[name][layer];
  const left = differing(now, wanted, run.moved(name));
  if (left.length > 0) yield `${name} was written in ${layer} without its ${left.join(' and ')}`;
}

/** A repair copies from one layer to another, so some layer had the result's expression in the result's zone. */
function* mixedUp({ before }: Event, name: Name, layer: Layer, now: Values): Faults {
  const isKnown = LAYERS.some(
    (other) => differing(before.actions[name][other], now, ['schedule', 'timeZone']).length === 0,
  );
  if (!isKnown) yield `${name} has ${now.schedule} in ${now.timeZone} in ${layer}, which never went together`;
}

function areInOrder({ minSize, desiredCapacity, maxSize }: Values): boolean {
  return minSize <= (desiredCapacity ?? minSize) && (desiredCapacity ?? minSize) <= maxSize;
}

export function* values(event: Event): Faults {
  const { before, after } = event;
  if (after.backup !== before.backup) yield `the backup plan moved from ${before.backup} to ${after.backup}`;
  if (event.does === 'read') return;
  const { run, does } = event;

  for (const change of changesOf(event))
    if (FIELDS.includes(change.field) && !isMeant(event, change))
      yield `no step takes the ${change.field} of ${change.name} in ${change.layer} from ${change.from} to ${change.to}`;

  for (const name of NAMES) {
    for (const layer of ['state', 'live'] as const) {
      const [was, now] = [before.actions[name][layer], after.actions[name][layer]];
      if (differing(was, now).length === 0) continue;
      if (run.isMigration) yield* takenApart(event, name, layer, now);
      else if (does === 'apply') yield* mixedUp(event, name, layer, now);
      if (layer === 'live' && areInOrder(was) && !areInOrder(now))
        yield `${name} has a minimum of ${now.minSize} and a maximum of ${now.maxSize}`;
    }
  }
}
