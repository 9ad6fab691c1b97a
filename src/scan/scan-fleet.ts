import type { Accounts } from '../aws/accounts.js';
import type { ErrorFinder } from '../change/judge.js';
import { openEnvironment } from '../environment/open.js';
import { isAction } from '../kinds/index.js';
import { cached, groupBy } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import type { HeldBack } from '../model/plan.js';
import type { RecordedAction } from '../model/record.js';
import type { Resource } from '../model/resource.js';
import { isComplete, type ScanResult, type StateReport } from '../model/results.js';
import type { LiveMode, ScannedState } from '../model/scanned.js';
import { isInShard } from '../model/shard.js';
import type { State } from '../model/state.js';
import type { Subject } from '../model/subject.js';
import { compareText } from '../model/text.js';
import { errorFinder } from '../rules/errors.js';
import type { Fleet } from '../rules/fleet.js';
import moveDeletesAction, { unclearOwners } from '../rules/move-deletes-action.js';
import unmanagedAction from '../rules/unmanaged-action.js';
import unmetExpectation from '../rules/unmet-expectation.js';
import { readBaseline } from '../settings/baseline.js';
import type { ScanForEdits } from '../sources/request.js';
import { workspacesAround } from '../stores/discover/workspaces.js';
import { addContext, type KnownState } from './add-context.js';
import { compare, unaskedNotices, type Comparison } from './compare.js';
import { coverageOf, unconfirmedEdits, uncoveredEntry } from './coverage.js';
import { listedEffects } from './effects.js';
import { uncheckedNotices } from './expectations.js';
import { flagsNamingGuess, mergeFindings, withholdGuessed, withoutGuesses } from './guesses.js';
import { judgedIn, judgeFleet } from './judge-state.js';
import { awsSource, recordedSource, type LiveSource } from './live-source.js';
import { checkScanOptions, instantOf, type ScanOptions } from './options.js';
import { readFleet } from './read-fleet.js';
import {
  selectFindings,
  selectRules,
  selectsAddress,
  selectsForecast,
  unmatchedAddresses,
} from './select.js';
import { removalsBy, appliedChangesIn } from './applied.js';
import { setAsideUnfinished } from './unfinished.js';

/** A scan's result, with the evidence that the planner and the timeline go on from. */
export interface FleetScan extends Pick<ScanForEdits, 'workspacesAround'> {
  readonly result: ScanResult;
  readonly states: readonly (ScannedState & Pick<KnownState, 'loading'> & Pick<State, 'lineage'>)[];
  readonly liveMode: LiveMode;
  readonly fleet: Fleet;
  /** For a plan: the repairs that rest on a guess, and so are not among those of `states`. */
  readonly heldBack: readonly HeldBack[];
  /** For a plan: the fleet with the guesses that `fleet` leaves out, if there are any. */
  readonly guessed: Fleet | null;
  /** The flags that name the guessed inputs of a resource's root. Empty if none was guessed. */
  readonly flagsNamingGuess: (resource: Pick<Subject, 'source' | 'varFile'>) => readonly string[];
  readonly errorsIn: ErrorFinder;
  /** For further questions to AWS or the recordings, by state. `null` offline. */
  readonly liveSources: ReadonlyMap<string, LiveSource> | null;
  readonly concurrency: number;
}

export interface ScanPurpose {
  readonly pin?: boolean;
  readonly recorded?: readonly RecordedAction[];
  /** The only rules whose findings the caller reads. AWS is read as for all of them. */
  readonly only?: readonly string[];
}

