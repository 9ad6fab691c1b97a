// From a migration's steps to its plan.
import { changesByEntries } from '../change/change.js';
import { listedActions } from '../forecast/list.js';
import { Chooser, type CheckedStep, type Proposal } from '../migrate/choose.js';
import { migrationIntents } from '../migrate/intents.js';
import { assembleUnits } from '../migrate/units.js';
import { unmatchedSteps } from '../migrate/unmatched.js';
import { SchedfixError, type ErrorCode } from '../model/errors.js';
import type { Finding } from '../model/finding.js';
import { ALLOWANCES, type Allowance, type Entry, type PlanOrigin } from '../model/plan.js';
import { isComplete, type Notice, type ScanResult } from '../model/results.js';
import { isInShard } from '../model/shard.js';
import { didYouMean } from '../model/text.js';
import { ACTION_FIELDS } from '../model/values.js';
import { draftEditsFor } from '../sources/draft.js';
import { selectsAddress, unmatchedAddresses } from '../scan/select.js';
import { surveyForPlan, toPlanResult, type Planned, type PlanOptions } from './survey.js';

export interface MigrationChoices extends Omit<PlanOptions, 'allow'> {
  readonly allow?: readonly Allowance[];
}

function checkChoices({ allow = [], via, refreshOnly, offline, startTime }: MigrationChoices): void {
  const unknown = allow.find((name) => !ALLOWANCES.includes(name));
  const [refusal] = [
    unknown !== undefined &&
      `A migration's --allow takes ${ALLOWANCES.join(', ')}, and not "${unknown}".${didYouMean(unknown, ALLOWANCES)}`,
    offline && 'A migration needs live values. Leave out --offline.',
    via === 'state' &&
      'A migration cannot go --via state, since a refresh would bring the old start back. To change AWS only through your pipeline, take the configuration diff from --dry-run.',
    refreshOnly && 'With --refresh-only nothing would be migrated. Leave it out.',
    startTime === 'next' &&
      'A migration writes only the starts that its steps call for. Leave out --start-time.',
  ].filter((message) => typeof message === 'string');
  if (refusal) throw new SchedfixError('usage', refusal);
}

/** An action that lacks only its edit has no write to AWS, on which its notes would stand. */
function editOnlyNotices(proposals: readonly Proposal[]): Notice[] {
  return proposals
    .filter(({ changes, owed }) => changes.length === 0 && owed.length > 0)
    .flatMap(({ action: { source, address }, end }) =>
      (end?.notes ?? []).map((note) => ({ message: `${address} in ${source}: ${note}` })),
    );
}

function mergeNotices(entries: readonly Entry[]): Notice[] {
  if (!entries.some(({ type }) => type === 'configuration')) return [];
  return [
    {
      message:
        'Merge the configuration edits before the next apply, which would otherwise undo the migration.',
    },
  ];
}

/** A name that matches nothing is an error, unless a state that was not read in full may hold its action. */
function checkMatched(code: ErrorCode, unmatched: readonly string[], { states }: ScanResult): void {
  if (unmatched.length === 0 || !isComplete({ states })) return;
  const optional = code === 'usage' ? '' : ' A step that may match nothing takes "optional: true".';
  throw new SchedfixError(code, `${unmatched.join(' ')} "schedfix list" shows the names.${optional}`);
}

function unmatchedNotices(unmatched: readonly string[]): Notice[] {
  if (unmatched.length === 0) return [];
  const message = `Nothing is planned, since a state that was not checked in full may hold what is missing here. Mend that state first. ${unmatched.join(' ')}`;
  return [{ message }];
}

/** Whether a finding is of an edit that an earlier run left owed, and that this migration neither makes nor holds back. */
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

export async function surveyAndMigrate(
  steps: readonly CheckedStep[],
  origin: PlanOrigin,
  options: MigrationChoices,
): Promise<Planned> {
  checkChoices(options);
  const { allow = [], shard } = options;
  // Which shard a state is in depends on its unit, which is known only once the whole fleet is planned.
  const { surveyed, context } = await surveyForPlan({ ...options, shard: undefined });
  const { now } = context;
  const chooser = new Chooser(steps, now);
  const forecasts = surveyed.fleet.forecasts();
  const proposals: Proposal[] = [];
  for (const forecast of forecasts)
    proposals.push(
      ...(await chooser.proposalsOn(forecast, ({ address }) => selectsAddress(options, address))),
    );
  const intents = proposals.map((proposal) => migrationIntents(proposal, allow, now));
  const edits = await draftEditsFor(
    intents.flatMap(({ source }) => source ?? []),
    surveyed,
    options,
  );
  const { entries, heldBack, pendingEdits, unitOf } = assembleUnits(intents, surveyed.states, {
    ...context,
    edits,
    guesses: surveyed.guesses,
    allowsUnedited: allow.includes('unedited-source'),
  });

  const rows = forecasts.flatMap(listedActions);
  const addresses = rows.flatMap(({ address }) => address ?? []);
  const [inSteps, inFlags] = [
    unmatchedSteps(steps, rows),
    unmatchedAddresses(options, addresses, 'scheduled action'),
  ];
  checkMatched('invalid-migration', inSteps, surveyed.result);
  checkMatched('usage', inFlags, surveyed.result);
  const unmatched = [...inSteps, ...inFlags];

  const isOwn = ({ source }: { source: string }): boolean => isInShard(unitOf(source), shard);
  const isOwed = owedBeside(proposals);
  const own = {
    origin,
    entries: unmatched.length > 0 ? [] : entries.filter(isOwn),
    heldBack: heldBack.filter(isOwn),
    pendingEdits: unmatched.length > 0 ? [] : pendingEdits.filter(isOwn),
  };
  const changes = changesByEntries(own.entries, now);
  const result = toPlanResult(surveyed, own, options, changes);
  const hidden = {
    findings: result.hidden?.findings.filter(isOwed).filter(isOwn) ?? [],
    resources: result.hidden?.resources ?? 0,
    ...(shard && { inOtherShards: proposals.filter(({ action }) => !isOwn(action)).length }),
  };
  return {
    survey: surveyed,
    changes,
    result: {
      ...result,
      states: result.states.filter(isOwn),
      // A migration looks for no findings, but must not call a source done that lacks an earlier one's edits.
      findings: result.findings.filter(isOwed).filter(isOwn),
      suppressed: { ignored: 0, baselined: 0 },
      hidden: hidden.findings.length > 0 || hidden.resources || hidden.inOtherShards ? hidden : undefined,
      notices: [
        ...result.notices,
        ...unmatchedNotices(unmatched),
        ...chooser.notices(),
        ...editOnlyNotices(proposals.filter(({ action }) => isOwn(action))),
        ...mergeNotices(own.entries),
      ],
    },
  };
}
