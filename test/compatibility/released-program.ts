// A program written against release 1.0.0. It uses every export and option, and reads every key of every result.
// If it stops compiling or running, so do users' programs: mend the library, and leave this file as it is.
// Lists such as rule ids and kinds may grow, so it reads them as text and checks that each released member remains.
import {
  apply,
  formatPlan,
  listRuns,
  plan,
  readPlan,
  renderPlanMarkdown,
  rollback,
  RULE_IDS,
  scan,
  SchedfixError,
  type ApplyOptions,
  type AwsCredentialIdentityProvider,
  type AwsCredentials,
  type Change,
  type ConfirmUpdate,
  type Entry,
  type ErrorCode,
  type Finding,
  type HeldBack,
  type Notice,
  type Outcome,
  type Plan,
  type PlanOptions,
  type PlanResult,
  type Problem,
  type ProgressEvent,
  type Repair,
  type RollbackOptions,
  type RuleId,
  type RunResult,
  type RunSummary,
  type ScanOptions,
  type ScanResult,
  type Settings,
  type Severity,
  type StateReport,
  type Step,
  type Target,
  type UpdatePreview,
} from '../../src/index.js';

/** Gives a function that takes only values of one type, both when it is compiled and when it runs. */
function only<T>(...types: string[]) {
  return (...values: T[]): void => {
    for (const value of values) {
      const type = value === null ? 'null' : typeof value;
      if (!types.includes(type)) throw new TypeError(`Expected ${types.join(' or ')}, but got ${type}.`);
    }
  };
}

const text = only<string>('string');
const textOrNull = only<string | null>('string', 'null');
const optionalText = only<string | undefined>('string', 'undefined');
const number = only<number>('number');
const numberOrNull = only<number | null>('number', 'null');
const optionalNumber = only<number | undefined>('number', 'undefined');
const boolean = only<boolean>('boolean');
const value = only<string | number | boolean | null>('string', 'number', 'boolean', 'null');

const words = <T>(...members: T[]): T[] => members;

// prettier-ignore
export const WORDS = {
  rules: words<RuleId>(
    'stale-start-time', 'pinned-start-time', 'lost-end-time', 'overdue-action', 'lost-start-time', 'lost-timezone',
    'nulled-in-state', 'drifted-action', 'expired-action', 'missing-action', 'off-cron-start', 'shared-action',
    'invalid-schedule', 'implicit-zero-size', 'invalid-sizes', 'max-below-on-demand-base', 'hook-with-on-demand-base',
    'ecs-lost-zero-percent', 'ecs-blocked-deployment', 'suspended-schedule', 'failed-run',
  ),
  errorCodes: words<ErrorCode>(
    'usage', 'no-states', 'not-found', 'aborted', 'not-confirmed', 'invalid-settings', 'invalid-baseline',
    'invalid-recording', 'invalid-plan', 'invalid-journal', 'not-a-state', 'truncated-state', 'corrupt-state',
    'encrypted-state', 'backend-pointer', 'unsupported-version', 'binary-plan', 'lfs-pointer', 'too-large', 'too-deep',
    'unreadable-resource', 'read-only-state', 'io-error', 'remote-backend', 'state-locked', 'state-changed',
    'lock-unavailable', 'lock-table-required', 'stale-digest', 'pending-operations', 'tool-missing', 'tool-failed',
    'missing-passphrase', 'no-credentials', 'expired-credentials', 'access-denied', 'account-mismatch', 'no-region',
    'invalid-region', 'not-compared', 'aws-unreachable', 'aws-throttled', 'aws-refused', 'live-changed',
    'configuration-changed', 'verification-failed', 'unsafe-preview', 'internal',
  ),
  severities: words<Severity>('info', 'warning', 'error'),
  kinds: words<Finding['kind']>('group-schedule', 'target-action', 'group', 'ecs-service', 'scheduler-schedule'),
  fields: words<Finding['field']>(
    'schedule', 'timeZone', 'startTime', 'endTime', 'minSize', 'maxSize', 'desiredCapacity', 'onDemandBase',
    'hasInitialHook', 'suspended', 'minimumPercent', 'maximumPercent', 'strategy', 'controller',
  ),
  repairTargets: words<Repair['target']>('state', 'aws', 'configuration'),
  stateStatuses: words<StateReport['status']>('ok', 'incomplete', 'error'),
  stateFormats: words<StateReport['format']>(
    'empty', 'terraform-v3', 'terraform-v4', 'terraform-show', 'terraform-plan', 'pulumi-export', 'pulumi-checkpoint',
  ),
  outcomes: words<Outcome['status']>(
    'applied', 'already-applied', 'rolled-back', 'already-rolled-back', 'refused', 'failed', 'deferred', 'skipped',
  ),
  runStatuses: words<RunSummary['status']>(
    'applied', 'partly-applied', 'interrupted', 'rolled-back', 'partly-rolled-back', 'nothing-written', 'unreadable',
  ),
  phases: words<Extract<ProgressEvent, { type: 'progress' }>['phase']>('reading', 'comparing', 'applying', 'rolling-back'),
  ways: words<PlanOptions['via']>('aws', 'state', 'pulumi'),
  starts: words<PlanOptions['startTime']>('clear', 'next'),
};

