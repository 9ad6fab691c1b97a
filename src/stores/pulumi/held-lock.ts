import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { diskLockFolder } from '../file/pulumi-lock.js';
import { textOf } from '../../state/json/values.js';
import { parseFields } from '../json.js';
import type { StoreContext } from '../store.js';
import { refuseVisibleLock, stackLocked, type LockFolder } from './lock.js';
import { listStacks, lockedStack, runPulumi, type StackRef } from './run.js';

/** How to see into a self-managed backend's `.pulumi/locks`, if schedfix can. */
async function locksOf(
  url: string,
  dir: string,
  context: StoreContext,
): Promise<((stack: string) => LockFolder) | undefined> {
  const [, scheme, place = '', query = ''] = /^(\w+):\/\/([^?]*)(.*)$/.exec(url) ?? [];
  if (scheme === 'file') {
    const root = resolve(context.cwd, dir, place.replace(/^~(?=\/|$)/, homedir));
    return (stack) => diskLockFolder(join(root, '.pulumi/locks', stack));
  }
  if (scheme !== 's3' || query.includes('endpoint=')) return undefined;
  const [{ openBucket }, { bucketLockFolder }] = await Promise.all([
    import('../s3/connection.js'),
    import('../s3/lock-folder.js'),
  ]);
  const [bucket = '', ...prefix] = place.split('/').filter(Boolean);
  return (stack) =>
    bucketLockFolder(openBucket(bucket, context), [...prefix, '.pulumi/locks', stack, ''].join('/'));
}

/** Throws `state-locked` if an update holds the stack. Not every version of `stack import` looks for itself. */
export async function refuseHeldLock(
  location: StackRef & { readonly stack: string },
  project: string | undefined,
  context: StoreContext,
): Promise<void> {
  const { dir, stack } = location;
  const options = { cwd: context.cwd, env: context.env };
  const backend = await runPulumi({ ...location, stack: undefined }, ['whoami', '--json'], options);
  const locks = await locksOf(textOf(parseFields(backend.toString()).url) ?? '', dir, context);
  if (!locks) {
    const busy = (await listStacks(location, options)).filter((summary) => summary.busy);
    if (busy.some(({ name }) => `/${stack}`.endsWith(`/${name}`)))
      throw stackLocked(lockedStack(location), 'an update in progress');
    return;
  }

  const name = stack.slice(stack.lastIndexOf('/') + 1);
  for (const layout of [name, ...(project === undefined ? [] : [`organization/${project}/${name}`])])
    await refuseVisibleLock({ ...lockedStack(location), folder: locks(layout) });
}
