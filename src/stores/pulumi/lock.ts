import { SchedfixError } from '../../model/errors.js';
import { shellCommand } from '../../model/text.js';
import { parseFields, textOf } from '../../state/json/values.js';
import { stateLocked } from '../refusals.js';
import { ourselves, type LockRequest } from '../store.js';

/** A checkpoint's place in a self-managed backend. */
export interface StackPlace {
  /** Where the stack's locks are, ending in a slash. */
  readonly lockFolder: string;
  /** The name by which the Pulumi CLI knows the stack. */
  readonly stack: string;
}

const CHECKPOINT = /^((?:.*\/)?\.pulumi\/)stacks\/(?:([^/]+)\/)?([^/]+)\.json(?:\.gz|\.zst)?$/s;

/** Takes a path with forward slashes, or an object key. */
export function stackPlace(path: string): StackPlace | undefined {
  const [, root, project, name] = CHECKPOINT.exec(path) ?? [];
  if (root === undefined || name === undefined) return undefined;
  const stack = project === undefined ? name : `organization/${project}/${name}`;
  return { lockFolder: `${root}locks/${stack}/`, stack };
}

/** The folder of one stack's locks, on disk or in a bucket. Each file in it is a lock. */
export interface LockFolder {
  list(): Promise<string[]>;
  /** `undefined` for a file that has gone. */
  read(name: string): Promise<string | undefined>;
  write(name: string, content: string): Promise<void>;
  remove(name: string): Promise<void>;
}

export interface LockedStack {
  readonly source: string;
  readonly stack: string;
  /** Its project's folder, where that is known. */
  readonly dir?: string;
  readonly folder: LockFolder;
}

export function stackLocked(
  { source, stack, dir }: Omit<LockedStack, 'folder'>,
  holder: string,
): SchedfixError {
  const cancel = shellCommand([
    'pulumi',
    'cancel',
    ...(dir === undefined ? [] : ['--cwd', dir]),
    '--stack',
    stack,
  ]);
  return stateLocked(source, holder, `If it has died, free the lock with: ${cancel}`);
}

function describeHolder(content: string): string {
  const lock = parseFields(content);
  const [user, host, since] = [textOf(lock.username), textOf(lock.hostname), textOf(lock.timestamp)];
  if (!user || !host) return 'another process';
  const details = [
    typeof lock.pid === 'number' && `process ${lock.pid}`,
    since && `since ${since.replace(/\.\d+/, '')}`,
  ].filter(Boolean);
  return details.length > 0 ? `${user}@${host} (${details.join(', ')})` : `${user}@${host}`;
}

/** Throws `state-locked` for any lock but the request's own, and removes the abandoned ones. */
export async function refuseOtherLocks(
  { folder, ...stack }: LockedStack,
  request: LockRequest,
): Promise<void> {
  for (const name of await folder.list()) {
    const id = name.replace(/\.json$/, '');
    if (id === request.id) continue;
    if (request.abandoned.has(id)) {
      await folder.remove(name);
      continue;
    }
    const content = await folder.read(name);
    if (content !== undefined) throw stackLocked(stack, describeHolder(content));
  }
}

/** Locks as Pulumi does: list, write, and list again to catch another process. Returns the way to unlock. */
export async function lockStack(target: LockedStack, request: LockRequest): Promise<() => Promise<void>> {
  const name = `${request.id}.json`;
  const unlock = (): Promise<void> => target.folder.remove(name);
  await refuseOtherLocks(target, request);
  try {
    const content = { pid: process.pid, ...ourselves(), timestamp: new Date().toISOString() };
    await target.folder.write(name, JSON.stringify(content));
    await refuseOtherLocks(target, request);
  } catch (error) {
    await unlock().catch(() => undefined);
    throw error;
  }
  return unlock;
}

/** Throws `state-locked` for any lock. Pulumi may reach its bucket with rights that we lack, so other failures pass. */
export async function refuseVisibleLock(stack: LockedStack): Promise<void> {
  await refuseOtherLocks(stack, { id: '', abandoned: new Set() }).catch((error: unknown) => {
    if (!(error instanceof SchedfixError) || error.code === 'state-locked') throw error;
  });
}
