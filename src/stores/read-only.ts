import { resolve } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import { shellCommand } from '../model/text.js';
import { checkSize } from './bytes.js';
import { notWritable } from './refusals.js';
import type { Snapshot, StoreParts, StoreContext } from './store.js';
import { declaredBackend, readConfiguration } from './terraform/configuration.js';
import { readBackend } from './terraform/folder.js';

function readOnly(read: () => Promise<Snapshot>, refusal: () => SchedfixError): StoreParts {
  return { read, lock: () => Promise.reject(refusal()) };
}

/** Standard input can be read only once, and a run may ask for it again. */
const inputs = new WeakMap<StoreContext, Promise<Buffer>>();

export function stdinStore(context: StoreContext): StoreParts {
  return readOnly(
    async () => {
      if (!context.stdin)
        throw new SchedfixError('usage', 'The target "-" needs a state on standard input. Name a file.');
      const input = inputs.get(context) ?? context.stdin();
      inputs.set(context, input);
      const bytes = await input;
      checkSize('Standard input', bytes.length);
      return { bytes };
    },
    () => notWritable('Standard input'),
  );
}

/** Why a folder with no state in sight may still have one somewhere. */
async function stateElsewhere(dir: string, path: string): Promise<string | undefined> {
  const { terraform, terragrunt } = await readConfiguration(path);
  const scan = (tool: string): string => shellCommand(['schedfix', 'scan', `${tool}:${dir}`]);
  if (terragrunt !== undefined)
    return `It is a Terragrunt unit. To check its state too, run: ${scan('terragrunt')}`;
  const backend = declaredBackend(terraform);
  if (backend === undefined || (await readBackend(path))?.type === backend) return undefined;
  const init = shellCommand(['terraform', `-chdir=${dir}`, 'init']);
  return `Its "${backend}" backend is not initialised. To check its state too, run: ${init} && ${scan('terraform')}`;
}

/** A Terraform folder that has no state yet reads as an empty one. */
export function configurationStore(dir: string, context: StoreContext): StoreParts {
  return readOnly(
    async () => {
      const bytes = Buffer.alloc(0);
      const reason = await stateElsewhere(dir, resolve(context.cwd, dir));
      if (reason === undefined) return { bytes };
      return { bytes, notices: [{ message: `Only this folder's configuration was checked. ${reason}` }] };
    },
    () => new SchedfixError('read-only-state', `${dir} has no state to write to. Apply it first.`),
  );
}
