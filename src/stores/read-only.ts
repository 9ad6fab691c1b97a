import { cached } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import { checkSize } from './bytes.js';
import { notWritable } from './refusals.js';
import type { Snapshot, StoreContext, StoreParts } from './store.js';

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
      const bytes = await cached(inputs, context, context.stdin);
      checkSize('Standard input', bytes.length);
      return { bytes };
    },
    () => notWritable('Standard input'),
  );
}

/** A Terraform folder that has no state yet reads as an empty one. */
export function configurationStore(dir: string): StoreParts {
  return readOnly(
    () => Promise.resolve({ bytes: Buffer.alloc(0) }),
    () => new SchedfixError('read-only-state', `${dir} has no state to write to. Apply it first.`),
  );
}
