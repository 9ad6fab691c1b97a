import { resolve } from 'node:path';
import { ACTION_KINDS, isAction, standsAlone } from '../kinds/index.js';
import type { Adoptee, AdoptionFile, HandoverStep } from '../model/adoption.js';
import { once } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import { matchesGlob } from '../model/glob.js';
import { isComplete, type ScanResult, type StateReport } from '../model/results.js';
import type { Subject } from '../model/subject.js';
import { didYouMean } from '../model/text.js';
import { findOldOwner } from '../scan/old-owner.js';
import { selectsAddress } from '../scan/select.js';
import { checked } from './check.js';
import { scanForForecasts } from './forecasts.js';
import type { AdoptOptions } from './options.js';

export interface AdoptResult extends ScanResult {
  /** The unmanaged actions on the groups and targets that the states mention. With `from`, that state's actions. */
  readonly actions: readonly Adoptee[];
  /** One for each language that they need. */
  readonly files: readonly AdoptionFile[];
  /** With `from`: the state that it names, and what is left to do, in order. */
  readonly handover?: { readonly from: string; readonly steps: readonly HandoverStep[] };
}

type AdoptDraft = Pick<AdoptResult, 'actions' | 'files' | 'handover'> & {
  scanned: ScanResult;
  notes: string[];
};

const WARNINGS: Record<AdoptionFile['language'], string> = {
  hcl: 'Put each block into the root that its comment names, under the provider for its region.',
  'pulumi-import':
    'Import with: pulumi import --file FILE. Then take startTime out of the code that Pulumi prints, where it would go stale.',
  typescript: 'Add the TypeScript to the program that its comments name.',
};

function checkCombination({ from, all, offline, addresses, shard }: AdoptOptions): void {
  const isHandover = from !== undefined;
  const fault = [
    offline &&
      `${isHandover ? 'A handover takes its values from AWS' : 'adopt looks for what only AWS has'}. Leave out --offline.`,
    all &&
      isHandover &&
      '--from takes the actions of one state, and --all those of none. Pass one of the two.',
    all &&
      addresses &&
      '--all adopts what has no address, so it cannot go with --address. Narrow it with --name.',
    isHandover && shard && 'A handover must see both owners, so --from cannot go with --shard.',
  ].find((message) => typeof message === 'string');
  if (fault) throw new SchedfixError('usage', fault);
}

function isNamed({ names }: AdoptOptions, name: string): boolean {
  return names?.some((glob) => matchesGlob(glob, name)) ?? true;
}

/** Throws for a `--name` that no scanned state has, since a typo would otherwise look like a finished handover. */
function checkNames({ names = [] }: AdoptOptions, subjects: readonly Subject[], result: ScanResult): void {
  const held = subjects.filter(isAction).flatMap(({ identity }) => identity?.name ?? []);
  const unmatched = names.find((glob) => !held.some((name) => matchesGlob(glob, name)));
  if (unmatched === undefined) return;
  const advice = isComplete(result)
    ? 'If its handover is over, name the new owner as a target.'
    : 'Not every state could be checked: "schedfix scan" says why.';
  throw new SchedfixError(
    'usage',
    `No scanned action matches --name ${unmatched}.${didYouMean(unmatched, held)} ${advice}`,
  );
}

async function draftAdoption(options: AdoptOptions): Promise<AdoptDraft> {
  const { result, forecasts, states } = await scanForForecasts(
    options,
    options.all ? ACTION_KINDS.filter((kind) => !standsAlone(kind)) : 'mentioned',
  );
  const { actions, files } = (await import('../adopt/unmanaged.js')).adoption(forecasts, {
    subjects: states.flatMap(({ subjects }) => subjects),
    isWanted: (name) => isNamed(options, name),
    tool: options.tool,
  });
  const notes = [
    ...(files.length > 0
      ? ['A state that was not scanned may own these actions already. Check that before you apply.']
      : []),
    ...files.map(({ language }) => WARNINGS[language]),
  ];
  return { scanned: result, actions, files, notes };
}

async function draftHandover(
  from: NonNullable<AdoptOptions['from']>,
  given: AdoptOptions,
): Promise<AdoptDraft> {
  // The old state is read twice, and standard input can be read once.
  const options = { ...given, stdin: given.stdin && once(given.stdin) };
  const { source, lineage, targets } = await findOldOwner(from, options);
  const { result, forecasts, states } = await scanForForecasts(
    { ...options, targets, configDir: undefined },
    'mentioned',
  );
  // A state that two targets reach is scanned under one of its names.
  const namesakes = states.filter((state) => state.lineage !== null && state.lineage === lineage);
  const old =
    states.find((state) => state.source === source) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
  const { error, problems = [] } =
    result.states.find((state) => state.source === (old?.source ?? source)) ?? {};
  if (!old)
    throw new SchedfixError(
      error?.code ?? 'usage',
      `--from ${source}: ${error?.message ?? 'The other targets reach that state under another name. Give --from the name that "schedfix list" shows.'}`,
    );

  // The new owner's folder need not hold anything yet.
  const isEmptyDefault = (state: StateReport): boolean =>
    !options.targets && state.source === '.' && state.error?.code === 'no-states';
  const scanned = { ...result, states: result.states.filter((state) => !isEmptyDefault(state)) };
  checkNames(
    options,
    states.flatMap(({ subjects }) => subjects),
    scanned,
  );

  const entries = await (await import('../scan/entry-places.js')).entryPlaces(old);
  const known = new Set(old.subjects.map(({ address }) => address));
  const unreadable = problems.flatMap(({ address }) =>
    address === undefined || known.has(address) ? [] : address,
  );
  const { steps, ...draft } = (await import('../adopt/handover.js')).handover(
    forecasts,
    {
      old: { ...old, unreadable, entries },
      others: states.filter((state) => state !== old),
      isWanted: (name, address) => isNamed(options, name) && selectsAddress(options, address),
      tool: options.tool ?? 'terraform',
    },
    result.now,
  );
  return { ...draft, scanned, handover: { from: old.source, steps } };
}

/**
 * Gives code that takes over the actions which no scanned state manages, or with `from` those of one state.
 * It writes nothing but `output`.
 */
export async function adopt(options: AdoptOptions = {}): Promise<AdoptResult> {
  const { from, output, cwd = '.' } = await checked(options);
  checkCombination(options);
  const { scanned, notes, ...draft } = await (from === undefined
    ? draftAdoption(options)
    : draftHandover(from, options));

  const [file, other] = draft.files;
  if (output !== undefined && other)
    throw new SchedfixError(
      'usage',
      `These actions need ${draft.files.map(({ language }) => language).join(' and ')}, which one file cannot hold. Narrow them with --name, or leave out --output.`,
    );
  if (output !== undefined && file)
    await (await import('../apply/write-file.js')).createFile(output, resolve(cwd, output), file.text);

  const leftOut = draft.actions.flatMap(({ name, target, skipped }) =>
    skipped === null ? [] : `${name}${target && ` on ${target}`} is left out. ${skipped}`,
  );
  return {
    ...scanned,
    findings: [],
    notices: [...scanned.notices, ...[...leftOut, ...notes].map((message) => ({ message }))],
    ...draft,
  };
}
