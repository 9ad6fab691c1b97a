// What someone should know before following a handover's steps.
import type { Forecast } from '../forecast/forecast.js';
import { isIgnored } from '../kinds/effective.js';
import { isAction, isVolatile, standsAlone } from '../kinds/index.js';
import { familyKey, hasIdentity, scalingKey } from '../kinds/keys.js';
import type { Adoptee } from '../model/adoption.js';
import { groupBy } from '../model/collections.js';
import { declaredValue } from '../model/resource.js';
import { liveValues, type Action } from '../model/subject.js';
import { count, listOf } from '../model/text.js';
import { ACTION_FIELDS, type ActionValues, type Instant, type Value } from '../model/values.js';
import { mayRunAgain } from '../rules/shared/lifetime.js';
import { fieldWord, toolWords } from '../rules/shared/words.js';
import { pauseOf } from '../schedule/pause.js';
import { sameValue } from '../schedule/same-value.js';
import { declaredValues } from './code.js';
import type { OldOwner } from './release.js';

function differences(action: Action, live: ActionValues): string[] {
  const shown = (value: Value): string => (value === null ? 'none' : JSON.stringify(value));
  return ACTION_FIELDS.filter((field) => !isVolatile(action, field)).flatMap((field) => {
    const stored = action.stored?.[field] ?? null;
    const declared = isIgnored(action, field) ? null : declaredValue(action.declared, field);
    const [where, old] = sameValue(field, stored, live[field])
      ? [toolWords(action).configuration, declared ?? stored]
      : ['state', stored];
    if (sameValue(field, old, live[field])) return [];
    return `its ${fieldWord(field)} is ${shown(live[field])} in AWS, and ${shown(old)} in the old ${where}`;
  });
}

/** Where the code for an action differs from what its old owner says. */
export function codeNotes({ name, target }: Adoptee, action: Action, now: Instant): string[] {
  const live = liveValues(action.live);
  if (!live) return [];
  const { kind } = action;
  const subject = `${name} on ${target}`;
  const drift = differences(action, live);
  const pause = pauseOf(kind, live, now, action);
  const hasStart = declaredValues(kind, live).startTime !== null;
  return [
    drift.length > 0 && `The code for ${subject} has AWS's values: ${drift.join('; ')}.`,
    pause &&
      `${subject} stays paused until ${pause.until}: ${hasStart ? 'the code has' : 'the import keeps'} that start.`,
    !pause &&
      !hasStart &&
      declaredValue(action.declared, 'startTime') !== null &&
      `The code for ${subject} has no start, since a declared one goes stale. The import keeps the one in AWS.`,
    live.schedule === null &&
      `${subject} runs once, at ${String(live.startTime)}. Delete it from the code afterwards, when AWS has dropped it.`,
  ].filter((note) => typeof note === 'string');
}

/** Names the states that count as new owners, since their actions get no code. */
export function newOwnerNotes(actions: readonly Adoptee[]): string[] {
  const successors = actions.flatMap(({ newOwner }) => (newOwner?.applied ? newOwner.source : []));
  return Array.from(
    groupBy(successors, (source) => source),
    ([source, { length }]) =>
      `${source} already holds ${count(length, 'action')} of these, and so counts as the new owner.`,
  );
}

export function deletionNote({ source, address, isRemoved, handover }: Action): string[] {
  if (!isRemoved || handover) return [];
  return [
    `Do not apply ${source} as it is. ${address} has left its configuration with no removed block, so an apply would delete the action in AWS.`,
  ];
}

/** Notes on the groups, targets and services that stay with the old owner, and on their unmanaged actions. */
export function parentNotes(
  forecasts: readonly Forecast[],
  { source, subjects }: OldOwner,
  leaving: ReadonlySet<Action>,
): string[] {
  const holders = groupBy(
    subjects.filter((one) => one.stored && !isAction(one)).filter(hasIdentity),
    scalingKey,
  );
  return forecasts.flatMap(({ family: { named, place, actions }, members, parent, now }) => {
    const own = ((named && holders.get(familyKey(named))) ?? []).filter(
      ({ place: { account, region } }) =>
        (account ?? place.account) === place.account && (region ?? place.region) === place.region,
    );
    const isOwnedElsewhere = actions.some(
      (action) => !standsAlone(action.kind) && (action.source !== source || leaving.has(action)),
    );
    const orphans = members.filter(
      ({ kind, subjects: managers, live }) =>
        managers.length === 0 && live.status === 'found' && mayRunAgain(kind, live.values, now),
    );
    const name = parent.name ?? '';
    return [
      own.length > 0 &&
        isOwnedElsewhere &&
        `${source} still holds ${listOf(own.map(({ address }) => address))}. Destroying or replacing ${own.length > 1 ? 'one of those' : 'that'} deletes every action on ${name}, whoever owns the action.`,
      orphans.length > 0 &&
        (own.length > 0 || actions.some((action) => action.source === source)) &&
        `No scanned state manages ${count(orphans.length, 'action')} on ${name}: ${listOf(orphans.map((orphan) => orphan.name))}. Name the owner as a target, or run adopt without --from.`,
    ].filter((note) => typeof note === 'string');
  });
}
