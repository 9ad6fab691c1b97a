// No compiler checks a JavaScript program's options, and a mistyped one that is passed over can widen a write.
// Every command comes through here, so zod, which is slow to load, waits for options that are documents.
import type { ApplyOptions } from '../apply/apply.js';
import type { RollbackOptions } from '../apply/rollback.js';
import { ACTION_KINDS } from '../kinds/index.js';
import { formatPath } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import { isObject } from '../model/fields.js';
import { SEVERITIES } from '../model/finding.js';
import { isPulumiStack } from '../model/pulumi-stack.js';
import type { Shard } from '../model/shard.js';
import { didYouMean } from '../model/text.js';
import type { PlanOptions } from '../planner/scan-for-plan.js';
import { whyNoZone } from '../schedule/local-time.js';
import type {
  AdoptOptions,
  CapacityOptions,
  ListOptions,
  MigrateOptions,
  ReviewOptions,
  TimelineOptions,
} from './options.js';

const MAX_DAYS = 366;

type Options = TimelineOptions &
  ReviewOptions &
  ListOptions &
  CapacityOptions &
  Omit<PlanOptions, 'allow'> &
  Partial<Pick<MigrateOptions, 'steps' | 'record'>> &
  AdoptOptions & { readonly allow?: readonly string[] } & ApplyOptions &
  RollbackOptions;

/** Gives what is wrong with the value of the option `key`, or `false`. */
type OptionCheck = (value: unknown, key: string) => string | false;

function expecting(what: string, fits: (value: unknown) => boolean): OptionCheck {
  return (value, key) => !fits(value) && `options.${key}: Expected ${what}.`;
}

const isText = (value: unknown): boolean => typeof value === 'string';
const isCount = (value: unknown, most = Infinity): boolean =>
  Number.isInteger(value) && Number(value) >= 1 && Number(value) <= most;

const isVarFlag = (value: unknown): boolean =>
  isObject(value) &&
  Object.values(value).every(isText) &&
  ['file', 'name,value'].includes(Object.keys(value).sort().join());

const text = expecting('a string', isText);
const toggle = expecting('true or false', (value) => typeof value === 'boolean');
const callback = expecting('a function', (value) => typeof value === 'function');
const texts = expecting('a list of strings', (value) => Array.isArray(value) && value.every(isText));
const time = expecting(
  'a Date or an ISO time',
  (value) => isText(value) || (value instanceof Date && !isNaN(+value)),
);
const oneOf = (...choices: string[]): OptionCheck =>
  expecting(`one of ${choices.join(', ')}`, (value) => choices.some((choice) => choice === value));

function count(flag: string, most?: number): OptionCheck {
  return (value) =>
    !isCount(value, most) && `${flag} takes a whole number from 1 ${most ? `to ${most}` : 'up'}.`;
}

/** An omitted list selects everything. An empty list, such as a filter may leave, is refused so that it cannot do the same. */
function narrowing(list = texts): OptionCheck {
  return (value, key) =>
    Array.isArray(value) && value.length === 0
      ? `options.${key}: An empty list selects nothing. Leave it out for the default.`
      : list(value, key);
}

const shard: OptionCheck = (value) => {
  const { index, count } = (value ?? {}) as Partial<Shard>;
  return (
    !(isCount(count) && isCount(index, count)) && '--shard takes I/N, where I is from 1 to N, such as 2/4.'
  );
};

