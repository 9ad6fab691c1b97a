import { isAction, liveSpec } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import type { BlindSpots, Coverage, UnknownValue, UnreadPath } from '../model/coverage.js';
import type { Problem } from '../model/errors.js';
import type { LiveKind, Resource } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import { compareText } from '../model/text.js';
import type { Instant } from '../model/values.js';
import { unconfirmedChanges } from '../schedule/owed.js';
import { unjudgedEntry } from '../state/unjudged.js';
import type { KnownState } from './add-context.js';
import { judgedIn } from './judge-state.js';
import type { ScanOptions } from './options.js';
import { selectsAddress } from './select.js';

function secretsOf({ address, secret = [] }: Resource): BlindSpots['unknown'] {
  return secret.map((field) => ({ address, field, reason: 'a Pulumi secret, which schedfix never reads' }));
}

/** A source that cannot be read may still lack an edit that a run left to a person, which must not pass for clean. */
export function unconfirmedEdits(subjects: readonly Subject[], now: Instant): UnknownValue[] {
  return subjects.filter(isAction).flatMap((action) =>
    unconfirmedChanges(action, now).map(({ run, field }) => ({
      source: action.source,
      address: action.address,
      field,
      reason: `whether the edit that the run ${run} left to a person was made`,
      remedy: 'Name the configuration with --config-dir, or pass a plan with --tf-plan.',
    })),
  );
}

/** The entry for a schedule or a rule that the role, or the recordings, could not reach. */
export function uncoveredEntry(
  source: string,
  address: string,
  kind: LiveKind,
  { code, message }: Problem,
): UnknownValue {
  const { read } = liveSpec(kind).permissions;
  const lack =
    code === 'access-denied'
      ? (/^AWS denied ([\w-]+:\w+)/.exec(message)?.[1] ?? read[0])
      : code === 'not-compared'
        ? 'a recording'
        : 'access to its account';
  return { source, address, field: null, reason: `comparing needs ${String(lack)}`, remedy: message };
}

/** Joins the blind spots of all states to what the search left out. A folder that several of them share is listed once. */
export function coverageOf(
  states: readonly KnownState[],
  leftOut: readonly UnreadPath[],
  options: ScanOptions,
  others: readonly UnknownValue[],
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
    unknown: [...others.filter(({ address }) => selectsAddress(options, address)), ...unknown],
    unread: [...unread]
      .sort(([left], [right]) => compareText(left, right))
      .map(([, entry]) => entry)
      .sort((left, right) => Number(!left.passesSchedule) - Number(!right.passesSchedule)),
    ...(options.strict && { strict: true }),
  };
}
