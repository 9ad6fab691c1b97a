import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import { diskLockFolder } from '../file/pulumi-lock.js';
import { textOf } from '../../state/json/values.js';
import { parseFields } from '../json.js';
import type { StoreContext } from '../store.js';
import { refuseOtherLocks, type LockFolder } from './lock.js';
import { listStacks, runPulumi, stackBusy } from './run.js';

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
  { dir, stack, project }: { dir: string; stack: string; project: string | undefined },
  context: StoreContext,
): Promise<void> {
  const { cwd } = context;
  const url =
    textOf(parseFields((await runPulumi({ dir }, ['whoami', '--json'], { cwd })).toString()).url) ?? '';
  const locks = await locksOf(url, dir, context);
  if (!locks) {
    const busy = (await listStacks(dir, { cwd })).filter((summary) => summary.busy);
    if (busy.some(({ name }) => `/${stack}`.endsWith(`/${name}`)))
      throw stackBusy({ dir, stack }, 'an update in progress');
    return;
  }

  const name = stack.slice(stack.lastIndexOf('/') + 1);
  for (const layout of [name, ...(project === undefined ? [] : [`organization/${project}/${name}`])]) {
    const target = { source: `pulumi:${dir}#${stack}`, stack, dir, folder: locks(layout) };
    await refuseOtherLocks(target, { id: '', abandoned: new Set() }).catch((error: unknown) => {
      // Pulumi may reach its bucket with credentials that we lack. Then its own check has to do.
      if (!(error instanceof SchedfixError) || error.code === 'state-locked') throw error;
    });
  }
}
