import { resolve } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import type { Target } from '../../model/location.js';
import { MAX_STATE_BYTES } from '../../state/encoding.js';
import { textOf } from '../../state/json/values.js';
import { parseUrl } from '../s3/url.js';
import type { StoreContext } from '../store.js';
import { declaredBackend, type Backend } from '../terraform/declarations.js';
import { displayPath, type Candidate, type FoundState, type Search } from './found.js';
import { DATA_FOLDER_MARKER, isSkipped, likelihoodOfState } from './names.js';

const EACH_WORKSPACE = '/{workspace}/';

function isUnderSkippedFolder(key: string, prefix: string): boolean {
  const segments = key.split('/');
  const typed = prefix.split('/').length - 1;
  return segments.some((name, index) => index >= typed && isSkipped(segments[index - 1] ?? '', name));
}

async function list(
  bucket: string,
  prefix: string,
  context: StoreContext,
): Promise<{ Key: string; Size?: number }[]> {
  const [{ openBucket }, { listObjects }] = await Promise.all([
    import('../s3/connection.js'),
    import('../s3/objects.js'),
  ]);
  return listObjects(openBucket(bucket, context), prefix, context.signal);
}

type ByKey = Map<string, Pick<FoundState, 'tentative' | 'listedBytes'>>;

async function searchPrefix(bucket: string, prefix: string, context: StoreContext): Promise<ByKey> {
  const objects = await list(bucket, prefix, context);
  const dataFolders = objects
    .filter(({ Key }) => `/${Key}`.endsWith(`/${DATA_FOLDER_MARKER}`))
    .map(({ Key }) => Key.slice(0, -DATA_FOLDER_MARKER.length));

  const states: ByKey = new Map();
  for (const { Key: key, Size: size = 0 } of objects) {
    const likelihood = likelihoodOfState(key);
    if (likelihood === 'never' || isUnderSkippedFolder(key, prefix)) continue;
    if (dataFolders.some((folder) => key.startsWith(folder))) continue;
    const tentative = likelihood !== 'certain';
    if (!tentative || (size > 0 && size <= MAX_STATE_BYTES && !key.endsWith('/')))
      states.set(key, { tentative, listedBytes: size });
  }
  return states;
}

/** Where an S3 backend keeps its states: the default workspace's at `key`, and any other's at `prefix/NAME/key`. */
export interface WorkspaceLayout {
  readonly prefix: string;
  readonly key?: string;
}

export function workspaceOf(object: string, { prefix, key }: WorkspaceLayout): string | undefined {
  if (object === key) return 'default';
  const [, name, rest] = /^\/([^/]+)\/(.+)$/s.exec(object.slice(prefix.length)) ?? [];
  return object.startsWith(prefix) && rest === (key ?? rest) ? name : undefined;
}

export function layoutIn({ config }: Pick<Backend, 'config'>): WorkspaceLayout {
  return { prefix: textOf(config.workspace_key_prefix) ?? 'env:', key: textOf(config.key) };
}

export function workspaceInBackend(object: string, backend: Backend): string | undefined {
  return workspaceOf(object, layoutIn(backend));
}

/** The workspace that an object would get if this target had found it. */
export async function workspaceAt(
  object: string,
  { target, configDir }: Target,
  cwd: string,
): Promise<string | undefined> {
  const { key } = parseUrl(target);
  return workspaceOf(object, await layoutOf(key.includes(EACH_WORKSPACE) ? key : object, configDir, cwd));
}

/** The layout that a target spells out, else that of its configuration's backend, else Terraform's default. */
async function layoutOf(path: string, configDir: string | undefined, cwd: string): Promise<WorkspaceLayout> {
  const [prefix = '', key] = path.split(EACH_WORKSPACE);
  if (key !== undefined) return { prefix, key };
  const backend = configDir === undefined ? undefined : await declaredBackend(resolve(cwd, configDir));
  const layout = layoutIn(backend ?? { config: {} });
  return workspaceOf(path, layout) === undefined ? { prefix: layout.prefix } : layout;
}

export async function searchWorkspaces(
  bucket: string,
  layout: WorkspaceLayout,
  context: StoreContext,
): Promise<ByKey> {
  const listings = await Promise.all(
    [`${layout.prefix}/`, layout.key ?? ''].map((start) => list(bucket, start, context)),
  );
  return new Map(
    listings
      .flat()
      .flatMap(({ Key, Size }) =>
        workspaceOf(Key, layout) === undefined
          ? []
          : [[Key, { tentative: false, listedBytes: Size }] as const],
      ),
  );
}

/** One object, which is not looked at until it is read; every object under a prefix; or every workspace of a backend. */
export async function searchS3(target: Target, context: StoreContext): Promise<Search> {
  const { bucket, key: path } = parseUrl(target.target);
  const { lockTable, configDir } = target;
  const layout = await layoutOf(path, configDir, context.cwd);
  const keys = path.includes(EACH_WORKSPACE)
    ? await searchWorkspaces(bucket, layout, context)
    : path === '' || path.endsWith('/')
      ? await searchPrefix(bucket, path, context)
      : new Map([[path, { tentative: false }]]);
  if (keys.size === 0)
    throw new SchedfixError('no-states', `No state was found under ${target.target}. Check the prefix.`);

  const candidates = Array.from(keys, ([key, listed]): Candidate => {
    const workspace = workspaceOf(key, layout);
    return {
      found: {
        source: `s3://${bucket}/${key}`,
        location: { type: 's3', bucket, key, ...(lockTable !== undefined && { lockTable }) },
        configDir: configDir === undefined ? null : displayPath(context.cwd, configDir),
        ...(workspace !== undefined && { workspace }),
        ...listed,
      },
      // The settings of the narrowest target win.
      rank: 2 * path.length,
    };
  });
  return { candidates };
}
