// Works out how far each migration has come, from its steps, its record and a scan.
import { listedActions } from '../forecast/list.js';
import { isAction } from '../kinds/index.js';
import { Chooser } from '../migrate/choose.js';
import { unmatchedSteps } from '../migrate/unmatched.js';
import { groupBy } from '../model/collections.js';
import { hasBlindSpots } from '../model/coverage.js';
import { isInShard } from '../model/shard.js';
import { isSettled, type ActionStatus, type MigrationReport, type StatusResult } from '../model/status.js';
import type { Subject } from '../model/subject.js';
import { compareText } from '../model/text.js';
import type { ScanOptions } from '../scan/options.js';
import { selectsAddress } from '../scan/select.js';
import { scanFleet, type FleetScan } from '../scan/scan-fleet.js';
import { sameValue } from '../schedule/same-value.js';
import { draftEditsFor } from '../sources/draft.js';
import { progressOfAction } from '../status/action.js';
import { lackedIn, statedFields } from '../status/copies.js';
import { beforeApply, goalOf, isInPlan, type Goal } from '../status/goal.js';
import { statusOfAbsent, withSuperseded, type Compared } from '../status/migrations.js';
import { unexpectedOn } from '../status/unexpected.js';
import { openMigration, recordedAround, type MigrationInput } from './migration-input.js';
import { checkMatched, planMigration } from './migration.js';

/** Whether each Pulumi program has its change, as far as drafting the edit shows that. */
async function inPrograms(
  goals: readonly Goal[],
  fleetScan: FleetScan,
  options: ScanOptions,
): Promise<Map<Subject, boolean>> {
  const requests = goals
    .filter(({ action }) => action.project?.file !== undefined && !isInPlan(action))
    .map((goal) => {
      const { action, before, after } = goal;
      const changes = statedFields(goal)
        .map((field) => ({ field, from: before[field] ?? null, to: after?.[field] ?? null }))
        .filter(({ field, from, to }) => !sameValue(field, from, to));
      return {
        subject: action,
        target: 'configuration',
        changes,
        obstacles: [],
        ...(!after && { removes: true as const }),
      } as const;
    })
    .filter(({ changes, removes }) => removes ?? changes.length > 0);
  const groups = await draftEditsFor(requests, fleetScan, options);
  return new Map(
    groups.flatMap((group) =>
      'steps' in group
        ? group.requests.map(
            (request) =>
              [request.subject, !group.steps.some((step) => step.requests.includes(request))] as const,
          )
        : [],
    ),
  );
}

async function compare(input: MigrationInput, fleetScan: FleetScan, options: ScanOptions): Promise<Compared> {
  const migration = await openMigration(input, fleetScan, options);
  const chooser = new Chooser(migration, fleetScan.result.now);
  const goals: Goal[] = [];
  for (const forecast of fleetScan.fleet.forecasts()) {
    const deleted = forecast.members.flatMap(({ subjects, prior }) =>
      subjects.length === 0 && prior ? prior : [],
    );
    for (const action of [...forecast.family.actions, ...deleted].filter(isAction)) {
      const goal = await goalOf(action, forecast, chooser);
      if (goal) goals.push(goal);
    }
  }
  const programs = await inPrograms(goals, fleetScan, options);
  const actions = goals.map((goal) => ({
    goal,
    standing: progressOfAction(goal, programs.get(goal.action)),
  }));
  return { file: input.origin.file, migration, actions };
}

/** Plans the migration with every edit allowed, to learn what would hold its open actions back. */
async function withHoldBacks(
  { migration, actions }: Compared,
  fleetScan: FleetScan,
  options: ScanOptions,
): Promise<ActionStatus[]> {
  const isOpen = ({ status }: ActionStatus): boolean => status === 'todo' || status === 'waiting';
  const open = actions.filter(({ goal, standing }) => isOpen(standing) && !isInPlan(goal.action));
  const isSeen = fleetScan.liveMode === 'aws' && open.every(({ goal }) => !goal.action.isStateless);
  const via = isSeen ? undefined : 'source';
  const chooser = new Chooser(migration, fleetScan.result.now);
  const { heldBack = [] } =
    open.length > 0 ? await planMigration(chooser, fleetScan, { ...options, via, writeConfig: true }) : {};
  const keyOf = ({ source, address, varFile }: Pick<Subject, 'source' | 'address' | 'varFile'>): string =>
    JSON.stringify([source, address, varFile]);
  const held = groupBy(heldBack, keyOf);
  return actions.map(({ goal: { action }, standing: { source, address, status, reason } }) => {
    const { varFile, isStateless } = action;
    const own = { source, address, ...(isStateless && varFile && { varFile }), status, reason };
    const [obstacle] = (isOpen(own) && held.get(keyOf(action))) || [];
    if (!obstacle) return own;
    const why = `It is held back under --via ${via ?? 'aws'}. ${obstacle.reason}`;
    if (obstacle.flag === null) return { ...own, status: 'todo', reason: why };
    // The status stays `waiting`, since the job that later makes the pause may well pass the flag.
    const release = `${why} To release it, add ${obstacle.flag}.`;
    return { ...own, reason: status === 'waiting' ? `${String(reason)} ${release}` : release };
  });
}

