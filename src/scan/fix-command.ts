import { dirname } from 'node:path';
import { cached, groupBy, unique } from '../model/collections.js';
import type { Finding, Repair } from '../model/finding.js';
import { escapeGlob, matchesGlob } from '../model/glob.js';
import type { Resource } from '../model/resource.js';
import { isCopy } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import { shellCommand, shellWord } from '../model/text.js';
import type { Field } from '../model/values.js';
import { witnesses } from '../rules/evidence.js';
import type { Fleet } from '../rules/fleet.js';
import { withAnyKeys, withoutKeys } from '../state/formats/address.js';
import type { KnownState } from './add-context.js';
import { flagsNamingGuess } from './guesses.js';
import type { ScanOptions } from './options.js';

function flag(name: string, value: string | null | undefined): string[] {
  return typeof value === 'string' ? [name, value] : [];
}

/** The flags without which a repair would see other evidence than this scan did. */
function evidenceFlags({ location, configDir }: KnownState, options: ScanOptions): string[] {
  const besideIt =
    location.type === 'file' ? dirname(location.path) : 'dir' in location ? location.dir : null;
  return [
    ...flag('--config-dir', configDir === besideIt ? null : configDir),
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

/** The globs for every instance of an instance's block, and for nothing else. */
function blockGlobs(instance: string, { resources }: KnownState): string[] {
  const glob = withAnyKeys(instance);
  const matches = resources.map(({ address }) => address).filter((address) => matchesGlob(glob, address));
  const own = matches.filter((address) => withoutKeys(address) === withoutKeys(instance));
  // A wildcard crosses dots: module.a[*].x.y also matches module.a[0].module.b[0].x.y.
  return own.length === matches.length ? [glob] : own.map(escapeGlob);
}

/** The literals and missing keys that edits of these fields would set first. */
function slotKeys({ origins }: Resource, fields: readonly Field[]): string[] {
  return fields
    .flatMap((field) => origins?.[field]?.slots.slice(0, 1) ?? [])
    .map(({ file, end, key }) => `${file} ${end} ${key ?? ''}`);
}

/** An edit is made for all the resources that it reaches, or for none. So these globs select them all. */
function editGlobs(known: KnownState): (subject: Subject, repairs: readonly Repair[]) => string[] {
  const blocks = new Map<string, string[]>();
  const wholeBlock = (address: string): string[] =>
    cached(blocks, withAnyKeys(address), () => blockGlobs(address, known));
  let instances: Map<string, Resource[]> | undefined;
  const sharersByFields = new Map<string, Map<string, string[]>>();
  const globsBySlot = (fields: readonly Field[]): Map<string, string[]> => {
    const all = (instances ??= groupBy(known.resources, ({ address }) => withoutKeys(address)));
    const uses = known.resources.flatMap((resource) =>
      slotKeys(resource, fields).map((key) => ({ key, address: resource.address })),
    );
    const toGlobs = (addresses: readonly string[]): string[] =>
      [...groupBy(unique(addresses), withoutKeys)].flatMap(([block, some]) =>
        some.length > 1 && some.length === all.get(block)?.length
          ? wholeBlock(some[0])
          : some.map(escapeGlob),
      );
    return new Map(
      Array.from(
        groupBy(uses, ({ key }) => key),
        ([key, sharers]) => [key, toGlobs(sharers.map(({ address }) => address))],
      ),
    );
  };

  return (subject, repairs) => {
    const edits = repairs.filter(({ target }) => target === 'configuration');
    if (edits.some(({ ignore }) => ignore)) return wholeBlock(subject.address);
    const fields = edits.flatMap(({ changes }) => changes.map(({ field }) => field));
    const bySlot = cached(sharersByFields, fields.join(), () => globsBySlot(fields));
    const globs = unique(slotKeys(subject, fields).flatMap((key) => bySlot.get(key) ?? []));
    return globs.length > 0 ? globs : [escapeGlob(subject.address)];
  };
}

type FixCommand = (
  finding: Pick<Finding, 'rule' | 'address' | 'repairs'>,
  subject: Subject,
) => string | undefined;

/** For the findings of one state: the command that carries out one finding's repairs, and nothing else. */
export function fixCommands(known: KnownState, fleet: Fleet, options: ScanOptions): FixCommand {
  const { source, location, state, isPiped } = known;
  // A pipe's name means nothing to the next command.
  const start = shellCommand(['schedfix', 'repair', isPiped ? '-' : source]);
  const toStore = storeFlags(known).map(shellWord);
  const evidence = evidenceFlags(known, options).map(shellWord);
  const globsOfEdit = editGlobs(known);
  const mayBeOld = isPiped === true || isCopy({ location, format: state.format });

  return ({ rule, address, repairs }, subject) => {
    const toAws = repairs.some(({ target }) => target === 'aws');
    const toConfiguration = repairs.some(({ target }) => target === 'configuration');
    if (repairs.length === 0 || known.needsProgram || (state.readOnly && !toConfiguration)) return undefined;
    const globs = toConfiguration ? globsOfEdit(subject, repairs) : [escapeGlob(address)];
    const account = toAws && subject.accountAssumed ? subject.place.account : options.account;
    return [
      start,
      ...witnesses(subject, fleet, toAws, toConfiguration).map(shellWord),
      `--rule ${rule}`,
      ...globs.map((glob) => `--address ${shellWord(glob)}`),
      ...(repairs.some(({ optIn, onRequest }) => optIn ?? onRequest) ? ['--allow', rule] : []),
      ...(toConfiguration ? ['--write-config'] : toStore),
      ...(toAws && mayBeOld ? ['--via', 'aws'] : []),
      ...flag('--account', account).map(shellWord),
      ...evidence,
      ...flagsNamingGuess(known, subject.varFile),
      ...known.varFlags,
    ].join(' ');
  };
}
