// Finds the state that a handover takes actions from.
import { resolve } from 'node:path';
import { openEnvironment } from '../environment/open.js';
import { SchedfixError } from '../model/errors.js';
import { isPulumiStack } from '../model/pulumi-stack.js';
import type { State } from '../model/state.js';
import { isFolder } from '../stores/discover/walk.js';
import { claimOf } from '../stores/registry.js';
import type { ScanOptions } from './options.js';
import { readFleet } from './read-fleet.js';

type Targets = NonNullable<ScanOptions['targets']>;

/** The one state that `from` names, and the targets of a scan of that state and the others. `configDir` is the old state's alone. */
export async function findOldOwner(
  from: Targets[number],
  options: ScanOptions,
): Promise<Pick<State, 'lineage'> & { source: string; targets: Targets }> {
  const env = await openEnvironment({ ...options, targets: [from] }, options.signal);
  // These flags may be meant for the other targets alone.
  const names = claimOf(env.targets[0]?.target ?? '')?.names;
  const narrowing = { workspaces: undefined, stacks: undefined, ...(names && { [names]: options[names] }) };
  const { read } = await readFleet({ ...options, ...narrowing, onEvent: undefined }, env, false);

  const [only, other] = read;
  if (!only || other)
    throw new SchedfixError(
      'usage',
      `--from takes one state, and found ${read.length}: ${read.map(({ source }) => source).join(', ')}. Name one of them.`,
    );
  const refusal = (why: string): string => `--from ${only.source}: ${why}`;
  if ('error' in only) throw new SchedfixError(only.error.code, refusal(only.error.message));
  const { source, state, location, failure } = only;
  if (failure) throw new SchedfixError(failure.code, refusal(failure.message));
  if (location.type === 'configuration')
    throw new SchedfixError(
      'usage',
      refusal('No state was found there. Name the state, as with terraform:DIR.'),
    );
  if (state.format === 'terraform-plan' || state.format === 'pulumi-preview')
    throw new SchedfixError('usage', refusal('That is a plan or a preview. Name the state.'));
  const { configDir } = options;
  if (configDir !== undefined && !(await isFolder(resolve(env.cwd, configDir))))
    throw new SchedfixError('not-found', `--config-dir ${configDir} is not a folder. Check the path.`);
  const old =
    configDir === undefined || isPulumiStack(from)
      ? from
      : { ...(typeof from === 'string' ? { target: from } : from), configDir };
  const others = options.targets ?? (env.settings.targets?.length ? env.settings.targets : ['.']);
  return { source, lineage: state.lineage, targets: [old, ...others] };
}
