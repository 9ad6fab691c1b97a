import { SchedfixError } from '../../model/errors.js';
import type { Target } from '../../model/location.js';
import { MAX_STATE_BYTES } from '../../state/encoding.js';
import type { StoreContext } from '../store.js';
import { displayPath, type Candidate, type Search } from './found.js';
import { DATA_FOLDER_MARKER, isSkipped, likelihoodOfState } from './names.js';

const S3_URL = /^s3:\/\/([a-zA-Z\d][\w.-]{1,253}[a-zA-Z\d])(?:\/(.*))?$/s;

function isUnderSkippedFolder(key: string, prefix: string): boolean {
  const segments = key.split('/');
  const typed = prefix.split('/').length - 1;
  return segments.some((name, index) => index >= typed && isSkipped(segments[index - 1] ?? '', name));
}

async function searchPrefix(
  bucket: string,
  prefix: string,
  context: StoreContext,
): Promise<Map<string, boolean>> {
  const [{ openBucket }, { listObjects }] = await Promise.all([
    import('../s3/connection.js'),
    import('../s3/objects.js'),
  ]);
  const objects = await listObjects(openBucket(bucket, context), prefix, context.signal);
  const dataFolders = objects
    .filter(({ Key }) => `/${Key}`.endsWith(`/${DATA_FOLDER_MARKER}`))
    .map(({ Key }) => Key.slice(0, -DATA_FOLDER_MARKER.length));

  const tentativeByKey = new Map<string, boolean>();
  for (const { Key: key, Size: size = 0 } of objects) {
    const likelihood = likelihoodOfState(key);
    if (likelihood === 'never' || isUnderSkippedFolder(key, prefix)) continue;
    if (dataFolders.some((folder) => key.startsWith(folder))) continue;
    const tentative = likelihood !== 'certain';
    if (!tentative || (size > 0 && size <= MAX_STATE_BYTES && !key.endsWith('/')))
      tentativeByKey.set(key, tentative);
  }
  return tentativeByKey;
}

/** One object, which is not looked at until it is read, or every object under a prefix. */
export async function searchS3(target: Target, context: StoreContext): Promise<Search> {
  const [, bucket, path = ''] = S3_URL.exec(target.target) ?? [];
  if (bucket === undefined)
    throw new SchedfixError(
      'usage',
      `${target.target} names no bucket. Write s3://BUCKET/KEY or s3://BUCKET/PREFIX/.`,
    );

  const isPrefix = path === '' || path.endsWith('/');
  const keys = isPrefix ? await searchPrefix(bucket, path, context) : new Map([[path, false]]);
  if (keys.size === 0)
    throw new SchedfixError('no-states', `No state was found under ${target.target}. Check the prefix.`);

  const { lockTable, configDir } = target;
  const candidates = Array.from(keys, ([key, tentative]): Candidate => {
    const workspace = /^env:\/([^/]+)\//.exec(key)?.[1];
    return {
      found: {
        source: `s3://${bucket}/${key}`,
        location: { type: 's3', bucket, key, ...(lockTable !== undefined && { lockTable }) },
        configDir: configDir === undefined ? null : displayPath(context.cwd, configDir),
        ...(workspace !== undefined && { workspace }),
        tentative,
      },
      // The settings of the narrowest target win.
      rank: 2 * path.length,
    };
  });
  return { candidates };
}
