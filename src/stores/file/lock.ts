import { realpath, stat } from 'node:fs/promises';
import { sep } from 'node:path';
import { stackPlace } from '../pulumi/layout.js';
import { fileError, notWritable } from '../refusals.js';
import type { LockedState, LockRequest } from '../store.js';
import { lockCheckpointFile } from './pulumi-lock.js';
import { lockTerraformFile } from './terraform-lock.js';

/** Takes the lock that the file's owner would take. */
export async function lockFile(source: string, path: string, request: LockRequest): Promise<LockedState> {
  try {
    if (!(await stat(path)).isFile()) throw notWritable(`${source} is not a regular file, so it`);
    for (const candidate of [path, await realpath(path)]) {
      const place = stackPlace(candidate.replaceAll(sep, '/'));
      if (place) return await lockCheckpointFile({ source, path: candidate, place }, request);
    }
    return await lockTerraformFile(source, path, request);
  } catch (error) {
    throw fileError(source, 'locked for writing', error);
  }
}
