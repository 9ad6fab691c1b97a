// The schedules and rules that a migration leaves alone, only because no step names their kind.
import type { ListedAction } from '../forecast/list.js';
import { RESIZED } from '../kinds/resized.js';
import { groupBy } from '../model/collections.js';
import { count, listOf } from '../model/text.js';

/** Such as `stops the database "reports"`. */
function deedOf({ targetKind, target, desiredCapacity }: ListedAction): string {
  const { noun, sizing } = RESIZED[targetKind];
  const verb = sizing !== 'switch' ? 'resizes' : desiredCapacity === 0 ? 'stops' : 'starts';
  return `${verb} the ${noun} ${target === null ? 'whose name is computed' : JSON.stringify(target)}`;
}

/** Jobs are only counted. Whatever starts, stops or resizes is named, since it may have to move with the rest. */
export function unnamedNotices(actions: readonly ListedAction[]): string[] {
  return Array.from(
    groupBy(actions, ({ kind }) => kind),
    ([kind, own]) => {
      const deeds = own
        .filter(({ targetKind }) => targetKind !== 'job')
        .map((action) => `${String(action.address)} in ${String(action.source)} ${deedOf(action)}`);
      const among = deeds.length > 0 ? ` Among them, ${listOf(deeds)}.` : '';
      return `The steps leave ${count(own.length, `action of the kind ${kind}`, `actions of the kind ${kind}`)} alone, since a step takes that kind only where select.kind names it.${among}`;
    },
  );
}
