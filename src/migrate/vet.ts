// What speaks against the end state of a group or target: AWS's refusals, new errors, and a capacity kept at zero.
import { disorder, SIZE_WORDS, type Bounds } from '../forecast/bounds.js';
import { memberName, type Forecast } from '../forecast/forecast.js';
import type { Simulation } from '../forecast/simulation.js';
import { actionSpec, parentSpec, startIsNextRun } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import type { Finding } from '../model/finding.js';
import type { ActionKind } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { SIZE_FIELDS, touches, withChanges, type ActionValues, type Instant } from '../model/values.js';
import type { Obstacle } from '../plan/intent.js';
import { parseExpression } from '../schedule/expression.js';
import { nextOccurrence } from '../schedule/occurrences.js';
import type { Migrant } from './choose.js';

export interface Vetting {
  readonly now: Instant;
  readonly allowsZero: boolean;
  /** The errors that the rules find in some resources, taken by themselves. An expectation counts only where `standing` meets it. */
  readonly errorsIn: (
    subjects: readonly Subject[],
    standing: Simulation,
  ) => Pick<Finding, 'rule' | 'source' | 'address' | 'message'>[];
}

/** A migrant with all that keeps it out of the plan, and what its reviewer should know. */
export interface Vetted extends Migrant {
  readonly obstacles: readonly Obstacle[];
  readonly notes: readonly string[];
}

function whyRefused(
  { action: { kind }, changes }: Migrant,
  values: ActionValues,
  now: Instant,
): string | undefined {
  const { schedule, startTime, endTime } = values;
  const expression =
    schedule !== null && touches(changes, 'schedule') ? parseExpression(kind, schedule) : null;
  if (expression?.type === 'invalid') return expression.reason;
  if (schedule === null && (!startIsNextRun(kind) || startTime === null))
    return 'It would have no time to run at.';
  if (SIZE_FIELDS.every((field) => values[field] === null)) return 'It would set no size.';
  const sizes = disorder(values);
  if (sizes) return `Its sizes would be out of order: ${sizes.words}.`;
  const passed = startIsNextRun(kind) && [startTime, endTime].find((time) => time !== null && time <= now);
  if (passed) return `${passed} is in the past.`;
  return startTime !== null && endTime !== null && endTime <= startTime
    ? 'Its end would not come after its start.'
    : undefined;
}

/** An action as AWS will then give it. */
function landed(kind: ActionKind, values: ActionValues, now: Instant): ActionValues {
  return startIsNextRun(kind)
    ? { ...values, startTime: values.startTime ?? nextOccurrence(kind, values, now) }
    : values;
}

/**
 * An order of the writes in which none takes a start that another action on the group still has, since AWS refuses
 * that. States are written one after the other, so each is finished before the next.
 */
function inWritingOrder(
  migrants: readonly Migrant[],
  forecast: Forecast,
  now: Instant,
): { ordered: Migrant[]; stuck: Map<Migrant, string> } {
  const { kind } = forecast.family;
  const stuck = new Map<Migrant, string>();
  if (!startIsNextRun(kind)) return { ordered: [...migrants], stuck };
  const starts = new Map(forecast.members.map(({ name, live }) => [name, liveValues(live)?.startTime]));
  const startOf = ({ end }: Migrant): Instant | null => end && landed(kind, end.values, now).startTime;
  const rivalOf = (migrant: Migrant): string | undefined => {
    const [own, start] = [memberName(migrant.action), startOf(migrant)];
    if (start === null || start === starts.get(own)) return undefined;
    return [...starts].find(([name, taken]) => name !== own && taken === start)?.[0];
  };

  const [ordered, waiting]: [Migrant[], Migrant[]] = [[], [...migrants]];
  for (let first = waiting[0]; first; first = waiting[0]) {
    const { source } = first.action;
    const next = waiting.find((migrant) => migrant.action.source === source && !rivalOf(migrant)) ?? first;
    const rival = rivalOf(next);
    if (rival === undefined) starts.set(memberName(next.action), startOf(next));
    else
      stuck.set(
        next,
        `Its start, ${String(startOf(next))}, is also that of ${JSON.stringify(rival)}, and AWS refuses two alike. Move one of them by a minute, or migrate that one first.`,
      );
    ordered.push(...waiting.splice(waiting.indexOf(next), 1));
  }
  return { ordered, stuck };
}

