import { isAction } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import type { BlindSpots, Coverage, UnreadPath } from '../model/coverage.js';
import type { Resource } from '../model/resource.js';
import { compareText } from '../model/text.js';
import { unjudgedEntry } from '../state/unjudged.js';
import type { KnownState } from './add-context.js';
import { judgedIn } from './judge-state.js';
import type { ScanOptions } from './options.js';
import { selectsAddress } from './select.js';

function secretsOf({ address, secret = [] }: Resource): BlindSpots['unknown'] {
  return secret.map((field) => ({ address, field, reason: 'a Pulumi secret, which schedfix never reads' }));
}

/** Joins the blind spots of all states to what the search left out. A folder that several of them share is listed once. */
export function coverageOf(
  states: readonly KnownState[],
  leftOut: readonly UnreadPath[],
  options: ScanOptions,
): Coverage {
  const actions = states
    .map((known) =>
      judgedIn(known)
        .filter(isAction)
        .filter(({ address, planned }) => planned !== 'none' && selectsAddress(options, address)),
    )
    // An action that several var files give is still one.
    .flatMap((own) => unique(own.map(({ address }) => address)));
  const unknown = states.flatMap(({ source, blindSpots, resources }) =>
    [...blindSpots.unknown, ...resources.filter(({ secret }) => secret).flatMap(secretsOf)]
      // Any of an action's unknown instances could be one that --address selects.
      .filter(({ address, field }) => field === null || selectsAddress(options, address))
      .map((entry) => ({ source, ...entry })),
  );
  const unjudged = states.flatMap(({ source, configDir, state }) =>
    (state.unjudged ?? []).map((type) => unjudgedEntry(configDir ?? source, type)),
  );
  const unread = new Map(
    [...leftOut, ...unjudged, ...states.flatMap(({ blindSpots }) => blindSpots.unread)].map((entry) => [
      JSON.stringify([entry.path, entry.reason, entry.name]),
      entry,
    ]),
  );
  return {
    actions: actions.length,
    unknown,
    unread: [...unread]
      .sort(([left], [right]) => compareText(left, right))
      .map(([, entry]) => entry)
      .sort((left, right) => Number(!left.passesSchedule) - Number(!right.passesSchedule)),
    ...(options.strict && { strict: true }),
  };
}
