import type { Env } from './env.js';

export type TerraformTool = 'terraform' | 'tofu';

/** Where a state lives, as plain data: plans and journals store it. Paths are relative to the working folder. */
export type Location = StoreLocation & {
  /**
   * Set where the target has an `env`, which is never stored. Holds a digest of the Pulumi
   * backend that the `env` names, or `own`.
   */
  readonly env?: string;
};

type StoreLocation =
  | { readonly type: 'file'; readonly path: string }
  | { readonly type: 'stdin' }
  /** A Terraform folder that has no state yet. */
  | { readonly type: 'configuration'; readonly dir: string }
  | {
      readonly type: 's3';
      readonly bucket: string;
      readonly key: string;
      /** The DynamoDB lock table: `false` when the backend has none, and absent when that is not known. */
      readonly lockTable?: string | false;
    }
  | {
      readonly type: 'terraform-cli';
      readonly tool: TerraformTool | 'terragrunt';
      readonly dir: string;
      readonly workspace: string | null;
    }
  | {
      readonly type: 'pulumi-cli';
      readonly dir: string;
      readonly stack: string;
      /** The project's name, where the program is a function and `dir` means nothing. */
      readonly inlineProject?: string;
    };

/** A target as the user gave it, with the settings that apply to it alone. */
export interface Target {
  readonly target: string;
  readonly configDir?: string;
  readonly lockTable?: string | false;
  readonly workspaces?: readonly string[] | 'all';
  readonly stacks?: readonly string[] | 'all';
  /** Variables for this target's tool and AWS credentials, on top of the process's own. `undefined` removes one. */
  readonly env?: Env;
  /** The name of the variable that holds the passphrase of its Pulumi stacks. */
  readonly passphraseEnv?: string;
  /** The path of the file that holds the passphrase of the target's Pulumi stacks. */
  readonly passphraseFile?: string;
  /** `{workspace}` in a path stands for the workspace's name. */
  readonly varFiles?: readonly string[];
}

/** Adds a lock table to an S3 location that does not already say which it has. */
export function withLockTable(location: Location, lockTable: Target['lockTable']): Location {
  return location.type === 's3' && lockTable !== undefined
    ? { ...location, lockTable: location.lockTable ?? lockTable }
    : location;
}