const credentials: AwsCredentialIdentityProvider = async (): Promise<AwsCredentials> => ({
  accessKeyId: 'test',
  secretAccessKey: 'test',
  sessionToken: 'test',
  expiration: new Date('2099-01-01'),
});

const targets: (string | Target)[] = [
  'api',
  { target: 'terraform:web', configDir: 'web', workspaces: ['prod'] },
  { target: 's3://states/db', lockTable: false },
  { target: 'pulumi:shop', stacks: 'all' },
];

const settings: Settings = {
  targets,
  roleName: 'schedfix',
  accounts: { '111111111111': { profile: 'legacy', role: 'schedfix', externalId: 'id' } },
  stateAccess: {
    profile: 'hub',
    role: 'arn:aws:iam::111111111111:role/reader',
    externalId: 'id',
    region: 'us-east-1',
  },
  rules: { 'failed-run': 'off', 'expired-action': 'error' },
  ignore: [{ rule: 'failed-run', address: '*', source: 'web', reason: 'known', expires: '2099-01-01' }],
};

const confirm: ConfirmUpdate = ({ source, resources }: UpdatePreview) => {
  text(source, ...resources.map(({ address }) => address));
  for (const { name, from, to } of resources.flatMap(({ changes }) => changes)) textOrNull(name, from, to);
  return true;
};

function onEvent(event: ProgressEvent): void {
  if (event.type === 'log') text(event.source, event.message);
  if (event.type === 'progress') {
    text(event.phase);
    number(event.done, event.total);
  }
}

const common = {
  cwd: '.',
  settings,
  region: 'us-east-1',
  profile: 'hub',
  roleName: 'schedfix',
  lockTable: 'locks',
  shard: { index: 1, count: 2 },
  concurrency: 4,
  credentials,
  credentialsFor: (account: string) => (account === '111111111111' ? credentials : undefined),
  signal: new AbortController().signal,
  onEvent,
  stdin: async () => Buffer.from('{}'),
} satisfies ScanOptions & PlanOptions & ApplyOptions & RollbackOptions;

const reading = {
  targets,
  offline: false,
  liveFrom: ['live.json'],
  account: '111111111111',
  configDir: 'web',
  tfPlan: 'plan.json',
  previous: ['old.tfstate'],
  deep: true,
  now: new Date(),
  rules: WORDS.rules,
  skipRules: ['failed-run'],
  addresses: ['module.*'],
  minSeverity: 'warning',
  workspaces: ['prod'],
  stacks: ['prod'],
} satisfies ScanOptions & PlanOptions;

const writing = { dataDir: 'data', maxFailures: 1 } satisfies ApplyOptions & RollbackOptions;

