// The workspaces that share a root module with a state which was named by itself, as an object or a file.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { unique } from '../../model/collections.js';
import { toProblem } from '../../model/errors.js';
import type { Location } from '../../model/location.js';
import { textOf } from '../../state/json/values.js';
import type { StoreContext } from '../store.js';
import { backendOf } from '../terraform/folder.js';
import { pathSource } from './classify.js';
import { layoutIn, searchWorkspaces, workspaceOf, type WorkspaceLayout } from './s3.js';

export interface Workspaces {
  /** The state that was asked about is among them. */
  readonly states: readonly { readonly name: string; readonly source: string }[];
  /** Why there may be more, such as `AWS denied s3:ListBucket on s3://b/env:/`. */
  readonly unlisted?: string;
}

/** `env:/prod/app.tfstate` and `app.tfstate` both have the key `app.tfstate`. */
function layoutAround(path: string, prefix: string): Required<WorkspaceLayout> {
  const name = workspaceOf(path, { prefix });
  return { prefix, key: name === undefined ? path : path.slice(`${prefix}/${name}/`.length) };
}

async function inBucket(bucket: string, layout: WorkspaceLayout, context: StoreContext): Promise<Workspaces> {
  try {
    const keys = [...(await searchWorkspaces(bucket, layout, context)).keys()];
    return {
      states: keys.map((key) => ({ name: workspaceOf(key, layout) ?? '', source: `s3://${bucket}/${key}` })),
    };
  } catch (error) {
    context.signal?.throwIfAborted();
    const { code } = toProblem(error);
    if (code === 'not-found') return { states: [] };
    const listing = `s3:ListBucket on s3://${bucket}/${layout.prefix}/`;
    return { states: [], unlisted: code === 'access-denied' ? `AWS denied ${listing}` : `${listing} failed` };
  }
}

/** A local backend's folder, or the copy of a bucket, at any level above the file. */
async function onDisk(
  file: string,
  prefixes: readonly string[],
  cwd: string,
): Promise<Workspaces | undefined> {
  for (let base = dirname(file); base !== dirname(base); base = dirname(base))
    for (const prefix of prefixes) {
      if (!existsSync(join(base, prefix))) continue;
      const { key } = layoutAround(relative(base, file).replaceAll(sep, '/'), prefix);
      const names = await readdir(join(base, prefix)).catch(() => []);
      const named = names.map((name) => ({ name, path: join(base, prefix, name, key) }));
      if (!named.some(({ path }) => existsSync(path))) continue;
      const all = [{ name: 'default', path: join(base, key) }, ...named].filter(({ path }) =>
        existsSync(path),
      );
      return { states: all.map(({ name, path }) => ({ name, source: pathSource(cwd, path) })) };
    }
  return undefined;
}

/** `undefined` where nothing shows them. `mayAsk` lets a file's workspaces be sought in the bucket of the root's backend. */
export async function workspacesAround(
  location: Location,
  configDir: string,
  context: StoreContext,
  mayAsk: boolean,
): Promise<Workspaces | undefined> {
  if (location.type !== 's3' && location.type !== 'file') return undefined;
  const backend = await backendOf(resolve(context.cwd, configDir));
  const config = backend?.config ?? {};
  const declared = layoutIn({ config });
  const prefixes = unique([declared.prefix, layoutIn({ config: {} }).prefix]);
  if (location.type === 's3') {
    const prefix = prefixes.find((one) => location.key.startsWith(`${one}/`)) ?? declared.prefix;
    return inBucket(location.bucket, layoutAround(location.key, prefix), context);
  }
  const local = textOf(config.workspace_dir) ?? 'terraform.tfstate.d';
  const beside = await onDisk(resolve(context.cwd, location.path), [local, ...prefixes], context.cwd);
  const bucket = backend?.type === 's3' && textOf(config.bucket);
  return beside ?? (mayAsk && bucket && declared.key ? inBucket(bucket, declared, context) : undefined);
}
