import type { Environment } from '../environment/open.js';
import { SchedfixError } from '../model/errors.js';
import type { Target } from '../model/location.js';
import { claimOf } from '../stores/registry.js';
import type { ScanOptions } from './options.js';

/**
 * Ignored in silence, such a flag would let a repair reach every workspace or stack of a folder.
 * To a root with no state, `--workspace` gives the value of `terraform.workspace`.
 */
export function checkNarrowing(
  { workspaces = [], stacks = [] }: ScanOptions,
  targets: readonly Target[],
  hasNoState: boolean,
): void {
  const taken = targets.map(({ target }) => claimOf(target)?.names);
  const namesOne = workspaces !== 'all' && workspaces.length === 1;
  if (workspaces.length > 0 && !taken.includes('workspaces') && !(hasNoState && namesOne))
    throw new SchedfixError(
      'usage',
      `${workspaces === 'all' ? '--all-workspaces' : '--workspace'} needs a terraform:, tofu: or terragrunt: target, such as terraform:DIR. Or name the workspace's state file.${hasNoState ? ' A folder with no state takes one --workspace.' : ''}`,
    );
  if (stacks.length > 0 && !taken.includes('stacks'))
    throw new SchedfixError(
      'usage',
      `${stacks === 'all' ? '--all-stacks' : '--stack'} needs a pulumi: target, such as pulumi:DIR. Or name the stack's file.`,
    );
}

/** The targets of a run. An option wins over a target's own setting. */
export function targetsOf(options: ScanOptions, { targets, settings }: Environment): Target[] {
  const named = targets.length > 0 ? targets : (settings.targets ?? []);
  return (named.length > 0 ? named : ['.']).map((given) => {
    const target = typeof given === 'string' ? { target: given } : given;
    return {
      target: target.target,
      configDir: options.configDir ?? target.configDir,
      lockTable: target.lockTable,
      varFiles: target.varFiles,
      workspaces: options.workspaces ?? target.workspaces,
      stacks: options.stacks ?? target.stacks,
    };
  });
}
