// From a migration's steps to its plan.
import { listedActions } from '../forecast/list.js';
import { Chooser, type Migration } from '../migrate/choose.js';
import { withGuessedHeld } from '../migrate/guessed.js';
import { migrationIntents } from '../migrate/intents.js';
import { changesThrough, judgedAhead, waitingPauses } from '../migrate/later.js';
import { mergeNotices, proposalNotices } from '../migrate/notices.js';
import { isIdle, withTwinsAlike, type Proposal } from '../migrate/proposal.js';
import { recordChanges } from '../migrate/record-entry.js';
import { assembleUnits, type Assembled } from '../migrate/units.js';
import { unmatchedSteps } from '../migrate/unmatched.js';
import { proposalViaAws } from '../migrate/via-aws.js';
import { proposalViaSource } from '../migrate/via-source.js';
import { SchedfixError, type ErrorCode } from '../model/errors.js';
import type { Finding, RuleId } from '../model/finding.js';
import { ALLOWANCES, type Allowance } from '../model/plan.js';
import { isComplete, type Notice, type ScanResult } from '../model/results.js';
import { isInShard } from '../model/shard.js';
import { didYouMean } from '../model/text.js';
import { ACTION_FIELDS } from '../model/values.js';
import { selectsAddress, unmatchedAddresses } from '../scan/select.js';
import type { FleetScan } from '../scan/scan-fleet.js';
import { draftEditsFor } from '../sources/draft.js';
import { openMigration, recordedAround, type MigrationInput } from './migration-input.js';
import {
  lockTableNotices,
  planContext,
  scanForPlan,
  toPlanResult,
  type Planned,
  type PlanOptions,
} from './scan-for-plan.js';

export interface MigrationChoices extends Omit<PlanOptions, 'allow'> {
  readonly allow?: readonly Allowance[];
}

/** The rules whose findings a migration tells of. */
const RULES_READ: readonly RuleId[] = ['owed-edit', 'apply-resets-capacity'];

function checkChoices({ allow = [], via, refreshOnly, offline, startTime }: MigrationChoices): void {
  const unknown = allow.find((name) => !ALLOWANCES.includes(name));
  const [refusal] = [
    unknown !== undefined &&
      `A migration's --allow takes ${ALLOWANCES.join(', ')}, and not "${unknown}".${didYouMean(unknown, ALLOWANCES)}`,
    offline &&
      via !== 'source' &&
      'A migration needs live values. Leave out --offline, or add --via source to edit only the source.',
    via === 'state' &&
      'A migration cannot go --via state, since a refresh would bring the old start back. To change AWS only through your pipeline, use --via source.',
    via === 'source' &&
      allow.includes('unedited-source') &&
      '--via source does nothing but edit the source. Leave out --allow unedited-source.',
    refreshOnly && 'With --refresh-only nothing would be migrated. Leave it out.',
    startTime === 'next' &&
      'A migration writes only the starts that its steps call for. Leave out --start-time.',
  ].filter((message) => typeof message === 'string');
  if (refusal) throw new SchedfixError('usage', refusal);
}

/** A name that matches nothing is an error, unless a state that was not read in full may hold its action. */
export function checkMatched(code: ErrorCode, unmatched: readonly string[], { states }: ScanResult): void {
  if (unmatched.length === 0 || !isComplete({ states })) return;
  const optional = code === 'usage' ? '' : ' A step that may match nothing takes "optional: true".';
  throw new SchedfixError(code, `${unmatched.join(' ')} "schedfix list" shows the names.${optional}`);
}

/** Throws for a name that matches no action. If a state was not read and may hold the action, returns the complaints instead. */
function checkNames(
  migration: Migration,
  { fleet, guessed, result }: FleetScan,
  options: MigrationChoices,
): string[] {
  const rows = [...fleet.forecasts(), ...(guessed?.forecasts() ?? [])].flatMap(listedActions);
  const addresses = rows.flatMap(({ address }) => address ?? []);
  const [inSteps, inFlags] = [
    unmatchedSteps(migration, rows),
    unmatchedAddresses(options, addresses, 'scheduled action'),
  ];
  checkMatched('invalid-migration', inSteps, result);
  checkMatched('usage', inFlags, result);
  return [...inSteps, ...inFlags];
}

function unmatchedNotices(unmatched: readonly string[]): Notice[] {
  if (unmatched.length === 0) return [];
  const message = `Nothing is planned, since a state that was not checked in full may hold what is missing here. Mend that state first. ${unmatched.join(' ')}`;
  return [{ message }];
}

/**
 * Whether a finding reports a source edit that an earlier run left undone, and that this migration neither makes nor holds
 * back.
 */
function owedBeside(
  proposals: readonly Proposal[],
): (
  finding: Pick<Finding<string>, 'rule' | 'source' | 'address'> & Partial<Pick<Finding, 'field'>>,
) => boolean {
  const taken = new Set(
    proposals.flatMap(({ action: { source, address }, changes, owed, objections }) => {
      const fields = objections.length > 0 ? ACTION_FIELDS : [...changes, ...owed].map(({ field }) => field);
      return ['', ...fields].map((field) => `${source} ${address} ${field}`);
    }),
  );
  return ({ rule, source, address, field }) =>
    rule === 'owed-edit' && !taken.has(`${source} ${address} ${field ?? ''}`);
}

