import { groupBy } from '../../src/model/collections.js';
import { withChanges } from '../../src/model/values.js';
import { assemble } from '../../src/plan/assemble.js';
import { errorFinder } from '../../src/rules/errors.js';
import { indexFleet } from '../../src/rules/fleet.js';
import { RULES } from '../../src/rules/index.js';
import { intentsOf } from '../../src/rules/intents.js';
import { judge } from '../../src/rules/judge.js';
import { nextOccurrence } from '../../src/schedule/occurrences.js';
import { NOW } from '../rules/builders.js';

/** Judges the subjects by every rule, and plans the repairs. `state` changes each state that holds them. */
export function planFor(given, { state = {}, ...choices } = {}) {
  const subjects = [given].flat();
  const context = { now: NOW, liveMode: 'aws', fleet: indexFleet(subjects, choices.now ?? NOW), ...choices };
  const states = Array.from(
    groupBy(subjects, ({ source }) => source),
    ([source, own]) => ({
      source,
      location: { type: 'file', path: source },
      format: 'terraform-v4',
      tool: own[0].tool,
      readOnly: null,
      hash: 'hash',
      subjects: own,
      findings: own.flatMap((subject) => judge(subject, RULES, context)),
      ...state,
    }),
  );
  const { entries, heldBack } = assemble(
    intentsOf(states, { allow: choices.allow ?? [], kinds: [] }, context),
    states,
    {
      ...context,
      edits: [],
      managersOf: context.fleet.managersOf,
      forecastOf: context.fleet.forecastOf,
      errorsIn: errorFinder({}, {}, context.now),
    },
  );
  const steps = entries.flatMap((entry) => entry.steps);
  return {
    entries,
    heldBack,
    steps,
    does: steps.map(
      ({ type, address, changes = [] }) =>
        `${type} ${address} ${changes.map(({ field, to }) => `${field}=${to}`).join(' ')}`,
    ),
    holds: heldBack.map(({ rule, flag }) => `${rule}: ${flag}`),
  };
}

/** A model of applying `steps`: the subject as the next scan would see it. */
export function afterSteps(subject, steps) {
  let { stored, live } = subject;
  for (const { type, changes } of steps) {
    if (type === 'patch-state') {
      stored = withChanges(stored, changes);
      continue;
    }
    const values = withChanges(live.values, changes);
    const isComputed =
      subject.kind === 'group-schedule' &&
      (values.startTime === null ||
        values.startTime <= NOW ||
        values.startTime === nextOccurrence(subject.kind, live.values, NOW));
    if (isComputed) values.startTime = nextOccurrence(subject.kind, values, NOW);
    live = { status: 'found', values };
  }
  return { ...subject, stored, live };
}
