// --verify: Terraform's own plan, or Pulumi's own preview, says whether anything is left to do.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { environmentFor, type Environment } from '../environment/open.js';
import type { Progress } from '../journal/history.js';
import { groupBy, once, unique } from '../model/collections.js';
import { stepId } from '../model/edits.js';
import type { Env } from '../model/env.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { partsOf, wantedBy, type Entry, type Plan, type StateEntry, type ToolRoute } from '../model/plan.js';
import type { Kind } from '../model/resource.js';
import { listOf } from '../model/text.js';
import type { Field } from '../model/values.js';
import type { VarFlag } from '../model/variables.js';
import type { asRegenerated } from '../sources/terraform/regeneration.js';
import { fieldAttributes } from '../state/attributes.js';
import { readState } from '../state/read.js';
import { openStore } from '../stores/open.js';
import { storeOf } from '../stores/registry.js';
import type { PendingChange, Store } from '../stores/store.js';
import { toolOf } from '../stores/terraform/declarations.js';
import type { Task } from './run.js';

/** The resources of one state that its tool is asked about. */
interface StateCheck {
  readonly route: ToolRoute & Pick<StateEntry, 'output'>;
  readonly addresses: readonly string[];
  /** The `addresses` that the plan removes from the state. */
  readonly removed?: readonly string[];
}

/** The state's var files and variables, with the values that no plan holds. Throws if one is not given. */
function inputsOf({ source, inputs = [] }: ToolRoute, given: readonly VarFlag[]): VarFlag[] {
  return inputs.map((input) => {
    const flag = 'file' in input ? input : given.findLast((one) => 'name' in one && one.name === input.name);
    if (flag) return flag;
    const name = 'name' in input ? input.name : '';
    throw new SchedfixError(
      'usage',
      `${source} was planned with --var ${name}, whose value no plan holds. To verify it, pass that flag again.`,
    );
  });
}

function whyNoTool({ output, location, root, tool }: StateCheck['route']): string | undefined {
  if (output !== undefined) return 'Its tool does not read the copy that --output writes.';
  if (root || !storeOf(location).promises.verbatim) return undefined;
  return tool === 'pulumi'
    ? 'Only Pulumi can say, so name its project as the target: pulumi:DIR.'
    : 'Its root module is not known. Plan again with --config-dir, or with configDir in its target.';
}

/** A state as its own tool reaches it. Throws if the root's tool has another state, whose plan would prove nothing. */
async function throughTool(
  { source, location, root }: ToolRoute,
  { cwd, stores }: Environment,
): Promise<Store> {
  const direct = openStore(location, stores);
  if (!root) return direct;
  const dir = resolve(cwd, root.dir);
  const tool = existsSync(resolve(dir, 'terragrunt.hcl')) ? 'terragrunt' : await toolOf(dir);
  const viaRoot = openStore({ type: 'terraform-cli', tool, ...root }, stores);
  const [own, pulled] = [readState((await direct.read()).bytes), readState((await viaRoot.read()).bytes)];
  if (own.lineage === pulled.lineage && own.serial === pulled.serial) return viaRoot;
  throw new SchedfixError(
    'verification-failed',
    `${tool} in ${root.dir} reads another state than ${source}. Run "${tool} init" there with that state's backend.`,
  );
}

function addressesOf({ steps }: Entry): string[] {
  return unique(steps.flatMap(partsOf).flatMap((step) => ('address' in step ? step.address : [])));
}

/** An edit is verified in each state that it affects, unless that state's own entry verifies it. Throws if no state is known. */
function checksOf(entry: Entry, { entries }: Plan): StateCheck[] {
  if (entry.type === 'state') {
    const removed = entry.steps.flatMap((step) =>
      step.type === 'remove-resource' || step.type === 'delete-action' ? step.address : [],
    );
    return [{ route: entry, addresses: addressesOf(entry), removed }];
  }
  const known = wantedBy(entry);
  const wanted: readonly { address: string; source?: string }[] =
    known.length > 0 ? known : addressesOf(entry).map((address) => ({ address }));
  const left = wanted.filter(
    ({ source, address }) =>
      !entries.some(
        (other) =>
          other.type === 'state' &&
          other.source === (source ?? other.source) &&
          addressesOf(other).includes(address),
      ),
  );
  const routes =
    entry.previews?.stacks.map((stack): ToolRoute => ({ ...stack, tool: 'pulumi' })) ?? entry.routes;
  return Array.from(
    groupBy(left, ({ source }) => source),
    ([source, own]) => {
      const route = routes?.find((one) => one.source === source);
      if (route) return { route, addresses: unique(own.map(({ address }) => address)) };
      throw new SchedfixError(
        'usage',
        'The plan names no Terraform state that shows this edit. Plan again with that state as a target.',
      );
    },
  );
}

/**
 * The attributes, by address, that a repair leaves for the tool to send: a drifted value that it copied into state,
 * and an edit that changes the schedule. The edit of a migration only catches up with AWS, and so leaves nothing.
 */