function isWanted(
  { source, address }: Pick<ActionStatus, 'source' | 'address'>,
  options: ScanOptions,
): boolean {
  return isInShard(source, options.shard) && selectsAddress(options, address);
}

/** One migration's actions: those that the scan found, and those that only its record has. */
async function reportOn(
  one: Compared,
  all: readonly Compared[],
  fleetScan: FleetScan,
  options: ScanOptions,
): Promise<MigrationReport> {
  const { result, states, fleet } = fleetScan;
  const stateless = new Set(
    result.states.flatMap(({ source, configurationOnly }) => (configurationOnly ? source : [])),
  );
  const forecasts = fleet.forecasts();
  const found = new Set(one.actions.map(({ goal }) => goal.recorded));
  const absent = (one.migration.record?.actions ?? [])
    .filter((recorded) => !found.has(recorded))
    .map((recorded) => statusOfAbsent(recorded, one, all, { states, forecasts, stateless }));
  const actions = [
    ...(await withHoldBacks(one, fleetScan, options)),
    ...absent.flatMap((status) => status ?? []),
  ]
    .filter((action) => isWanted(action, options))
    .sort(
      (left, right) => compareText(left.source, right.source) || compareText(left.address, right.address),
    );
  // A record with entries shows that the selectors once matched, so they are not typos.
  const unmatched = one.migration.record?.actions.length
    ? []
    : unmatchedSteps(one.migration, forecasts.flatMap(listedActions));
  return { file: one.file, actions, unchecked: absent.filter((status) => !status).length, unmatched };
}

/** Splits a Terraform plan's or Pulumi preview's changes into those that the migrations ask for, and the unexpected rest. */
function proofBy(
  migrations: readonly Compared[],
  { fleet }: FleetScan,
  options: ScanOptions,
): Required<Pick<StatusResult, 'intended' | 'unexpected'>> {
  const current = migrations
    .flatMap(({ actions }) => actions)
    .filter(({ standing }) => standing.status !== 'superseded');
  const goalsOn = groupBy(
    current.map(({ goal }) => goal),
    ({ forecast }) => forecast,
  );
  const due = current.filter(
    ({ goal }) =>
      isInPlan(goal.action) &&
      isWanted(goal.action, options) &&
      lackedIn(goal, beforeApply(goal.action, goal.forecast)).length > 0,
  );
  return {
    intended: { total: due.length, made: due.filter(({ standing }) => isSettled(standing)).length },
    unexpected: fleet
      .forecasts()
      .flatMap((forecast) => unexpectedOn(forecast, goalsOn.get(forecast) ?? []))
      .filter((change) => isWanted(change, options)),
  };
}

/** `shown` are the migrations to report on. The others among `inputs` can only supersede them. */
export async function scanForStatus(
  inputs: readonly MigrationInput[],
  shown: readonly MigrationInput[],
  options: ScanOptions,
): Promise<StatusResult> {
  const fleetScan = await scanFleet(
    { ...options, baseline: undefined },
    { recorded: inputs.flatMap(recordedAround) },
  );
  const { result } = fleetScan;
  const hasPlan = result.states.some(
    ({ format }) => format === 'terraform-plan' || format === 'pulumi-preview',
  );
  const compared: Compared[] = [];
  for (const input of inputs) compared.push(await compare(input, fleetScan, options));
  const all = withSuperseded(compared);
  const own = all.filter((_, index) => shown.some((input) => input === inputs[index]));

  const migrations: MigrationReport[] = [];
  for (const one of own) migrations.push(await reportOn(one, all, fleetScan, options));
  // A plan, a shard or a folder may rightly cover only a part of what the steps name.
  if (!hasPlan && !options.shard && own.length === 1)
    checkMatched('invalid-migration', migrations[0]?.unmatched ?? [], result);
  const { intended, unexpected } = proofBy(own, fleetScan, options);
  const actions = migrations.flatMap((one) => one.actions);
  const isPartial = migrations.some(({ unchecked, unmatched }) => unchecked + unmatched.length > 0);
  const isNarrowed = options.shard !== undefined || options.addresses !== undefined;
  // If nothing was checked, "all are done" would be a false all-clear.
  const isVacuous = actions.length === 0 && !isNarrowed && (isPartial || hasBlindSpots(result.coverage));
  return {
    ...result,
    findings: [],
    suppressed: { ignored: 0, baselined: 0 },
    hidden: result.hidden?.resources ? { ...result.hidden, findings: [] } : undefined,
    ok: unexpected.length === 0 && actions.every(isSettled) && !isVacuous && !(isPartial && options.strict),
    migrations,
    unexpected,
    ...(hasPlan && { intended }),
  };
}
