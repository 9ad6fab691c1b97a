import type { RunOptions } from '../../library/runs.js';
import type { ScanOptions } from '../../library/scans.js';
import { SchedfixError } from '../../model/errors.js';
import { ALLOWANCES } from '../../model/plan.js';
import type { Shard } from '../../model/shard.js';
import type { VarFlag } from '../../model/variables.js';
import { RECHECK_FLAGS, type ACCESS_FLAGS, type Args, type SCAN_FLAGS, type WRITE_FLAGS } from './flags.js';
import type { Terminal } from './terminal.js';

function toShard(given: string | undefined): Shard | undefined {
  if (given === undefined) return undefined;
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(given) ?? [];
  if (!index || !count)
    throw new SchedfixError('usage', `--shard takes I/N, such as 2/4, and not "${given}".`);
  return { index: Number(index), count: Number(count) };
}

function toVariable(given: string): VarFlag {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(given) ?? [];
  // The error does not quote the argument, which may be a secret.
  if (name === undefined) throw new SchedfixError('usage', '--var takes NAME=VALUE, such as --var size=3.');
  return { name, value };
}

/** Keeps `--var` and `--var-file` in the order typed: as in Terraform, the later flag wins. */
function toVarFlags(args: Args<typeof SCAN_FLAGS>): VarFlag[] {
  const pending: Partial<Record<string, VarFlag[]>> = {
    'var-file': args['var-file']?.map((file) => ({ file })),
    var: args.var?.map(toVariable),
  };
  return (args.flagOrder ?? []).flatMap((flag) => pending[flag]?.shift() ?? []);
}

function commonOptions(
  args: Args<typeof ACCESS_FLAGS>,
  { signal, onEvent, stdin, mfaCode }: Terminal,
): RunOptions {
  const { region, profile, settings, concurrency } = args;
  return {
    region,
    profile,
    settings,
    concurrency,
    dataDir: args['data-dir'],
    roleName: args['role-name'],
    lockTable: args['lock-table'],
    shard: toShard(args.shard),
    signal,
    onEvent,
    stdin,
    mfaCode,
  };
}

export function scanOptions(
  targets: readonly string[],
  args: Args<typeof SCAN_FLAGS>,
  terminal: Terminal,
): ScanOptions {
  const { offline, account, previous, deep, now } = args;
  if (args['all-workspaces'] && args.workspace)
    throw new SchedfixError('usage', 'Pass --workspace or --all-workspaces, not both.');
  if (args['all-stacks'] && args.stack)
    throw new SchedfixError('usage', 'Pass --stack or --all-stacks, not both.');
  return {
    ...commonOptions(args, terminal),
    targets: targets.length > 0 ? targets : undefined,
    offline,
    account,
    previous,
    deep,
    now,
    liveFrom: args['live-from'],
    configDir: args['config-dir'],
    tfPlan: args['tf-plan'],
    vars: toVarFlags(args),
    rules: args.rule,
    skipRules: args['skip-rule'],
    addresses: args.address,
    minSeverity: args['min-severity'],
    strict: args.strict,
    workspaces: args['all-workspaces'] ? 'all' : args.workspace,
    stacks: args['all-stacks'] ? 'all' : args.stack,
  };
}

export function runOptions(
  args: Args<typeof ACCESS_FLAGS & typeof WRITE_FLAGS>,
  terminal: Terminal,
): RunOptions {
  return { ...commonOptions(args, terminal), maxFailures: args['max-failures'] };
}

export function recheckOptions(args: Args<typeof RECHECK_FLAGS>): Pick<RunOptions, 'allow' | 'vars'> {
  const unknown = args.allow?.find((name) => !ALLOWANCES.some((known) => known === name));
  if (unknown !== undefined)
    throw new SchedfixError(
      'usage',
      `Here --allow takes ${ALLOWANCES.join(', ')}, and not "${unknown}". A rule is allowed when the plan is made.`,
    );
  return { allow: args.allow, vars: args.var?.map(toVariable) };
}
