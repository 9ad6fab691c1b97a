import { standsAlone } from '../kinds/index.js';
import { homesOf, placeOf } from '../model/block.js';
import { cached, groupBy, unique } from '../model/collections.js';
import type { Finding, Repair } from '../model/finding.js';
import { escapeGlob, matchesGlob } from '../model/glob.js';
import type { Declared, Resource } from '../model/resource.js';
import { isCopy } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import { shellWord } from '../model/text.js';
import type { Field, FieldValues } from '../model/values.js';
import { varFlagsOf } from '../model/variables.js';
import { witnesses } from '../rules/evidence.js';
import type { Fleet } from '../rules/fleet.js';
import { withAnyKeys, withoutKeys } from '../state/formats/address.js';
import { storeOf } from '../stores/registry.js';
import type { KnownState } from './add-context.js';
import { flagsNamingGuess } from './guesses.js';
import type { ScanOptions } from './options.js';

// An edit is made for all the resources that it reaches, or for none, so a finding's command must select them all.

export interface FixSelection {
  readonly states: readonly KnownState[];
  readonly globs: readonly string[];
}

export type SelectEdit = (subject: Subject, repairs: readonly Repair[]) => FixSelection;

interface Use {
  readonly known: KnownState;
  readonly address: string;
}

/** A command that names more states is of no use to a reader. It then names its own, and is told why that fails. */
const MAX_STATES = 10;

/** The literals, missing keys and blocks that edits of these fields would change. */
function placesOf(resource: Resource, fields: readonly Field[], ignores: boolean): string[] {
  const { origins, block, project } = resource;
  const declared: Declared<FieldValues> = resource.declared;
  // A scan reads no Pulumi program, so equal values in one project are taken to share a place.
  if (project?.isEditable)
    return fields.map((field) => JSON.stringify([project.file, field, declared[field]]));
  const places = fields.flatMap((field) => (origins?.[field] ? homesOf(origins[field]).map(placeOf) : []));
  return ignores && block ? [...places, `${block.file} ${block.end}`] : places;
}

/** One glob for the instances of a block where it matches just these, and else their addresses. */
function globsFor(addresses: readonly string[], { resources }: KnownState): string[] {
  return [...groupBy(unique(addresses), withoutKeys).values()].flatMap((instances) => {
    const glob = withAnyKeys(instances[0]);
    const matches = (): string[] =>
      unique(resources.map(({ address }) => address)).filter((address) => matchesGlob(glob, address));
    return instances.length > 1 && matches().length === instances.length ? glob : instances.map(escapeGlob);
  });
}

export function editSelector(states: readonly KnownState[]): SelectEdit {
  const usesByEdit = new Map<string, Map<string, Use[]>>();
  const globsByUses = new Map<readonly Use[], string[]>();

  return (subject, repairs) => {
    const edits = repairs.filter(({ target }) => target === 'configuration');
    const fields = edits.flatMap(({ changes }) => changes.map(({ field }) => field));
    const ignores = edits.some(({ ignore }) => ignore);
    const byPlace = cached(usesByEdit, `${fields.join()} ${String(ignores)}`, () => {
      const uses = states.flatMap((known) =>
        known.resources.flatMap((resource) =>
          placesOf(resource, fields, ignores).map((place) => ({ place, known, address: resource.address })),
        ),
      );
      const grouped = [...groupBy(uses, ({ place }) => place)];
      return new Map(
        grouped.filter(([, some]) => unique(some.map(({ known }) => known)).length <= MAX_STATES),
      );
    });

    const shared = placesOf(subject, fields, ignores)
      .map((place) => byPlace.get(place))
      .filter((uses) => uses !== undefined);
    const globs = shared.flatMap((uses) =>
      cached(globsByUses, uses, () =>
        [...groupBy(uses, ({ known }) => known)].flatMap(([known, own]) =>
          globsFor(
            own.map(({ address }) => address),
            known,
          ),
        ),
      ),
    );
    return {
      states: unique(shared.flat().map(({ known }) => known)),
      globs: globs.length > 0 ? unique(globs) : [escapeGlob(subject.address)],
    };
  };
}

function flag(name: string, value: string | null | undefined): string[] {
  return typeof value === 'string' ? [name, value] : [];
}

function rootFlags({ location, configDir }: KnownState): string[] {
  const besideIt = storeOf(location).folder?.(location) ?? null;
  return flag('--config-dir', configDir === besideIt ? null : configDir).map(shellWord);
}

/** The flags without which a repair would see other evidence than this scan did. */
function evidenceFlags({ location }: KnownState, options: ScanOptions): string[] {
  return [
    ...flag(
      '--workspace',
      location.type === 'configuration' && options.workspaces !== 'all' ? options.workspaces?.[0] : null,
    ),
    ...flag('--tf-plan', options.tfPlan),
    ...(options.previous ?? []).flatMap((file) => ['--previous', file]),
    ...(options.deep ? ['--deep'] : []),
    ...(options.offline ? ['--offline'] : []),
    ...flag('--data-dir', options.dataDir),
    ...flag('--profile', options.profile),
    ...flag('--region', options.region),
    ...flag('--role-name', options.roleName),
    ...flag('--settings', typeof options.settings === 'string' ? options.settings : null),
  ];
}

