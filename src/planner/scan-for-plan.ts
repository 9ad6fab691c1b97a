// What repair and migration planning share: the scan at the start, and the result at the end.
import { changesByEntries, type ActionChange } from '../change/change.js';
import { effectsOfChanges } from '../change/effects.js';
import type { Forecast } from '../forecast/forecast.js';
import { isAction } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import type { RuleId } from '../model/finding.js';
import type { Entry, Plan, ToolRoute } from '../model/plan.js';
import type { Notice, PlanResult } from '../model/results.js';
import type { ScannedState } from '../model/scanned.js';
import { count } from '../model/text.js';
import type { Choices, PlanContext } from '../plan/context.js';
import type { ScanOptions } from '../scan/options.js';
import { scanFleet, type ScanPurpose, type FleetScan } from '../scan/scan-fleet.js';
import { storeOf } from '../stores/registry.js';

export interface PlanOptions extends Omit<ScanOptions, 'baseline'>, Choices {
  readonly allow?: readonly RuleId[];
}

/** A plan, with what it was made from and what it leads to. */
export interface Planned {
  readonly scanFleet: FleetScan;
  readonly result: PlanResult;
  /** The changes to actions in AWS: the plan's own writes, and those that a later apply or pause will make. */
  readonly changes: readonly ActionChange[];
}

function checkChoices({ via, refreshOnly, offline, liveFrom = [], output, startTime }: PlanOptions): void {
  if (via === 'source' && (output !== undefined || startTime !== undefined))
    throw new SchedfixError(
      'usage',
      '--via source patches no state, so it cannot go with --output or --start-time.',
    );
  if (refreshOnly && via !== 'pulumi')
    throw new SchedfixError('usage', '--refresh-only goes with --via pulumi.');
  if (via === 'pulumi' && (offline || liveFrom.length > 0 || output !== undefined))
    throw new SchedfixError(
      'usage',
      '--via pulumi updates the stack against AWS, so it cannot go with --offline, --live-from or --output.',
    );
}

function checkTargets({ result, states }: FleetScan, { output, via }: PlanOptions): void {
  if (output !== undefined && result.states.length > 1)
    throw new SchedfixError(
      'usage',
      `--output takes one state, and the targets hold ${result.states.length}. Name that state alone.`,
    );
  if (via === 'pulumi' && states.length > 0 && states.every(({ location }) => location.type !== 'pulumi-cli'))
    throw new SchedfixError('usage', '--via pulumi needs a project folder as its target, such as pulumi:.');
}

/** `states` are those that a run writes to. */
export function lockTableNotices(states: readonly Pick<ScannedState, 'tool' | 'location'>[]): Notice[] {
  const open = states.filter(
    ({ tool, location }) =>
      tool === 'terraform' && location.type === 's3' && location.lockTable === undefined,
  );
  if (open.length === 0) return [];
  return [
    {
      message: `Writing to ${count(open.length, 'state')} in S3 needs --lock-table NAME, or --no-lock-table if the backend has none.`,
    },
  ];
}

function previewNotices(entries: readonly Entry[]): Notice[] {
  const files = entries.flatMap((entry) =>
    entry.type === 'configuration' && entry.previews ? entry.source : [],
  );
  if (files.length === 0) return [];
  return [
    {
      message: `Planning runs no Pulumi program, so the proof by preview is still to come for ${count(files.length, 'edited file')}. Applying previews each stack, and takes an edit back unless exactly the planned properties change.`,
    },
  ];
}

/** The planner's context, without the drafted edits. */
export function planContext(
  { result, liveMode, fleet, errorsIn }: FleetScan,
  choices: Choices,
): Omit<PlanContext, 'edits'> {
  return {
    ...choices,
    ...(choices.via === 'source' && { writeConfig: true }),
    now: result.now,
    liveMode,
    errorsIn,
    forecastOf: (action) => fleet.forecastOf(action),
    managersOf: (action) => fleet.managersOf(action),
  };
}

