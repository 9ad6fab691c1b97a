import type { InferredOptionTypes, Options } from 'yargs';
import { SchedfixError } from '../../model/errors.js';
import { SEVERITIES } from '../../model/finding.js';
import type { Shard } from '../../model/shard.js';

export type Flags = Record<string, Options>;
export type Args<F extends Flags> = InferredOptionTypes<F>;

export function text(describe: string): { type: 'string'; requiresArg: true; describe: string } {
  return { type: 'string', requiresArg: true, describe };
}

export function repeatable(describe: string): {
  type: 'string';
  array: true;
  requiresArg: true;
  describe: string;
} {
  return { ...text(`${describe} (repeatable)`), array: true };
}

export function toggle(describe: string): { type: 'boolean'; describe: string } {
  return { type: 'boolean', describe };
}

export function amount(describe: string): { type: 'number'; requiresArg: true; describe: string } {
  return { type: 'number', requiresArg: true, describe };
}

export function oneOf<const C extends readonly string[]>(
  choices: C,
  describe: string,
): { choices: C; requiresArg: true; describe: string } {
  return { choices, requiresArg: true, describe };
}

function inGroup<F extends Flags>(group: string, flags: F): F {
  return Object.fromEntries(Object.entries(flags).map(([name, flag]) => [name, { ...flag, group }])) as F;
}

export function toShard(given: string | undefined): Shard | undefined {
  if (given === undefined) return undefined;
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(given) ?? [];
  if (!index || !count)
    throw new SchedfixError('usage', `--shard takes I/N, such as 2/4, and not "${given}".`);
  return { index: Number(index), count: Number(count) };
}

export const ACCESS_FLAGS = inGroup('AWS and the fleet:', {
  region: text('The region of resources whose state names none'),
  profile: text('The AWS profile to use'),
  'role-name': text("Assume this role in each resource's account"),
  settings: text('The settings file [default: schedfix.yaml]'),
  'lock-table': text("The S3 backend's DynamoDB lock table; --no-lock-table if it has none"),
  shard: text('Take part I of N of the fleet, as I/N'),
  concurrency: amount('How many states or regions to work on at once [default: 8]'),
});

export const SCAN_FLAGS = {
  ...inGroup('Evidence:', {
    offline: toggle('Judge from state and configuration alone'),
    'live-from': repeatable('Take live values from saved AWS CLI output'),
    account: text('The account of resources that have no ARN'),
    'config-dir': text('The Terraform configuration [default: beside the state]'),
    'tf-plan': text('Declared values from "terraform show -json" of a plan'),
    previous: repeatable('An earlier version of the state'),
    deep: toggle('Also read scaling history and earlier state versions'),
    now: text('Judge as of this instant; never for a run that writes'),
  }),
  ...inGroup('Selection:', {
    rule: repeatable('Use only this rule'),
    'skip-rule': repeatable('Leave out this rule'),
    address: repeatable('Only resources that match; * is the wildcard'),
    'min-severity': oneOf(SEVERITIES, 'Leave out less severe findings'),
    workspace: repeatable('The workspace of a terraform:, tofu: or terragrunt: target'),
    stack: repeatable('The stack of a pulumi: target'),
    'all-stacks': toggle('Every stack of a pulumi: target'),
  }),
  ...ACCESS_FLAGS,
};

export const WRITE_FLAGS = inGroup('Writing:', {
  yes: { ...toggle('Do not ask for confirmation'), alias: 'y' },
  'data-dir': text('Where journals and backups go [default: .schedfix]'),
  'max-failures': amount('Begin no more states once this many have failed'),
});

export const LIMIT_FLAG = inGroup('Writing:', {
  limit: amount('Apply this many states, and leave the rest for later'),
});