/** Every option of each function. */
export const OPTIONS = {
  scan: { ...common, ...reading, baseline: 'baseline.json' } satisfies ScanOptions,
  plan: {
    ...common,
    ...reading,
    allow: ['pinned-start-time'],
    via: 'aws',
    refreshOnly: false,
    startTime: 'next',
    output: 'repaired.tfstate',
    writeConfig: true,
  } satisfies PlanOptions,
  apply: { ...common, ...writing, limit: 1, confirm } satisfies ApplyOptions,
  rollback: { ...common, ...writing, run: 'latest', sources: ['web*'] } satisfies RollbackOptions,
  otherForms: {
    settings: 'a.yaml',
    lockTable: false,
    now: '2027-01-01',
    stacks: 'all',
  } satisfies ScanOptions,
};

function readChanges(changes: readonly Pick<Change, 'field' | 'from' | 'to'>[]): void {
  for (const { field, from, to } of changes) {
    text(field);
    value(from, to);
  }
}

function readPosition(position: Finding['position']): void {
  optionalText(position?.file);
  optionalNumber(position?.line);
}

function readProblem({ code, message, address }: Problem): void {
  text(code, message);
  optionalText(address);
}

function readNotice({ message, position }: Notice): void {
  text(message);
  readPosition(position);
}

function readRepair({ target, summary, changes, optIn, notes = [] }: Repair): void {
  text(target, summary, ...notes);
  optionalText(optIn);
  readChanges(changes);
}

function readFinding(finding: Finding): void {
  text(finding.rule, finding.severity, finding.source, finding.address, finding.kind);
  text(finding.message, finding.consequence, finding.fingerprint);
  textOrNull(finding.account, finding.region, finding.field);
  value(finding.stored, finding.live, finding.declared ?? null);
  boolean(finding.compared);
  optionalText(finding.advice, finding.command);
  optionalNumber(finding.stateLine);
  readPosition(finding.position);
  finding.repairs.forEach(readRepair);
}

function readState({ source, status, format, resources, error, problems, notices }: StateReport): void {
  text(source, status);
  optionalText(format);
  optionalNumber(resources);
  if (error) readProblem(error);
  problems?.forEach(readProblem);
  notices?.forEach(readNotice);
}

function readScan({ schemaVersion, now, states, findings, suppressed, notices }: ScanResult): void {
  number(schemaVersion satisfies 1, suppressed.ignored, suppressed.baselined);
  text(now);
  states.forEach(readState);
  findings.forEach(readFinding);
  notices.forEach(readNotice);
}

function readRef(ref: Extract<Step, { type: 'put-action' | 'update-service' }>['ref']): void {
  text(ref.scope.partition, ref.scope.account, ref.scope.region, ref.identity.name);
  if (ref.kind === 'group-schedule') text(ref.identity.group);
  if (ref.kind === 'ecs-service') text(ref.identity.cluster);
  if (ref.kind === 'target-action')
    text(ref.identity.namespace, ref.identity.resourceId, ref.identity.dimension);
}

function readStep(step: Step): void {
  text(...step.notes);
  if (step.type === 'pulumi-update') {
    boolean(step.refreshOnly);
    [...step.patches, ...step.effects].forEach(readStep);
  }
  if (step.type === 'patch-state') {
    text(step.address, step.kind, ...step.rules);
    optionalText(step.before.startTime ?? undefined, step.before.strategy ?? undefined);
    optionalNumber(step.before.minSize ?? undefined, step.before.onDemandBase ?? undefined);
    readChanges(step.changes);
    if (step.copiedFrom) readRef(step.copiedFrom);
  }
  if (step.type === 'put-action') {
    text(step.address, ...step.rules);
    textOrNull(step.before.schedule, step.before.timeZone, step.before.startTime, step.before.endTime);
    numberOrNull(step.before.minSize, step.before.maxSize, step.before.desiredCapacity);
    boolean(step.onlyWhenSafe ?? false);
    optionalText(step.irreversible);
    readChanges(step.changes);
    readRef(step.ref);
  }
  if (step.type === 'update-service') {
    text(step.address, ...step.rules);
    numberOrNull(step.before.minimumPercent, step.before.maximumPercent);
    textOrNull(step.before.strategy, step.before.controller);
    readChanges(step.changes);
    readRef(step.ref);
  }
  if (step.type === 'edit-block') {
    text(step.address, step.before, step.after, ...step.rules);
    number(step.line);
    readChanges(step.changes);
  }
}