/** The errors that the rules would find in the end state, and do not find today. */
function newErrors(migrants: readonly Migrant[], forecast: Forecast, { now, errorsIn }: Vetting): string[] {
  const { kind, actions, resource } = forecast.family;
  const ends = new Map(
    migrants.flatMap(({ action, end }) => (end ? [[memberName(action), landed(kind, end.values, now)]] : [])),
  );
  const migrated = actions.map((action): Subject => {
    const neighbours = new Map([...(action.neighbours ?? []), ...ends]);
    const values = ends.get(memberName(action));
    const { changes = [] } = migrants.find((migrant) => migrant.action === action) ?? {};
    if (!values) return { ...action, neighbours };
    const edited = changes.filter(
      ({ field }) =>
        field !== 'startTime' || !startIsNextRun(kind) || action.declared.startTime !== 'omitted',
    );
    const declared = {
      ...action.declared,
      ...Object.fromEntries(edited.map(({ field, to }) => [field, { value: to }])),
    };
    const stored = action.stored && withChanges(action.stored, changes);
    return { ...action, neighbours, declared, stored, live: { status: 'found', values } };
  });
  const around = resource ? [resource] : [];
  const keyOf = ({ rule, source, address }: ReturnType<typeof errorsIn>[number]): string =>
    JSON.stringify([rule, source, address]);
  const after = errorsIn([...migrated, ...around], forecast.live);
  const known = new Set(
    after.length === 0 ? [] : errorsIn([...actions, ...around], forecast.live).map(keyOf),
  );
  return after
    .filter((error) => !known.has(keyOf(error)))
    .map(({ rule, address, message }) => `${rule} would then report an error on ${address}: ${message}`);
}

function isZero({ maxSize, desiredCapacity }: Bounds): boolean {
  return maxSize.value === 0 || desiredCapacity.value === 0;
}

/** The first time at which capacity would have left zero, and with the pause does not. */
function prolongedZero(before: Simulation, after: Simulation, until: Instant): Instant | undefined {
  const paused = [...after.changes(until)];
  const rises = [...before.changes(until)].filter((moment) => !isZero(moment.after));
  return rises.find(({ at }) => isZero(paused.findLast((moment) => moment.at <= at)?.after ?? after.start))
    ?.at;
}

function describeMeanwhile(after: Simulation, resumesAt: Instant, noun: string): string {
  const all = [
    after.start,
    ...[...after.changes(resumesAt)].filter(({ at }) => at < resumesAt).map((moment) => moment.after),
  ];
  const sizes = SIZE_FIELDS.flatMap((field) => {
    const values = unique(all.flatMap((bounds) => bounds[field].value ?? [])).sort((a, b) => a - b);
    const range = unique([values[0], values.at(-1)]).join(' to ');
    return values.length === 0 ? [] : `a ${SIZE_WORDS[field]} of ${range}`;
  });
  return `It resumes at ${resumesAt}. Until then the ${noun} has ${sizes.length > 0 ? listOf(sizes) : 'sizes that are not known'}.`;
}

/** The migrants of one group or target, in the order in which they are to be written. */
export function vet(migrants: readonly Migrant[], forecast: Forecast, vetting: Vetting): Vetted[] {
  const { now, allowsZero } = vetting;
  const { ordered, stuck } = inWritingOrder(migrants, forecast, now);
  const objections = ordered.map((migrant) => {
    const refusal = migrant.end && whyRefused(migrant, migrant.end.values, now);
    const isAlike = (twin: Subject): boolean =>
      JSON.stringify(migrants.find(({ action }) => action === twin)?.changes) ===
      JSON.stringify(migrant.changes);
    const twin = forecast.members
      .find(({ subjects }) => subjects.includes(migrant.action))
      ?.subjects.find((other) => !isAlike(other));
    return [
      ...migrant.objections,
      ...[
        refusal && `AWS would refuse the result. ${refusal}`,
        stuck.get(migrant),
        twin && `${twin.address} in ${twin.source} manages the same action, and would not be changed alike.`,
      ].filter((objection) => typeof objection === 'string'),
    ];
  });
  // An end state that cannot come about has no errors or sizes worth telling of.
  const isFeasible = objections.every(({ length }) => length === 0);
  const errors = isFeasible ? newErrors(ordered, forecast, vetting) : [];
  const after = forecast.live.with(
    new Map(ordered.flatMap(({ action, end }) => (end ? [[memberName(action), end.values]] : []))),
  );
  const { noun } = parentSpec(actionSpec(forecast.family.kind).parentKind);

  return ordered.map((migrant, index) => {
    const resumesAt = isFeasible ? migrant.end?.resumesAt : null;
    const zeroAt = resumesAt && prolongedZero(forecast.live, after, resumesAt);
    const zero = zeroAt ? [`The ${noun} would stay at zero at ${zeroAt}, when it is due to rise.`] : [];
    return {
      ...migrant,
      obstacles: [
        ...[...(objections[index] ?? []), ...errors].map((reason) => ({ reason, flag: null })),
        ...(allowsZero ? [] : zero.map((reason) => ({ reason, flag: '--allow zero-capacity' }))),
      ],
      notes: [
        ...(migrant.end?.notes ?? []),
        ...(resumesAt ? [describeMeanwhile(after, resumesAt, noun)] : []),
        ...(allowsZero ? zero : []),
      ],
    };
  });
}
