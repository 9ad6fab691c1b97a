// Checks repairs, migrations and rollbacks for harm: when they are planned, and again before their first write.
import { Forecast, memberName } from '../forecast/forecast.js';
import type { Simulation } from '../forecast/simulation.js';
import { isVolatile } from '../kinds/index.js';
import { hasIdentity } from '../kinds/keys.js';
import { unique } from '../model/collections.js';
import type { Finding } from '../model/finding.js';
import type { Subject } from '../model/subject.js';
import { withChanges } from '../model/values.js';
import { changesTo, isRetimed, landed } from '../schedule/start.js';
import { keptAtZero, ZERO_FOR_GOOD, zeroForGood } from './capacity.js';
import { isUpdate, type ActionChange } from './change.js';
import type { Objection } from './objection.js';
import { ownObjections } from './single.js';
import { sharedStarts, takenStarts } from './starts.js';

/** The errors that the rules find in `subjects` alone. With `standing`, an expectation counts only if that simulation meets it. */
export type ErrorFinder = (
  subjects: readonly Subject[],
  standing?: Simulation,
) => Pick<Finding, 'rule' | 'severity' | 'address' | 'about' | 'message'>[];

/** The resources on a group or target, as they will be once the updates are made in the source, the state and AWS. */
function subjectsAfter(
  { family: { actions, resource }, now }: Forecast,
  updates: readonly ActionChange[],
): Subject[] {
  const byName = new Map(updates.map((update) => [update.name, update]));
  const ends = new Map(
    updates.flatMap(({ kind, name, after }) => (after ? [[name, landed(kind, after, now)]] : [])),
  );
  const updated = actions.filter(hasIdentity).flatMap((action) => {
    const values = ends.get(memberName(action));
    return values ? [[memberName(action), { values, ...action }] as const] : [];
  });
  const stays = ([name]: readonly [string, unknown]): boolean => byName.get(name)?.after !== null;
  const changed = actions.map((action): Subject => {
    const neighbours = new Map([...(action.neighbours ?? []), ...updated].filter(stays));
    const [update, values] = [byName.get(memberName(action)), ends.get(memberName(action))];
    if (!update) return { ...action, neighbours };
    // A deleted action stays in the list: an expectation may select it, or have no other resource to be reported on.
    if (!values) return { ...action, neighbours, isRemoved: true, live: { status: 'missing' } };
    if (!isUpdate(update))
      return {
        ...action,
        neighbours,
        isRemoved: undefined,
        stored: values,
        live: { status: 'found', values },
      };
    const changes = changesTo(update.kind, update.before, update.after, now);
    const edits = changes.filter(
      ({ field }) => !isVolatile(action, field) || action.declared.startTime !== 'omitted',
    );
    const declared = {
      ...action.declared,
      ...Object.fromEntries(edits.map(({ field, to }) => [field, { value: to }])),
    };
    // The stored start belongs to the old expression, and would be forecast as an extra run.
    const isRestarted = isVolatile(action, 'startTime') && isRetimed(update.before, update.after);
    const stored = action.stored && {
      ...withChanges(action.stored, changes),
      ...(isRestarted && { startTime: values.startTime }),
    };
    return { ...action, neighbours, declared, stored, live: { status: 'found', values } };
  });
  return resource ? [...changed, resource] : changed;
}

/** An expectation is about the whole group or target, whichever resource it is reported on. */
function faultOf({ rule, address, about }: ReturnType<ErrorFinder>[number]): string {
  return `${rule} ${about ?? address}`;
}

function newErrors(forecast: Forecast, updates: readonly ActionChange[], errorsIn: ErrorFinder): Objection[] {
  const deleted = forecast.family.actions
    .filter((action) => updates.some(({ name, after }) => !after && name === memberName(action)))
    .map(({ address }) => address);
  const after = errorsIn(subjectsAfter(forecast, updates), forecast.live).filter(
    ({ address, about }) => about !== undefined || !deleted.includes(address),
  );
  if (after.length === 0) return [];
  const known = new Set(errorsIn(subjectsAfter(forecast, []), forecast.live).map(faultOf));
  return after
    .filter((error) => !known.has(faultOf(error)))
    .flatMap((error) =>
      updates.map(({ name }): Objection => ({
        type: 'new-error',
        name,
        fault: faultOf(error),
        reason: `${error.rule} would then report ${error.severity === 'error' ? 'an error' : 'a warning'} on ${error.address}: ${error.message}`,
      })),
    );
}

/** Every objection to the updates on one group or target, made in the order given, except for the `excused` faults. */
export function objectionsTo(
  forecast: Forecast,
  updates: readonly ActionChange[],
  errorsIn: ErrorFinder,
  excused: readonly string[] = [],
): Objection[] {
  const counts = ({ fault }: Objection): boolean => fault === undefined || !excused.includes(fault);
  const own = [
    ...updates.filter(isUpdate).flatMap((update) => ownObjections(update, forecast.now)),
    ...takenStarts(forecast, updates),
  ].filter(counts);
  // If AWS would refuse an update, the errors and sizes that would follow from it are not worth reporting.
  if (own.some(({ type }) => type === 'refusal')) return own;
  return [
    ...own,
    ...[...newErrors(forecast, updates, errorsIn), ...keptAtZero(forecast, updates)].filter(counts),
  ];
}

/** The faults that a group or target has before the updates. Undoing the updates may bring those back. */
export function faultsBefore(
  forecast: Forecast,
  updates: readonly ActionChange[],
  errorsIn: ErrorFinder,
): string[] {
  return unique([
    ...errorsIn(subjectsAfter(forecast, [])).map(faultOf),
    ...sharedStarts(forecast, updates),
    ...(zeroForGood(forecast.live, updates) ? [ZERO_FOR_GOOD] : []),
  ]);
}
