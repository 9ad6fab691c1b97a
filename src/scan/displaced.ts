import { UNKNOWN } from '../kinds/live-data.js';
import type { Subject } from '../model/subject.js';
import type { KnownState } from './add-context.js';

/** What a plan updates, replaces or destroys. Each takes the place that was worked out for its successor. */
export function displacedIn({ source, state }: KnownState, subjects: readonly Subject[]): Subject[] {
  if (!state.displaced) return [];
  const successors = new Map(subjects.map((subject) => [subject.address, subject]));
  return state.displaced.map((resource) => {
    const { place, accountAssumed }: Pick<Subject, 'place' | 'accountAssumed'> =
      successors.get(resource.address) ?? resource;
    return { ...resource, source, place, accountAssumed, live: UNKNOWN, parent: UNKNOWN, readAt: null };
  });
}