function meantIn({ source, tool }: ToolRoute, { entries }: Plan): Map<string, string[]> {
  const meant = new Map<string, string[]>();
  const add = (address: string, kind: Kind, changes: readonly { field: Field }[]): void => {
    const attributes = fieldAttributes(kind).filter(([field]) => changes.some((one) => one.field === field));
    const names = attributes.flatMap(([, attribute]) => attribute[tool].slice(-1));
    meant.set(address, [...(meant.get(address) ?? []), ...names]);
  };
  for (const entry of entries) {
    if (entry.type === 'configuration') {
      const repairs = entry.steps.filter(({ rules }) => rules.length > 0 && !rules.includes('owed-edit'));
      const ids = repairs.map(stepId);
      for (const wanted of wantedBy(entry))
        if (wanted.source === source && ids.includes(wanted.step ?? ''))
          add(wanted.address, wanted.kind, wanted.changes);
    } else if (entry.source === source) {
      for (const step of entry.steps.flatMap(partsOf))
        if (step.type === 'patch-state' && step.rules.includes('drifted-action'))
          add(
            step.address,
            step.kind,
            // drifted-action copies no start, so another rule patched that.
            step.changes.filter(({ field }) => field !== 'startTime'),
          );
    }
  }
  return meant;
}

async function pendingIn(
  { route, addresses, removed }: StateCheck,
  env: Environment,
  vars: readonly VarFlag[],
  detailed: readonly string[] = [],
  variables?: Env,
): Promise<PendingChange[]> {
  const own = await environmentFor(env, route.source, route.location);
  const store = await throughTool(
    route,
    variables ? { ...own, stores: { ...own.stores, env: variables } } : own,
  );
  return store.pending(addresses, inputsOf(route, vars), detailed, removed);
}

/**
 * Throws unless each entry's tool can plan now. Only a whole plan shows that: `validate` passes without variables, and
 * `plan -refresh=false` passes without permission to read AWS. A state that an earlier `apply` began to write is skipped,
 * since that state may be unreadable until the run is resumed.
 */
export async function checkVerifiable(
  entries: readonly Entry[],
  plan: Plan,
  progress: ReadonlyMap<string, Progress>,
  env: Environment,
  vars: readonly VarFlag[],
): Promise<void> {
  const edits = once(async () =>
    (await import('../sources/edit.js')).textsAfter(
      entries.filter((entry) => entry.type === 'configuration'),
      env.cwd,
    ),
  );
  const tryOut = async (entry: Entry): Promise<void> => {
    for (const check of checksOf(entry, plan)) {
      inputsOf(check.route, vars);
      const message = whyNoTool(check.route);
      if (message !== undefined) throw new SchedfixError('usage', message);
      await regenerated(check.route, env, edits);
      if (!progress.get(check.route.source)?.writes.length) await pendingIn(check, env, vars);
    }
  };
  const problems = await pLimit(env.concurrency).map(entries, (entry) =>
    tryOut(entry).then(
      () => [],
      (cause: unknown) => [{ ...toProblem(cause), source: entry.source }],
    ),
  );
  env.stores.signal?.throwIfAborted();
  const refusals = problems.flat();
  if (!refusals[0]) return;
  const causes = groupBy(refusals, ({ message }) => message);
  const reasons = Array.from(causes, ([message, alike]) =>
    causes.size > 1 ? `${listOf(alike.map(({ source }) => source))}: ${message}` : message,
  );
  throw new SchedfixError(
    refusals[0].code,
    `${listOf(refusals.map(({ source }) => source))} cannot be verified, so nothing was written. ${reasons.join(' ')} Or leave out --verify.`,
  );
}

/** A unit that a Terragrunt stack generates lacks an edit of that stack until the user regenerates the unit. */
async function regenerated(
  { source, location, root }: ToolRoute,
  env: Environment,
  edits?: () => Promise<ReadonlyMap<string, string>>,
): ReturnType<typeof asRegenerated> {
  const dir = location.type === 'terraform-cli' ? location.dir : root?.dir;
  if (dir === undefined || !existsSync(resolve(env.cwd, dir, 'terragrunt.hcl'))) return undefined;
  const { stores } = await environmentFor(env, source, location);
  return (await import('../sources/terraform/regeneration.js')).asRegenerated(dir, stores, await edits?.());
}

async function verify(task: Task, check: StateCheck, plan: Plan, vars: readonly VarFlag[]): Promise<string> {
  const { source, tool } = check.route;
  const meant = meantIn(check.route, plan);
  const stale = await regenerated(check.route, task.run.env);
  const pending = await pendingIn(check, task.run.env, vars, [...meant.keys()], stale?.env);
  const apply = `${tool === 'pulumi' ? 'update' : 'apply'}${source === task.source ? '' : ` of ${source}`}`;
  const unmeant = pending.flatMap(({ address, attributes }) => {
    const excused = meant.get(address);
    if (!attributes || !excused) return address;
    const others = attributes.filter((name) => !excused.includes(name));
    return others.length > 0 ? `${address} (${others.join(', ')})` : [];
  });
  if (unmeant.length > 0)
    throw new SchedfixError(
      'verification-failed',
      `The next ${apply} would still change ${listOf(unmeant)}. Make the source agree and apply the plan again, or roll it back.`,
    );
  const verified = stale ? `Verified for the unit that "${stale.command}" will write` : 'Verified';
  return pending.length === 0
    ? `${verified}: its tool plans no change to what was touched.`
    : `${verified}: its tool plans only what the repair of ${listOf(pending.map(({ address }) => address))} calls for, and the next ${apply} sends the source's values.`;
}

/** The check to run once an entry's unit is written. `undefined` for an edit that its states' own entries verify. */
export function verifierOf(
  entry: Entry,
  plan: Plan,
  vars: readonly VarFlag[],
): ((task: Task) => Promise<void>) | undefined {
  const checks = checksOf(entry, plan);
  if (checks.length === 0) return undefined;
  return async (task) => {
    const notes: string[] = [];
    for (const check of checks) notes.push(await verify(task, check, plan, vars));
    task.notes.push(...notes);
  };
}
