import { dirname } from 'node:path';
import type { Finding } from '../model/finding.js';
import { isCopy } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import { shellCommand } from '../model/text.js';
import type { KnownState } from './add-context.js';
import type { ScanOptions } from './options.js';

const INSTANCE_KEY = /\[(\d+|"(?:[^"\\]|\\.)*")\]/g;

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
    ...flag('--profile', options.profile),
    ...flag('--region', options.region),
    ...flag('--role-name', options.roleName),
    ...flag('--settings', typeof options.settings === 'string' ? options.settings : null),
  ];
}

function storeFlags({ location, state }: KnownState): string[] {
  if (location.type === 'stdin') return ['--output', 'FILE'];
  if (location.type !== 's3' || state.format === 'pulumi-checkpoint') return [];
  return location.lockTable === false ? ['--no-lock-table'] : ['--lock-table', location.lockTable ?? 'TABLE'];
}

/** The command that carries out one finding's repairs, and nothing else. */
export function fixCommand(
  { rule, address, repairs }: Pick<Finding, 'rule' | 'address' | 'repairs'>,
  subject: Subject,
  known: KnownState,
  options: ScanOptions,
): string | undefined {
  const [toAws, toConfiguration] = ['aws', 'configuration'].map((name) =>
    repairs.some(({ target }) => target === name),
  );
  if (repairs.length === 0 || (known.state.readOnly && !toConfiguration)) return undefined;
  const { source, location, state } = known;
  const target = /^-./.test(source) ? `./${source}` : source;
  // An edit to a block is made for all of its instances, or for none.
  const selection = toConfiguration ? address.replace(INSTANCE_KEY, '[*]') : address;
  return shellCommand([
    ...['schedfix', 'repair', target, '--rule', rule, '--address', selection],
    ...(repairs.some(({ optIn }) => optIn) ? ['--allow', rule] : []),
    ...(toConfiguration ? ['--write-config'] : storeFlags(known)),
    ...(toAws && isCopy({ location, format: state.format }) ? ['--via', 'aws'] : []),
    ...flag('--account', toAws && subject.accountAssumed ? subject.place.account : options.account),
    ...evidenceFlags(known, options),
  ]);
}
