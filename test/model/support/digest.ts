import { changesOf } from '../oracle/history.js';
import type { Event, Problem } from '../oracle/types.js';

const problem = (error?: Problem) => (error ? `${error.code}: ${error.message}` : '');

/** What a command said, less the bulk of its JSON, and what it changed. */
export function digest(event: Event): string[] {
  const { code, json, stderr } = event.result;
  const { states = [], notices = [], outcomes = [], refusals = [], plan } = json;
  const lines = [
    `exit ${code}${json.run ? `, run ${json.run}` : ''}${event.isDenied ? ', after AWS denied a Put' : ''}`,
    ...stderr.split('\n'),
    ...states
      .filter(({ status }) => status !== 'ok')
      .map(({ source, error, problems }) => `${source}  ${problem(error ?? problems?.[0])}`),
    ...notices.map(({ message }) => `notice  ${message}`),
    ...(plan?.heldBack ?? []).map(({ address, reason }) => `held back  ${address}  ${reason}`),
    ...(plan?.pendingEdits ?? []).map(({ address }) => `edit owed  ${address}`),
    ...refusals.map((refusal) => `would refuse  ${refusal.source}  ${problem(refusal)}`),
    ...outcomes.map(({ status, source, error, notes }) =>
      [status, source, problem(error), ...notes].join('  '),
    ),
    ...changesOf(event).map(
      ({ name, layer, field, from, to }) => `* ${name}.${field} in ${layer}: ${from} -> ${to}`,
    ),
  ];
  return lines.filter(Boolean).map((line) => `    ${line.trimEnd()}`);
}
