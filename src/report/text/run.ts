import { groupBy } from '../../model/collections.js';
import type { Change, Outcome, RunResult, RunSummary } from '../../model/results.js';
import { count, printable } from '../../model/text.js';
import { firstFew } from '../caveats.js';
import { heldBackClauses, qualified } from '../left-out.js';
import { paragraph, sections, type TextStyle } from './style.js';

const TARGET_WORDS = { aws: 'in AWS', state: 'in state', configuration: 'in configuration' };
/** In a large fleet these outcomes would bury the few lines that matter. The closing line still counts them. */
const UNLISTED: readonly Outcome['status'][] = [
  'deferred',
  'skipped',
  'already-applied',
  'already-rolled-back',
];

function words(status: string): string {
  return status.replaceAll('-', ' ');
}

/** Such as "2 values" or "1 action". An action that goes or comes back whole counts once. */
export function changeCounts(changes: readonly Change[]): string {
  const whole = new Set(
    changes.flatMap(({ action, source, address }) => (action ? `${source} ${address}` : [])),
  );
  const { length } = changes.filter(({ action }) => !action);
  return [
    ...(whole.size > 0 ? [count(whole.size, 'action')] : []),
    ...(length > 0 || whole.size === 0 ? [count(length, 'value')] : []),
  ].join(' and ');
}

function outcomeLines(
  { source, status, error, notes }: Outcome,
  changes: readonly Change[],
  style: TextStyle,
): string[] {
  const { colors } = style;
  const tally = Array.from(
    groupBy(changes, ({ target, action }) => (action ? `${action} ` : '') + TARGET_WORDS[target]),
    ([place, made]) => `${changeCounts(made)} ${place}`,
  );
  const detail = [...tally, ...(error ? [error.code] : [])].join(', ');
  return [
    `${(error ? colors.red : colors.green)(words(status))}  ${colors.bold(printable(source))}  ${colors.dim(detail)}`.trimEnd(),
    ...[...(error ? [error.message] : []), ...notes].flatMap((text) => paragraph(style, 2, text)),
  ];
}

/** What a run's plan held back, and the states that it was made without. */
export function leftOutOfPlan({ heldBack, states, outcomes }: RunResult): string[] {
  const worked = new Set(outcomes.map(({ source }) => source));
  const left = states.filter(({ source, problems }) => problems !== undefined || !worked.has(source));
  const bySnag = groupBy(left, ({ error, problems = [] }) =>
    [error, ...problems].some((problem) => problem?.code === 'unfinished-write')
      ? 'cannot be planned until an earlier run is finished or undone'
      : 'could not be checked in full when the plan was made: plan again for the rest',
  );
  return [
    ...heldBackClauses(heldBack),
    ...Array.from(bySnag, ([snag, some]) => `${firstFew(some.map(({ source }) => source))} ${snag}`),
  ];
}

export function cutOffClauses({ cutOff = [] }: RunResult): string[] {
  return cutOff.map(
    ({ run, sources }) => `the run ${run} before it was cut off, and is not undone in ${firstFew(sources)}`,
  );
}

/** `next` are the commands that the user may want now, each with its label. */
export function renderRun(
  result: RunResult,
  next: readonly (readonly [string, string])[],
  style: TextStyle,
): string {
  const { run, outcomes, changes } = result;
  const held = [...leftOutOfPlan(result), ...cutOffClauses(result)].map(printable);
  if (run === null) return `${qualified('The plan has nothing to apply', held)}\n`;
  const changesOf = groupBy(changes, ({ source }) => source);
  const tally = Array.from(
    groupBy(outcomes, ({ status }) => status),
    ([status, { length }]) => `${length} ${words(status)}`,
  );
  return sections([
    outcomes
      .filter(({ status, notes }) => !UNLISTED.includes(status) || notes.length > 0)
      .flatMap((outcome) => outcomeLines(outcome, changesOf.get(outcome.source) ?? [], style)),
    [
      qualified(`Run ${run}: ${tally.join(', ') || 'nothing to do'}`, held),
      ...next.map(([label, command]) => `${label}: ${printable(command)}`),
    ],
  ]);
}

/** Such as "2 of 6 targets", or the name of the only one. */
function targetsText({ sources, unreached }: Pick<RunSummary, 'sources' | 'unreached'>): string {
  if (unreached) return `${sources.length} of ${count(sources.length + unreached.length, 'target')}`;
  return sources.length === 1 ? printable(sources.join()) : count(sources.length, 'target');
}

export function renderRuns(runs: readonly RunSummary[], { colors }: TextStyle): string {
  if (runs.length === 0) return 'No runs.\n';
  const width = Math.max(...runs.map(({ status }) => status.length));
  const line = ({ run, status, migration, via, ...targets }: RunSummary): string =>
    `${colors.bold(run)}  ${words(status).padEnd(width)}  ${targetsText(targets)}${migration === undefined ? '' : `  by ${printable(migration)}`}${via ? `  --via ${via}` : ''}\n`;
  return runs.map(line).join('');
}
