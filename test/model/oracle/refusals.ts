// A refusal wrote nothing, and with no fault put in its way a command is refused whole and does not fail midway.
import { ACTIONS, filesOf, NAMES, UNITS, type Name } from '../support/estate.js';
import { heldBack, retimed, standingAfter } from './history.js';
import { written } from './look.js';
import type { Event, Faults, Memory, Writing } from './types.js';

function* expectUntouched(event: Event, why: string, names: readonly Name[], files?: string[]): Faults {
  const touched = written(event, names, files);
  if (touched.length > 0) yield `${why}, yet it wrote ${touched.join(' and ')}`;
}

function* refusedUnits(event: Event): Faults {
  const { json } = event.result;
  const refused =
    json.outcomes?.filter(({ status }) => status === 'refused').map(({ source }) => source) ?? [];
  for (const [unit, names] of Object.entries(UNITS)) {
    if (filesOf(names).some((file) => refused.includes(file)))
      yield* expectUntouched(event, `a part of ${unit} was refused`, names);
    if (heldBack(json, 'aws').some((name) => names.includes(name)))
      yield* expectUntouched(event, `a part of ${unit} was held back`, names);
  }
}

function* refusedStates(event: Event): Faults {
  for (const { source, status } of event.result.json.outcomes ?? []) {
    const names = NAMES.filter((name) => ACTIONS[name].stateFile === source);
    if (status === 'refused') yield* expectUntouched(event, `${source} was refused`, names, filesOf(names));
  }
}

function* underLaterRuns(event: Writing, { runs }: Memory): Faults {
  const { run, before } = event;
  for (const name of NAMES.filter((each) => retimed(run, each) && !run.undone.has(each)))
    for (const later of standingAfter(run, name, runs, before).filter((each) => retimed(each, name)))
      yield* expectUntouched(event, `the later run ${later.id} retimed ${name} and still stands`, [name], []);
}

export function* refusals(event: Event, memory: Memory): Faults {
  const { does, result, calls, isDenied } = event;
  const { error, outcomes = [] } = result.json;
  if (does === 'read') yield* expectUntouched(event, 'the command only looks', NAMES);
  if (error) yield* expectUntouched(event, `the command ended with ${error.code}`, NAMES);
  if ([error, ...outcomes.map((outcome) => outcome.error)].some((problem) => problem?.code === 'internal'))
    yield 'the command met a bug of its own';
  if (event.does === 'read' || isDenied) return;
  const { run } = event;

  for (const call of calls.filter((each) => each.error))
    yield `AWS answered ${call.operation} with ${call.error}`;
  if (result.code !== 1 && outcomes.some(({ status }) => status === 'refused'))
    yield `exit ${result.code} in spite of a refusal`;
  if (does === 'undo') yield* underLaterRuns(event, memory);
  // The rollback of a repair refuses one resource of a state, and undoes the others.
  if (does === 'undo' && !run.isMigration) return;
  for (const { source, status } of outcomes) if (status === 'failed') yield `${source} failed midway`;
  yield* run.isMigration ? refusedUnits(event) : refusedStates(event);
}
