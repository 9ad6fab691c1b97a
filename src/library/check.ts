import { z } from 'zod';
import { formatPlan, type ApplyOptions } from '../apply/apply.js';
import type { RollbackOptions } from '../apply/rollback.js';
import { formatPath } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import { SEVERITIES } from '../model/finding.js';
import type { Plan } from '../model/plan.js';
import { didYouMean } from '../model/suggest.js';
import { parsePlan } from '../plan/schema.js';
import type { ScanOptions } from '../scan/options.js';
import type { PlanOptions } from '../scan/plan.js';
import { settingsSchema, targetSchema } from '../settings/schema.js';

const [text, number, toggle, callback] = [z.string(), z.number(), z.boolean(), z.function()];
const texts = z.array(text);

/** Left out, such a list means everything. One that a filter has emptied must not. */
function narrowing(item: z.ZodType = text): z.ZodType {
  return z.array(item).min(1, 'An empty list selects nothing. Leave it out for the default.');
}

/** Only the types: ranges and names are checked where the CLI's are. */
const OPTIONS: Record<keyof (ScanOptions & PlanOptions & ApplyOptions & RollbackOptions), z.ZodType> = {
  cwd: text,
  settings: z.union([text, z.looseObject({})]),
  region: text,
  profile: text,
  roleName: text,
  lockTable: z.union([text, z.literal(false)]),
  shard: z.object({ index: number, count: number }),
  concurrency: number,
  credentials: callback,
  credentialsFor: callback,
  signal: z.instanceof(AbortSignal),
  onEvent: callback,
  stdin: callback,

  targets: narrowing(targetSchema),
  offline: toggle,
  liveFrom: texts,
  account: text,
  configDir: text,
  tfPlan: text,
  previous: texts,
  deep: toggle,
  now: z.union([text, z.date()]),
  rules: narrowing(),
  skipRules: texts,
  addresses: narrowing(),
  minSeverity: z.enum(SEVERITIES),
  workspaces: narrowing(),
  stacks: z.union([narrowing(), z.literal('all')]),
  baseline: text,

  allow: texts,
  via: z.enum(['aws', 'state', 'pulumi']),
  refreshOnly: toggle,
  startTime: z.enum(['clear', 'next']),
  output: text,
  writeConfig: toggle,

  dataDir: text,
  maxFailures: number,
  limit: number,
  confirm: callback,
  run: text,
  sources: narrowing(),
};

const schema = z.strictObject(OPTIONS).partial();

/** A plan that comes as an object gets the check that its file would. */
export function checkPlan(plan: Plan): void {
  parsePlan('The first argument', formatPlan(plan));
}

/** One object may serve all the functions, so an option of any of them is accepted. */
export function checkOptions(options: unknown): void {
  const { data, error } = schema.safeParse(options);
  const [issue] = error?.issues ?? [];
  if (issue?.code === 'unrecognized_keys' && issue.path.length === 0) {
    const [key = ''] = issue.keys;
    throw new SchedfixError('usage', `There is no option "${key}".${didYouMean(key, Object.keys(OPTIONS))}`);
  }
  if (issue) throw new SchedfixError('usage', `${formatPath(['options', ...issue.path])}: ${issue.message}`);

  if (typeof data?.settings !== 'object') return;
  const [fault] = settingsSchema.safeParse(data.settings).error?.issues ?? [];
  if (fault)
    throw new SchedfixError(
      'invalid-settings',
      `${formatPath(['settings', ...fault.path])} ${fault.message}`,
    );
}
