import type { Environment } from '../../environment/open.js';
import { SchedfixError, toProblem } from '../../model/errors.js';
import { readState } from '../../state/read.js';
import { openStore } from '../../stores/open.js';
import { openEngine, type ResourceOp } from './automation.js';
import { inProject } from './project.js';
import type { StackLocation } from './transport.js';

/** Previews a stack's whole program, and writes nothing. `purpose` is the first sentence of a failure's message. */
export async function previewStack(
  location: StackLocation,
  env: Environment,
  purpose: string,
): Promise<ResourceOp[]> {
  const { signal } = env.stores;
  try {
    const store = openStore(location, env.stores);
    const { bytes } = await store.read();
    // A preview takes no lock, and would read a stack that an update is halfway through.
    await store.checkIdle(readState(bytes));
    return await inProject(location, bytes, env, async (project) =>
      (await openEngine(location, project, { ...env.stores, signal, log: () => undefined })).preview(),
    );
  } catch (cause) {
    signal?.throwIfAborted();
    const { code, message } = toProblem(cause);
    throw new SchedfixError(code, `${purpose} ${message}`, { cause });
  }
}
