// --verify: the owner's own tool says whether anything is left to do.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { environmentFor, type Environment } from '../environment/open.js';
import type { Progress } from '../journal/history.js';
import { unique } from '../model/collections.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { partsOf, type Entry, type StateEntry } from '../model/plan.js';
import { listOf } from '../model/text.js';
import type { VarFlag } from '../model/variables.js';
import { readState } from '../state/read.js';
import { openStore } from '../stores/open.js';
import { storeOf } from '../stores/registry.js';
import type { Store } from '../stores/store.js';
import { toolOf } from '../stores/terraform/declarations.js';
import type { Task } from './run.js';

/** The entry's var files and variables, with the values that no plan holds. Throws if one is not given. */
function inputsOf({ source, inputs = [] }: StateEntry, given: readonly VarFlag[]): VarFlag[] {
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

function whyNoTool({ output, location, root, tool }: StateEntry): string | undefined {
  if (output !== undefined) return 'Its tool does not read the copy that --output writes.';
  if (root || !storeOf(location).promises.verbatim) return undefined;
  return tool === 'pulumi'
    ? 'Only Pulumi can say, so name its project as the target: pulumi:DIR.'
    : 'Its root module is not known. Plan again with --config-dir, or with configDir in its target.';
}

/** The entry's state as its own tool reaches it. Throws if the root's tool has another state, whose plan would prove nothing. */
async function throughTool(
  { source, location, root }: StateEntry,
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

async function pendingIn(entry: StateEntry, env: Environment, vars: readonly VarFlag[]): Promise<string[]> {
  const touched = unique(
    entry.steps.flatMap(partsOf).flatMap((step) => ('address' in step ? step.address : [])),
  );
  return (await throughTool(entry, env)).pending(touched, inputsOf(entry, vars));
}

/** Throws unless each state's tool can plan now. A state that an earlier call began may be unreadable until it is resumed, and is not tried. */
export async function checkVerifiable(
  entries: readonly Entry[],
  progress: ReadonlyMap<string, Progress>,
  env: Environment,
  vars: readonly VarFlag[],
): Promise<void> {
  const refuse = ({ source }: Entry, { code, message }: Pick<SchedfixError, 'code' | 'message'>): never => {
    throw new SchedfixError(
      code,
      `${source} cannot be verified, so nothing was written. ${message} Or leave out --verify.`,
    );
  };
  const states = entries.filter((entry) => entry.type === 'state');
  for (const entry of states) {
    inputsOf(entry, vars);
    const message = whyNoTool(entry);
    if (message !== undefined) refuse(entry, { code: 'usage', message });
  }
  const fresh = states.filter(({ source }) => !progress.get(source)?.writes.length);
  const problems = await pLimit(env.concurrency).map(fresh, async (entry) =>
    pendingIn(entry, await environmentFor(env, entry.source, entry.location), vars).then(
      () => null,
      toProblem,
    ),
  );
  env.stores.signal?.throwIfAborted();
  for (const [index, entry] of fresh.entries()) if (problems[index]) refuse(entry, problems[index]);
}

export async function verifyEntry(task: Task, entry: StateEntry, vars: readonly VarFlag[]): Promise<void> {
  const pending = await pendingIn(entry, task.run.env, vars);
  const apply = entry.tool === 'pulumi' ? 'update' : 'apply';
  // A drifted value is copied into state so that the tool sees the difference from the source.
  const meant = entry.steps
    .flatMap(partsOf)
    .flatMap((step) =>
      step.type === 'patch-state' && step.rules.includes('drifted-action') ? step.address : [],
    );
  const unmeant = pending.filter((address) => !meant.includes(address));
  if (unmeant.length > 0)
    throw new SchedfixError(
      'verification-failed',
      `The next ${apply} would still change ${listOf(unmeant)}. Make the source agree and apply the plan again, or roll it back.`,
    );
  task.notes.push(
    pending.length === 0
      ? 'Verified: its tool plans no change to what was touched.'
      : `Verified: its tool now sees the drift of ${listOf(pending)}, and the next ${apply} sends the source's values.`,
  );
}