function storeFlags({ location, state, isPiped }: KnownState): string[] {
  if (isPiped) return ['--output', 'FILE'];
  if (location.type !== 's3' || state.format === 'pulumi-checkpoint') return [];
  return location.lockTable === false ? ['--no-lock-table'] : ['--lock-table', location.lockTable ?? 'TABLE'];
}

/** An edit of a Pulumi program is previewed in every stack, so its command names the project, and no one stack. */
function wholeProject(source: string): string {
  return source.replace(/^(pulumi:.*)#.*$/, '$1');
}

/** What one stack owes, the program may owe to the stacks that were not scanned too. */
function inAnyStack(glob: string): string {
  return glob.replace(/^urn:pulumi:.*?::/, 'urn:pulumi:*::');
}

type FixCommand = (
  finding: Pick<Finding, 'rule' | 'address' | 'repairs'>,
  subject: Subject,
) => string | undefined;

/** For the findings of one state: the command that carries out one finding's repairs, and nothing else. */
export function fixCommands(
  known: KnownState,
  fleet: Fleet,
  options: ScanOptions,
  selectEdit: SelectEdit,
): FixCommand {
  const { source, location, state, isPiped } = known;
  const toStore = storeFlags(known).map(shellWord);
  const evidence = evidenceFlags(known, options).map(shellWord);
  const globsOfEdit = (subject: Subject, repairs: readonly Repair[]): readonly string[] =>
    selectEdit(subject, repairs).globs;
  const flagsOf = (one: KnownState): string => [...rootFlags(one), ...one.varFlags].join();
  // Variables on the command line are for one root. Without them, each state finds its own inputs again.
  const hasVarFlags = varFlagsOf(options).length > 0;
  const sharingEdit = (subject: Subject, repairs: readonly Repair[]): KnownState[] =>
    selectEdit(subject, repairs).states.filter(
      (other) =>
        other !== known &&
        evidenceFlags(other, options).join() === evidenceFlags(known, options).join() &&
        (flagsOf(other) === flagsOf(known) || !hasVarFlags),
    );
  const mayBeOld = isPiped === true || isCopy({ location, format: state.format });

  return ({ rule, address, repairs }, subject) => {
    const toAws = repairs.some(({ target }) => target === 'aws');
    const toConfiguration = repairs.some(({ target }) => target === 'configuration');
    const toState = !toConfiguration || repairs.some(({ target, removes }) => removes && target === 'state');
    if (repairs.length === 0 || known.needsProgram || known.failure || (state.readOnly && toState))
      return undefined;
    const globs = toConfiguration ? globsOfEdit(subject, repairs) : [escapeGlob(address)];
    const account = toAws && subject.accountAssumed ? subject.place.account : options.account;
    const sharing = toConfiguration ? sharingEdit(subject, repairs) : [];
    const isOneRoot = sharing.every((other) => flagsOf(other) === flagsOf(known));
    const folders = isOneRoot
      ? []
      : [known, ...sharing].flatMap(({ isTiedByBackend, configDir }) => (isTiedByBackend && configDir) || []);
    const targets = [
      // A pipe's name means nothing to the next command.
      isPiped ? '-' : source,
      ...witnesses(subject, fleet, toAws, toConfiguration),
      ...sharing.map((other) => other.source),
      ...folders,
    ];
    const editsProgram =
      toConfiguration && subject.project?.isEditable && !repairs.some(({ ignore }) => ignore);
    const selected = editsProgram && rule === 'owed-edit' ? unique(globs.map(inAnyStack)) : globs;
    return [
      'schedfix repair',
      ...unique(editsProgram ? targets.map(wholeProject) : targets).map(shellWord),
      ...(editsProgram ? ['--all-stacks'] : []),
      `--rule ${rule}`,
      ...(standsAlone(subject.kind) ? ['--kind', subject.kind] : []),
      ...selected.map((glob) => `--address ${shellWord(glob)}`),
      ...(repairs.some(({ optIn, onRequest }) => optIn ?? onRequest) ? ['--allow', rule] : []),
      ...(toConfiguration ? ['--write-config'] : []),
      ...(toState ? toStore : []),
      ...(toAws && mayBeOld ? ['--via', 'aws'] : []),
      ...flag('--account', account).map(shellWord),
      ...(isOneRoot || options.configDir !== undefined ? rootFlags(known) : []),
      ...evidence,
      ...flagsNamingGuess(known, subject.varFile),
      ...(isOneRoot ? known.varFlags : []),
    ].join(' ');
  };
}
