import { matchesGlob } from '../model/glob.js';
import type { Globs, Selector } from '../model/migration.js';
import { sameZone } from '../schedule/zone.js';
import type { ListedAction } from './list.js';
import type { Direction } from './simulation.js';

const NAMES = ['source', 'address', 'account', 'region', 'kind', 'name', 'target'] as const;

function anyOf(globs: Globs | undefined, matches: (glob: string) => boolean): boolean {
  return globs === undefined || [globs].flat().some(matches);
}

/** Whether an action meets every key of a selector but `direction`, which is far dearer to work out. */
export function matchesNames(selector: Selector, action: ListedAction): boolean {
  const { timeZone } = action;
  return (
    NAMES.every((key) => anyOf(selector[key], (glob) => matchesGlob(glob, action[key] ?? ''))) &&
    anyOf(selector.zone, (glob) => sameZone(glob, timeZone) || matchesGlob(glob, timeZone ?? 'UTC'))
  );
}

export function selects(
  selector: Selector,
  action: ListedAction,
  directionOf: () => Direction | null,
): boolean {
  return matchesNames(selector, action) && anyOf(selector.direction, (wanted) => wanted === directionOf());
}