function readEntry(entry: Entry): void {
  text(entry.source);
  entry.steps.forEach(readStep);
  if (entry.type !== 'state') return;
  text(entry.tool, entry.hash);
  optionalText(entry.output);
  const { location } = entry;
  if (location.type === 'stdin') return;
  if (location.type === 'file') text(location.path);
  if (location.type === 'configuration') text(location.dir);
  if (location.type === 's3') text(location.bucket, location.key, location.lockTable || '');
  if (location.type === 'terraform-cli') text(location.tool, location.dir, location.workspace ?? '');
  if (location.type === 'pulumi-cli') text(location.dir, location.stack);
}

function readHeldBack(held: HeldBack): void {
  text(held.rule, held.source, held.address, held.summary, held.target, held.reason, ...held.notes);
  textOrNull(held.flag);
  optionalText(held.edit?.file);
  readChanges(held.changes);
  if (held.edit) readStep(held.edit.step);
}

export function readWholePlan({ format, version, createdAt, simulatedAt, entries, heldBack }: Plan): void {
  text(format satisfies 'schedfix-plan', createdAt);
  number(version);
  optionalText(simulatedAt);
  entries.forEach(readEntry);
  heldBack.forEach(readHeldBack);
}

function readRun({ schemaVersion, run, ok, states, findings, changes, outcomes }: RunResult): void {
  number(schemaVersion satisfies 1);
  textOrNull(run);
  boolean(ok);
  states.forEach(readState);
  findings.forEach(readFinding);
  readChanges(changes);
  for (const { source, address, target } of changes) text(source, address, target);
  for (const { source, status, error, notes } of outcomes) {
    text(source, status, ...notes);
    if (error) readProblem(error);
  }
}

/** Scans, plans, applies and rolls back the project in `cwd`, which holds a saved `plan.json`. */
export async function repairAndUndo(cwd: string) {
  const options = { cwd, dataDir: 'data', settings: {}, credentials, onEvent };

  const scanned: ScanResult = await scan(options);
  readScan(scanned);

  const planned: PlanResult = await plan({ ...options, writeConfig: true });
  readScan(planned);
  readWholePlan(planned.plan);
  readWholePlan(await readPlan('plan.json', cwd));
  const { entries } = planned.plan;
  const ownPlan: Plan = {
    format: 'schedfix-plan',
    version: 1,
    createdAt: scanned.now,
    entries,
    heldBack: [],
  };
  text(formatPlan(ownPlan), renderPlanMarkdown({ plan: ownPlan }), renderPlanMarkdown(planned));

  const applied: RunResult = await apply(planned.plan, options);
  readRun(applied);
  const runs: RunSummary[] = await listRuns({ cwd, dataDir: 'data' });
  for (const { run, appliedAt, status, sources } of runs) text(run, appliedAt, status, ...sources);
  const undone: RunResult = await rollback(options);
  readRun(undone);

  const refusal = await apply('missing.json', options).catch((error: unknown) =>
    error instanceof SchedfixError ? new SchedfixError(error.code, error.message, { cause: error }) : null,
  );
  return { scanned, applied, runs, undone, refusal, ruleIds: RULE_IDS satisfies readonly RuleId[] };
}

/** Every argument but a plan may be left out. */
export const withDefaults = () => [scan(), plan(), apply('plan.json'), rollback(), listRuns(), readPlan('a')];