const CHECKS: Record<keyof Options, OptionCheck> = {
  cwd: text,
  settings: expecting('a path or an object', (value) => isText(value) || isObject(value)),
  region: text,
  profile: text,
  roleName: text,
  lockTable: expecting('a name or false', (value) => isText(value) || value === false),
  shard,
  concurrency: count('--concurrency'),
  dataDir: text,
  credentials: callback,
  credentialsFor: callback,
  mfaCode: callback,
  signal: expecting('an AbortSignal', (value) => value instanceof AbortSignal),
  onEvent: callback,
  stdin: callback,

  targets: narrowing(expecting('a list', Array.isArray)),
  offline: toggle,
  liveFrom: texts,
  account: text,
  configDir: text,
  tfPlan: text,
  varFiles: texts,
  vars: expecting('an object of strings, or a list of { file } and { name, value }', (value) =>
    Array.isArray(value) ? value.every(isVarFlag) : isObject(value) && Object.values(value).every(isText),
  ),
  previous: texts,
  deep: toggle,
  now: time,
  rules: narrowing(),
  skipRules: texts,
  customRules: expecting('a list of rules', (value) => Array.isArray(value) && value.every(isObject)),
  kinds: expecting(
    `a list of these: ${ACTION_KINDS.join(', ')}`,
    (value) => Array.isArray(value) && value.every((kind) => ACTION_KINDS.some((known) => known === kind)),
  ),
  addresses: narrowing(),
  minSeverity: oneOf(...SEVERITIES),
  workspaces: (value, key) => value !== 'all' && narrowing()(value, key),
  stacks: (value, key) => value !== 'all' && narrowing()(value, key),
  strict: toggle,
  baseline: text,
  zone: (value, key) => (typeof value === 'string' ? whyNoZone(value) : text(value, key)),
  at: time,
  all: toggle,
  timeline: toggle,
  days: count('--days', MAX_DAYS),
  effectDays: count('--days', MAX_DAYS),

  names: narrowing(),
  from: expecting('one target', (value) => (isText(value) ? value !== '' : isObject(value))),
  tool: oneOf('terraform', 'pulumi'),
  steps: narrowing(expecting('a list or a path', (value) => Array.isArray(value) || isText(value))),
  record: text,
  allow: texts,
  via: oneOf('aws', 'source', 'state', 'pulumi'),
  refreshOnly: toggle,
  startTime: oneOf('clear', 'next'),
  output: text,
  writeConfig: toggle,

  maxFailures: count('--max-failures'),
  limit: count('--limit'),
  verify: toggle,
  confirm: callback,
  run: expecting('a string or null', (value) => isText(value) || value === null),
  sources: narrowing(),
};

/** Settings and targets that come as objects get the check that a settings file would. */
async function checkDocuments({ settings, targets = [], from, customRules }: Options): Promise<void> {
  if (!isObject(settings) && !isObject(from) && targets.every((target) => isText(target) && target !== ''))
    return;
  const { settingsSchemaWith, targetSchema } = await import('../settings/schema.js');
  const [issue] =
    targetSchema.array().safeParse(targets.map((target) => (isPulumiStack(target) ? target.name : target)))
      .error?.issues ?? [];
  if (issue)
    throw new SchedfixError(
      'usage',
      `${formatPath(['options', 'targets', ...issue.path])}: ${issue.message}`,
    );
  const [flaw] =
    (isObject(from) && !isPulumiStack(from) ? targetSchema.safeParse(from).error?.issues : null) ?? [];
  if (flaw)
    throw new SchedfixError('usage', `${formatPath(['options', 'from', ...flaw.path])}: ${flaw.message}`);
  const [fault] =
    (isObject(settings) ? settingsSchemaWith(customRules).safeParse(settings).error?.issues : undefined) ??
    [];
  if (fault)
    throw new SchedfixError(
      'invalid-settings',
      `${formatPath(['settings', ...fault.path])} ${fault.message}`,
    );
}

/** Validates the options. Callers may pass one object to every function, so any function's option is accepted. */
export async function checked<Given extends Options>(options: Given): Promise<Given> {
  if (!isObject(options)) throw new SchedfixError('usage', 'options: Expected an object.');
  for (const [key, value] of Object.entries(options)) {
    const fault = Object.hasOwn(CHECKS, key)
      ? value !== undefined && CHECKS[key as keyof Options](value, key)
      : `There is no option "${key}".${didYouMean(key, Object.keys(CHECKS))}`;
    if (fault) throw new SchedfixError('usage', fault);
  }
  await checkDocuments(options);
  options.signal?.throwIfAborted();
  return options;
}
