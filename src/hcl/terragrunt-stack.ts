import { shellCommand } from '../model/text.js';

export const STACK_FILE = 'terragrunt.stack.hcl';

// What `terragrunt stack generate` writes.
export const GENERATED_FOLDER = '.terragrunt-stack';
export const MANIFEST_FILE = '.terragrunt-stack-manifest';
export const VALUES_FILE = 'terragrunt.values.hcl';
export const AUTOINCLUDE_FILE = 'terragrunt.autoinclude.hcl';

export function generateCommand(dir: string): string {
  return shellCommand(['terragrunt', 'stack', 'generate', ...(dir === '.' ? [] : ['--working-dir', dir])]);
}
