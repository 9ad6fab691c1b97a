// Unless it exits 1, the source, the state and AWS agree on all that the command touched, or its output says what is owed.
import { ACTIONS, NAMES, type Name } from '../support/estate.js';
import { changesOf, heldBack, standingAfter, writesOf } from './history.js';
import { asProvided, differing, FIELDS, LAYERS } from './look.js';
import { instant, nextRun } from './timing.js';
import type { Event, Faults, Field, Memory, Output, Run, Value, Writing } from './types.js';

/** Whether a remark in the output names the action, and matches `about`. */
function remarks({ notices = [], outcomes = [], plan }: Output, name: Name, about: RegExp): boolean {
  const { address } = ACTIONS[name];
  const steps =
    plan?.entries.flatMap((entry) => entry.steps).filter((step) => step.address === address) ?? [];
  const general = [...notices.map(({ message }) => message), ...outcomes.flatMap(({ notes }) => notes)];
  return [
    ...general.filter((text) => text.includes(address)),
    ...steps.flatMap(({ notes = [] }) => notes),
  ].some((text) => about.test(text));
}

function saysEditOwed(output: Output, name: Name): boolean {
  const isListed = output.plan?.pendingEdits?.some(({ address }) => address === ACTIONS[name].address);
  return isListed || remarks(output, name, /\bsource\b/);
}

function* expectValue(
  { after, result }: Writing,
  name: Name,
  field: Field,
  wanted: Value | undefined,
  layers = LAYERS,
): Faults {
  for (const layer of layers) {
    const found = after.actions[name][layer][field];
    if (found !== wanted && !(layer === 'source' && saysEditOwed(result.json, name)))
      yield `exit 0, but the ${field} of ${name} is ${found} in ${layer}, not ${wanted}`;
  }
}

/** Only a target action's start is written in all three places. */
function* expectOneStart(event: Writing, name: Name): Faults {
  const starts = new Set(LAYERS.map((layer) => event.run.seen.actions[name][layer].startTime));
  if (!ACTIONS[name].isOnGroup && event.run.until && starts.size === 1)
    yield* expectValue(event, name, 'startTime', event.after.actions[name].live.startTime);
}

function* planned(run: Run, { result }: Event): Faults {
  for (const name of run.due)
    if (!run.planned.includes(name) && !heldBack(result.json).includes(name))
      yield `exit 0, but ${name} is neither planned nor held back`;
}

/** `migrate` has just read all three, so it also answers for what it found in place, or did not set out to change. */
function* surveyed(event: Writing): Faults {
  const { run, after, result } = event;
  for (const name of run.selected.filter((each) => !heldBack(result.json).includes(each))) {
    const asked = Object.keys(run.asked[name]) as Field[];
    for (const field of asked) yield* expectValue(event, name, field, run.asked[name][field]);
    const { source, state, live } = after.actions[name];
    const other = [...differing(source, live), ...differing(state, live)].find(
      (field) => !asked.includes(field),
    );
    if (other && run.planned.includes(name) && !remarks(result.json, name, /\bdisagree\b/))
      yield `exit 0, with no word that the copies of ${name} disagree on its ${other}`;
  }
}

function* migrated(event: Writing): Faults {
  const { run, after } = event;
  for (const name of run.due.filter((due) => run.planned.includes(due))) {
    for (const field of run.moved(name)) yield* expectValue(event, name, field, run.asked[name][field]);
    const resumesAt = nextRun(after.actions[name].live, after.now);
    if (run.until && resumesAt < run.until)
      yield `exit 0, but the paused ${name} runs at ${instant(resumesAt)}`;
    yield* expectOneStart(event, name);
  }
}

function* repaired(event: Writing): Faults {
  for (const { name, field, to } of changesOf(event))
    if (FIELDS.includes(field)) yield* expectValue(event, name, field, to, ['state', 'live']);
}

function* migrationUndone(event: Writing): Faults {
  const { run } = event;
  for (const name of NAMES.filter(
    (each) => writesOf(run, each, 'live').length > 0 && !run.undone.has(each),
  )) {
    for (const field of run.moved(name))
      yield* expectValue(event, name, field, run.seen.actions[name].live[field]);
    yield* expectOneStart(event, name);
  }
}

function* repairUndone(event: Writing): Faults {
  for (const { name, layer, field, from } of event.run.writes)
    if (FIELDS.includes(field) && !event.run.undone.has(name))
      yield* expectValue(event, name, field, from, [layer]);
}

/** A second rollback finds the run's edits on another branch. */
function* undoneAgain(event: Writing, { runs }: Memory): Faults {
  const { run, before } = event;
  for (const { name, layer, field, to } of changesOf(event)) {
    if (layer !== 'source') yield `a second rollback set the ${field} of ${name} in ${layer} to ${to}`;
    const remade = standingAfter(run, name, runs, before).flatMap((later) => writesOf(later, name, 'source'));
    if (remade.some((write) => write.field === field && write.to === before.actions[name].source[field]))
      yield `a second rollback undid an edit of ${name} that a later run had made again`;
  }
  const isAsEdited = Object.entries(run.editedFiles ?? {}).every(
    ([file, text]) => before.files[file] === text,
  );
  const isLast = runs.every(({ wroteAt }) => wroteAt <= run.wroteAt);
  if (!run.editedFiles || !isAsEdited || !isLast) return;
  for (const { name, layer, field, from } of run.writes)
    if (layer === 'source') yield* expectValue(event, name, field, from, [layer]);
}

export function* agreement(event: Event, memory: Memory): Faults {
  if (event.result.code === 1) return;
  const { heldBack = [], findings = [] } = event.result.json;
  const holdsBack = event.does === 'apply' && event.run.isMigration && heldBack.length + findings.length > 0;
  const failsScan = event.failsOnFindings && findings.some(({ severity }) => severity !== 'info');
  if (event.result.code !== (holdsBack || failsScan ? 2 : 0))
    yield `exit ${event.result.code}, with ${heldBack.length} held back and ${findings.length} findings`;
  for (const { address, field } of findings.filter(({ rule }) => rule === 'owed-edit')) {
    const { source, state } = event.before.actions[address.split('.').at(-1) as Name];
    if (source[field] === state[field]) yield `owed-edit on the ${field} of ${address}, which the source has`;
  }
  if (event.makesPlan && event.run) yield* planned(event.run, event);
  if (event.does === 'read') return;
  const { run, does, makesPlan } = event;
  const provided = { ...event, after: asProvided(event.after) };
  if (makesPlan) yield* surveyed(provided);
  if (does === 'apply') yield* run.isMigration ? migrated(event) : repaired(event);
  else if (run.isRolledBack) yield* undoneAgain(event, memory);
  else yield* run.isMigration ? migrationUndone(provided) : repairUndone(event);
}
