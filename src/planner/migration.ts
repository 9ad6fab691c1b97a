// From a migration's steps to its plan.
import { Chooser, type StepFunction } from '../migrate/choose.js';
import { migrationIntents } from '../migrate/intents.js';
import { assembleUnits } from '../migrate/units.js';
import { SchedfixError } from '../model/errors.js';
import type { MigrationStep } from '../model/migration.js';
import { ALLOWANCES, type Allowance, type Entry, type PlanOrigin } from '../model/plan.js';
import type { Notice, PlanResult } from '../model/results.js';
import { isInShard } from '../model/shard.js';
import { didYouMean } from '../model/text.js';
import { draftEditsFor } from '../sources/draft.js';
import { selectsAddress } from '../scan/select.js';
import type { Survey } from '../scan/survey.js';
import { surveyForPlan, toPlanResult, type PlanOptions } from './survey.js';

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

function mergeNotices(entries: readonly Entry[]): Notice[] {
  if (!entries.some(({ type }) => type === 'configuration')) return [];
  return [
    {
      message:
        'Merge the configuration edits before the next apply, which would otherwise undo the migration.',
    },
  ];
}

export async function surveyAndMigrate(
  steps: readonly (MigrationStep | StepFunction)[],
  origin: PlanOrigin,
  options: MigrationChoices,
): Promise<{ survey: Survey; result: PlanResult }> {
  checkChoices(options);
  const { allow = [], shard } = options;
  // Which shard a state is in depends on its unit, which is known only once the whole fleet is planned.
  const { surveyed, context } = await surveyForPlan({ ...options, shard: undefined });
  const { now } = context;
  const chooser = new Chooser(steps, now);
  const intents = surveyed.fleet
    .forecasts()
    .flatMap((forecast) => chooser.proposalsOn(forecast, ({ address }) => selectsAddress(options, address)))
    .map((proposal) => migrationIntents(proposal, allow, now));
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

  const isOwn = ({ source }: { source: string }): boolean => isInShard(unitOf(source), shard);
  const own = {
    origin,
    entries: entries.filter(isOwn),
    heldBack: heldBack.filter(isOwn),
    pendingEdits: pendingEdits.filter(isOwn),
  };
  const result = toPlanResult(surveyed, own, options);
  return {
    survey: surveyed,
    result: {
      ...result,
      states: result.states.filter(isOwn),
      findings: [],
      notices: [...result.notices, ...chooser.notices(), ...mergeNotices(own.entries)],
    },
  };
}