/** The phases of a scan, in order: read, add declared values, compare with AWS, judge, select. */
export async function scanFleet(
  options: ScanOptions & { readonly allow?: readonly string[] },
  { pin = false, recorded: inRecords = [], only }: ScanPurpose = {},
): Promise<FleetScan> {
  checkScanOptions(options);
  const now = instantOf(options.now);
  const env = await openEnvironment(options, options.signal);
  const { settings } = env;
  const baseline =
    options.baseline === undefined ? { findings: [] } : await readBaseline(options.baseline, env.cwd);
  const liveMode = options.offline ? 'offline' : options.liveFrom?.length ? 'recording' : 'aws';
  const recorded = liveMode === 'recording' ? await recordedSource(options, env, now) : undefined;

  const { read: found, unread } = await readFleet(options, env, pin);
  const { read, unfinished, past } = await setAsideUnfinished(found, options, env);
  const { states, failures, notices } = await addContext(
    read.filter((entry) => 'state' in entry),
    options,
    env,
  );

  const inAws = new Map<Accounts, LiveSource>();
  const liveSourceOf = ({ accounts }: Pick<KnownState, 'accounts'>): LiveSource =>
    recorded ?? cached(inAws, accounts, () => awsSource(options, accounts, now));
  const isOwn = ({ source }: { source: string }): boolean => isInShard(source, options.shard);
  const own = states.filter(isOwn).flatMap(judgedIn);
  const selected = own.filter(({ address }) => selectsAddress(options, address));
  const hasPlan = selected.some(({ planned, isDeleted }) => planned ?? isDeleted);
  const { rules, idle, judged: judgedRules } = selectRules(options, settings, hasPlan);
  const expectations = rules.includes(unmetExpectation) ? (settings.expect ?? []) : [];
  // A finding that a flag hides is still named, so it needs the evidence of a full scan.
  const seeksUnmanaged =
    (judgedRules.includes(unmanagedAction) && !options.skipRules?.includes(unmanagedAction.id)) ||
    (judgedRules.includes(unmetExpectation) && Boolean(settings.expect?.length));
  const comparisons =
    liveMode === 'offline'
      ? new Map<Resource, Comparison>()
      : await compare(
          states.map((known) => {
            const isInScan = isOwn(known);
            const isWanted = ({ address }: Resource): boolean => isInScan && selectsAddress(options, address);
            return { source: liveSourceOf(known), resources: judgedIn(known), isWanted };
          }),
          { ...options, seeksUnmanaged },
          env.concurrency,
        );

  const { writtenTo, notices: onRuns } = await appliedChangesIn(states, past, options, env.cwd);
  const isMeantToGo = await removalsBy(inRecords, states, past);
  const isRead = ({ id }: { id: string }): boolean => only?.includes(id) ?? true;
  const judging = {
    rules: judgedRules.filter(isRead),
    now,
    expectations: settings.expect,
    options,
    writtenTo,
    isMeantToGo,
  };
  const judged = judgeFleet(states, comparisons, judging, isOwn);
  const sure = states.some(({ guess }) => guess)
    ? judgeFleet(...withoutGuesses(states, comparisons), judging, isOwn)
    : undefined;
  const findings = sure ? mergeFindings(judged.findings, sure.findings) : judged.findings;
  const reports: StateReport[] = [
    ...judged.reports,
    ...unfinished.states.filter(isOwn),
    ...[...read, ...failures]
      .filter((entry) => 'error' in entry)
      .filter(isOwn)
      .map(({ source, error }) => ({ source, status: 'error' as const, error })),
  ];

  // A shard's scan does not read the other shards, where the resource may be.
  const unmatched =
    options.addresses?.length && !options.shard
      ? unmatchedAddresses(
          options,
          own.map(({ address }) => address),
          'resource',
        )
      : [];
  if (options.strict && unmatched.length > 0 && isComplete({ states: reports }))
    throw new SchedfixError('usage', `${unmatched.join(' ')} "schedfix list" shows the addresses.`);
  notices.push(...unmatched.map((message) => ({ message })));
  if (liveMode === 'aws') notices.push(...unaskedNotices([...comparisons.values()]));
  if (expectations.length > 0) {
    const forecasts = judged.fleet.forecasts().filter((forecast) => selectsForecast(options, forecast));
    notices.push(...uncheckedNotices(expectations, forecasts, !options.shard && !options.addresses?.length));
  }
  const { effects, hidden } = states.some(({ state }) => state.prior)
    ? listedEffects(judged.fleet, now, options)
    : {};
  if (hidden) notices.push(hidden);
  if (hasPlan && rules.includes(moveDeletesAction)) notices.push(...unclearOwners(judged.fleet));
  const kept = selectFindings(findings, {
    options,
    settings,
    rules: rules.filter(isRead),
    idle,
    baseline,
    now,
    states: reports,
    unselected: own.length - selected.length,
  });
  const ownSubjects = judged.states.flatMap(({ known, subjects }) => (isOwn(known) ? subjects : []));
  const uncovered = states.filter(isOwn).flatMap(({ source, resources }) =>
    resources.filter(isAction).flatMap((action) => {
      const problem = comparisons.get(action)?.uncovered;
      return problem ? uncoveredEntry(source, action.address, action.kind, problem) : [];
    }),
  );
  // The planner is never shown a guess.
  const [evidence, usable] =
    pin && sure
      ? [sure, withholdGuessed(kept.findings, sure.findings, states, options.allow ?? [])]
      : [judged, { ...kept, heldBack: [] }];
  const guessing = new Map(states.filter(({ guess }) => guess).map((known) => [known.source, known]));
  const keptBySource = groupBy(usable.findings, (finding) => finding.source);
  return {
    liveMode,
    fleet: evidence.fleet,
    heldBack: usable.heldBack,
    errorsIn: errorFinder(settings, options, now),
    guessed: evidence === judged ? null : judged.fleet,
    flagsNamingGuess({ source, varFile }) {
      const known = guessing.get(source);
      return known
        ? flagsNamingGuess(known, varFile ?? known.resources.find((one) => one.varFile)?.varFile)
        : [];
    },
    liveSources:
      liveMode === 'offline' ? null : new Map(states.map((known) => [known.source, liveSourceOf(known)])),
    concurrency: env.concurrency,
    workspacesAround: async ({ source, location }, dir) =>
      workspacesAround(location, dir, (await env.of(source)).stores, liveMode === 'aws'),
    result: {
      schemaVersion: 1,
      now,
      states: reports.sort((left, right) => compareText(left.source, right.source)),
      ...kept,
      notices: [...notices, ...unfinished.notices, ...onRuns, ...kept.notices],
      coverage: coverageOf(states.filter(isOwn), unread, options, [
        ...uncovered,
        ...unconfirmedEdits(ownSubjects, now),
      ]),
      ...(effects && { effects }),
      ...(options.effectDays && { effectDays: options.effectDays }),
    },
    states: evidence.states.map(({ known: { source, location, hash, state, loading }, subjects }) => ({
      source,
      location,
      hash,
      loading,
      format: state.format,
      lineage: state.lineage,
      tool: state.tool,
      readOnly: state.readOnly,
      subjects,
      findings: keptBySource.get(source) ?? [],
    })),
  };
}