/** A scan whose states are pinned by their hashes. */
export async function scanForPlan(
  options: Omit<PlanOptions, 'allow'>,
  purpose: Omit<ScanPurpose, 'pin'> = {},
): Promise<{ fleetScan: FleetScan; context: Omit<PlanContext, 'edits'> }> {
  checkChoices(options);
  // A library caller may reuse its scan options, but findings that a baseline accepts must still be repaired.
  const fleetScan = await scanFleet({ ...options, baseline: undefined }, { ...purpose, pin: true });
  checkTargets(fleetScan, options);
  return { fleetScan, context: planContext(fleetScan, options) };
}

/** A `--var` may be a secret, so a plan holds only its name. */
function routeTo({ source, tool, location, loading }: FleetScan['states'][number]): ToolRoute {
  if (!loading) return { source, tool, location };
  const { given, workspace = null } = loading.options;
  const inputs = given?.flags?.map((flag) => ('file' in flag ? flag : { name: flag.name }));
  return {
    source,
    tool,
    location,
    ...(inputs?.length && { inputs }),
    ...(storeOf(location).promises.verbatim && { root: { dir: loading.dir, workspace } }),
  };
}

/** Adds what `--verify` needs. */
function withRoutes(entry: Entry, routeOf: ReadonlyMap<string, ToolRoute>): Entry {
  if (entry.type === 'state') return { ...entry, ...routeOf.get(entry.source) };
  const sources = unique(entry.proof?.wanted.map(({ source }) => source) ?? []);
  const routes = sources.flatMap((source) => routeOf.get(source) ?? []);
  return routes.length > 0 ? { ...entry, routes } : entry;
}

/** Records in the plan the states that were not read in full, since `apply` sees only the plan. */
export function withUnread(result: PlanResult): PlanResult {
  const unread = result.states.flatMap(({ source, status, error, problems }) =>
    status === 'ok' ? [] : { source, status, ...(error && { error }), ...(problems && { problems }) },
  );
  return unread.length > 0 ? { ...result, plan: { ...result.plan, unread } } : result;
}

export function toPlanResult(
  { result, states, fleet }: FleetScan,
  content: Pick<Plan, 'origin' | 'entries' | 'heldBack' | 'pendingEdits' | 'record'>,
  { now, shard, lockTable, via }: ScanOptions & Choices,
  changes = changesByEntries(content.entries, result.now),
): PlanResult {
  const stateless = new Set(
    result.states.flatMap(({ source, format, configurationOnly }) =>
      configurationOnly || format === 'terraform-plan' ? source : [],
    ),
  );
  const routeOf = new Map(
    states.filter(({ source }) => !stateless.has(source)).map((state) => [state.source, routeTo(state)]),
  );
  const subjects = new Map(
    states.flatMap(({ source, subjects }) =>
      subjects.map((subject) => [`${source} ${subject.address}`, subject]),
    ),
  );
  const forecastOf = (source: string, address: string): Forecast | undefined => {
    const subject = subjects.get(`${source} ${address}`);
    return subject && isAction(subject) ? fleet.forecastOf(subject) : undefined;
  };
  return {
    ...result,
    notices: [
      ...result.notices,
      ...lockTableNotices(
        content.entries.flatMap((entry) =>
          entry.type === 'state' && entry.output === undefined ? entry : [],
        ),
      ),
      ...previewNotices(content.entries),
    ],
    effects: effectsOfChanges(changes, result.now, forecastOf, result.effectDays),
    plan: {
      format: 'schedfix-plan',
      version: 3,
      createdAt: new Date().toISOString(),
      ...(now !== undefined && { simulatedAt: result.now }),
      ...(via === 'source' && { via }),
      ...content,
      entries: content.entries.map((entry) => withRoutes(entry, routeOf)),
      madeWith: { ...(shard && { shard }), ...(lockTable !== undefined && { lockTable }) },
    },
  };
}
