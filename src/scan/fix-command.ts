import { dirname } from 'node:path';
import { cached } from '../model/collections.js';
import type { Finding } from '../model/finding.js';
import { escapeGlob, matchesGlob } from '../model/glob.js';
import { isCopy } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import { shellCommand, shellWord } from '../model/text.js';
import { witnesses } from '../rules/evidence.js';
import type { Fleet } from '../rules/fleet.js';
import { withAnyKeys, withoutKeys } from '../state/formats/address.js';
import type { KnownState } from './add-context.js';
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
  const blocks = new Map<string, string[]>();
  const mayBeOld = isPiped === true || isCopy({ location, format: state.format });

  return ({ rule, address, repairs }, subject) => {
    const toAws = repairs.some(({ target }) => target === 'aws');
    const toConfiguration = repairs.some(({ target }) => target === 'configuration');
    if (repairs.length === 0 || (state.readOnly && !toConfiguration)) return undefined;
    // An edit to a block is made for all of its instances, or for none.
    const globs = toConfiguration
      ? cached(blocks, withAnyKeys(address), () => blockGlobs(address, known))
      : [escapeGlob(address)];
    const account = toAws && subject.accountAssumed ? subject.place.account : options.account;
    return [
      start,
      ...witnesses(subject, fleet, toAws, toConfiguration).map(shellWord),
      `--rule ${rule}`,
      ...globs.map((glob) => `--address ${shellWord(glob)}`),
      ...(repairs.some(({ optIn }) => optIn) ? ['--allow', rule] : []),
      ...(toConfiguration ? ['--write-config'] : toStore),
      ...(toAws && mayBeOld ? ['--via', 'aws'] : []),
      ...flag('--account', account).map(shellWord),
      ...evidence,
    ].join(' ');
  };
}
