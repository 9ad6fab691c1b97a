import type { InferredOptionTypes, Options } from 'yargs';
import { OPT_IN_KINDS } from '../../kinds/index.js';
import { EFFECT_DAYS } from '../../model/effect.js';
import { SEVERITIES } from '../../model/finding.js';

export type Flags = Record<string, Options>;
export type Args<F extends Flags> = InferredOptionTypes<F> & {
  /** The names of the flags as they were typed, which yargs does not keep in order. */
  readonly flagOrder?: readonly string[];
};

/** Help shows no types, so the description of a flag that takes a value starts with what it takes. */
function taking(
  value: string,
  purpose: string,
  fallback?: string | number,
): { requiresArg: true; describe: string } {
  const describe = `${value}: ${purpose}${fallback === undefined ? '' : ` [default: ${fallback}]`}`;
  return { requiresArg: true, describe };
}

type Valued<T> = T & ReturnType<typeof taking>;

export function text(value: string, purpose: string, fallback?: string): Valued<{ type: 'string' }> {
  return { type: 'string', ...taking(value, purpose, fallback) };
}

export function repeatable(value: string, purpose: string): Valued<{ type: 'string'; array: true }> {
  return { ...text(value, `${purpose} (repeatable)`), array: true };
}

export function toggle(describe: string): { type: 'boolean'; describe: string } {
  return { type: 'boolean', describe };
}

export function amount(purpose: string, fallback?: number): Valued<{ type: 'number' }> {
  return { type: 'number', ...taking('N', purpose, fallback) };
}

export function oneOf<const C extends readonly string[]>(
  choices: C,
  purpose: string,
  fallback?: C[number],
): Valued<{ choices: C }> {
  return { choices, ...taking(choices.join('|'), purpose, fallback) };
}

function inGroup<F extends Flags>(group: string, flags: F): F {
  return Object.fromEntries(Object.entries(flags).map(([name, flag]) => [name, { ...flag, group }])) as F;
}

/** Flags that a command's help leaves out, since they do not change what it shows. Scripts may still pass them. */
export function unlisted<F extends Flags>(flags: F): F {
  return Object.fromEntries(
    Object.entries(flags).map(([name, flag]) => [name, { ...flag, hidden: true }]),
  ) as F;
}

export function without<F extends Flags, Name extends keyof F>(flags: F, omitted: Name): Omit<F, Name> {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => name !== omitted)) as Omit<F, Name>;
}

export const ACCESS_FLAGS = inGroup('AWS and the fleet:', {
  region: text('REGION', 'the region of resources whose state names none'),
  profile: text('NAME', 'the AWS profile to use'),
  'role-name': text('NAME', "assume this role in each resource's account"),
  settings: text('FILE', 'the settings file', 'schedfix.yaml'),
  'data-dir': text('DIR', 'a folder or s3://BUCKET/PREFIX/ for journals and backups', '.schedfix'),
  'lock-table': text('NAME', "the S3 backend's DynamoDB lock table; --no-lock-table if it has none"),
  shard: text('I/N', 'take one of N stable parts of the fleet'),
  concurrency: amount(
    'how many states or regions to work on at once [default: 8; more for small reads, and across accounts]',
  ),
});

const RULE_FLAGS = inGroup('Selection:', {
  rule: repeatable('RULE', 'use only this rule'),
  'skip-rule': repeatable('RULE', 'leave out this rule'),
  'min-severity': oneOf(SEVERITIES, 'leave out less severe findings'),
});

export const SCAN_FLAGS = {
  ...inGroup('Evidence:', {
    offline: toggle('Judge from state and configuration alone'),
    'live-from': repeatable('FILE', 'take live values from saved AWS CLI output'),
    account: text('ID', 'the account of resources that have no ARN'),
    'config-dir': text('DIR', 'the Terraform configuration', 'beside the state'),
    'tf-plan': text('FILE', 'declared values from "terraform show -json" of a plan'),
    'var-file': repeatable('FILE', "as Terraform's -var-file, for one root module"),
    var: repeatable('NAME=VALUE', "as Terraform's -var"),
    previous: repeatable('FILE', 'an earlier version of the state'),
    deep: toggle('Also read scaling history and earlier state versions'),
    strict: toggle('Exit 1 if a needed value is unknown, or something was left unread'),
    now: text('ISO', 'judge as of this instant; never for a run that writes'),
  }),
  ...inGroup('Selection:', {
    address: repeatable('GLOB', 'only resources that match; * is the wildcard'),
    workspace: repeatable('NAME', 'the workspace of a terraform:, tofu: or terragrunt: target'),
    'all-workspaces': toggle('Every workspace of such a target'),
    stack: repeatable('NAME', 'the stack of a pulumi: target'),
    'all-stacks': toggle('Every stack of a pulumi: target'),
  }),
  ...RULE_FLAGS,
  ...ACCESS_FLAGS,
};

/** For the commands that scan, and show neither findings nor the commands that repair them. */
export const READ_FLAGS = {
  ...SCAN_FLAGS,
  ...unlisted({ ...RULE_FLAGS, 'lock-table': ACCESS_FLAGS['lock-table'] }),
};

export const EFFECT_FLAGS = {
  days: amount("how many days of a plan's effects to list in detail", EFFECT_DAYS),
};

export const KIND_FLAG = {
  kind: { ...repeatable('KIND', `also take ${OPT_IN_KINDS.join(' or ')}`), choices: OPT_IN_KINDS },
};

export const RECORD_FLAG = { record: text('FILE', "the migration's record", 'NAME.lock.json') };

export const WRITE_FLAGS = inGroup('Writing:', {
  yes: { ...toggle('Do not ask for confirmation'), alias: 'y' },
  'max-failures': amount('begin no more states once this many have failed'),
});

/** For the commands that carry out what was planned earlier. */
export const RECHECK_FLAGS = inGroup('Writing:', {
  allow: repeatable('unedited-source|zero-capacity|skipped-run', 'go ahead in spite of this'),
  var: repeatable('NAME=VALUE', 'a variable that the plan was made with, since no plan holds its value'),
});

export const APPLY_FLAGS = inGroup('Writing:', {
  verify: toggle("Then run the tool's own plan or preview, and fail on a change to what was touched"),
  limit: amount('apply this many states, and leave the rest for later'),
});