/** What the steps would make of the actions in each root whose inputs are guessed, if the guess were right. */
async function guessedProposals(
  chooser: Chooser,
  { guessed, flagsNamingGuess }: FleetScan,
  options: MigrationChoices,
): Promise<Proposal[]> {
  const proposals: (Proposal | null)[] = [];
  for (const forecast of guessed?.forecasts() ?? [])
    for (const action of forecast.family.actions)
      if (selectsAddress(options, action.address) && flagsNamingGuess(action).length > 0)
        proposals.push(await proposalViaSource(action, forecast, chooser, options.allow ?? []));
  return proposals.filter((proposal) => proposal !== null);
}

/** What the steps make of each action that they select, in every shard, and the entries that carry it out. */
export async function planMigration(
  chooser: Chooser,
  fleetScan: FleetScan,
  options: MigrationChoices,
): Promise<Assembled & { readonly proposals: readonly Proposal[] }> {
  const { allow = [], via } = options;
  const context = { ...planContext(fleetScan, options), allow };
  const { states, flagsNamingGuess } = fleetScan;
  const sure: Proposal[] = [];
  for (const forecast of fleetScan.fleet.forecasts()) {
    chooser.noteUnmanaged(forecast);
    const own: Proposal[] = [];
    for (const action of forecast.family.actions.filter(({ address }) => selectsAddress(options, address))) {
      const proposal = await (via === 'source'
        ? proposalViaSource(action, forecast, chooser, allow)
        : proposalViaAws(action, forecast, chooser));
      if (proposal) own.push(proposal);
    }
    sure.push(...judgedAhead(forecast, withTwinsAlike(own), context));
  }
  const guessed = via === 'source' ? await guessedProposals(chooser, fleetScan, options) : [];
  const proposals = withGuessedHeld(sure, guessed, flagsNamingGuess);
  const intents = proposals.flatMap((proposal) =>
    isIdle(proposal) ? [] : migrationIntents(proposal, context),
  );
  const edits = await draftEditsFor(
    intents.flatMap(({ source }) => source ?? []),
    fleetScan,
    options,
  );
  const allowsUnedited = allow.includes('unedited-source');
  return {
    proposals,
    ...assembleUnits(intents, states, { ...context, edits, flagsNamingGuess, allowsUnedited }),
  };
}

export async function scanAndMigrate(input: MigrationInput, options: MigrationChoices): Promise<Planned> {
  checkChoices(options);
  const { origin, record } = input;
  const { allow = [], shard } = options;
  // Which shard a state is in depends on its unit, which is known only once the whole fleet is planned.
  const { fleetScan, context } = await scanForPlan(
    { ...options, shard: undefined },
    { recorded: recordedAround(input), only: RULES_READ },
  );
  const migration = await openMigration(input, fleetScan, options);
  const chooser = new Chooser(migration, context.now);
  const { proposals, unitOf, ...all } = await planMigration(chooser, fleetScan, options);

  const unmatched = checkNames(migration, fleetScan, options);

  const isOwn = ({ source }: { source: string }): boolean => isInShard(unitOf(source), shard);
  const isPlanned = (item: { source: string }): boolean => unmatched.length === 0 && isOwn(item);
  const entries = all.entries.filter(isPlanned);
  const accepted = all.accepted.filter(({ action }) => isPlanned(action));
  const settled = [...accepted, ...proposals.filter((one) => isIdle(one) && isPlanned(one.action))];
  const isRecorded = context.writeConfig === true || settled.some(({ isRelative }) => isRelative);
  const stamp = { steps: chooser.hash, recordedAt: new Date().toISOString() };
  const recorded = isRecorded ? recordChanges(settled, entries, unitOf, stamp) : [];
  const content = {
    origin,
    entries,
    heldBack: all.heldBack.filter(isOwn),
    pendingEdits: all.pendingEdits.filter(isPlanned),
    ...(record && recorded.length > 0 && { record: { file: record.file, changes: recorded } }),
  };

  const changes = changesThrough(entries, accepted, { ...context, allow });
  const waiting = waitingPauses(accepted, { ...context, allow });

  const result = toPlanResult(fleetScan, content, options, changes);
  const isOnlyWaiting = (source: string): boolean =>
    waiting.some((one) => one.source === source) && entries.every(({ type }) => type !== 'state');
  const isOwed = owedBeside(proposals.filter((one) => !isIdle(one)));
  const elsewhere = proposals.filter((one) => !isIdle(one) && !isOwn(one.action));
  const hidden = {
    findings: result.hidden?.findings.filter(isOwed).filter(isOwn) ?? [],
    resources: result.hidden?.resources ?? 0,
    ...(shard && { inOtherShards: elsewhere.length }),
  };
  return {
    scanFleet: fleetScan,
    changes,
    result: {
      ...result,
      ...(waiting.length > 0 && { waiting }),
      states: result.states.filter(isOwn),
      // A migration reports no findings, except the source edits that an earlier migration left undone.
      findings: result.findings.filter(isOwed).filter(isOwn),
      suppressed: { ignored: 0, baselined: 0 },
      hidden: hidden.findings.length > 0 || hidden.resources || hidden.inOtherShards ? hidden : undefined,
      notices: [
        ...result.notices,
        ...lockTableNotices(fleetScan.states.filter(({ source }) => isOnlyWaiting(source))),
        ...unmatchedNotices(unmatched),
        ...chooser.notices(),
        ...proposalNotices(
          proposals.filter(({ action }) => isOwn(action)),
          result.findings,
        ),
        ...mergeNotices(entries, options),
      ],
    },
  };
}
