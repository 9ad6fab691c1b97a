import type { Environment } from '../environment/open.js';
import { placeKey } from '../kinds/keys.js';
import { LiveData } from '../kinds/live-data.js';
import { SchedfixError } from '../model/errors.js';
import type { Scope } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import { readText } from '../settings/read-text.js';
import { NOT_RECORDED, type Answer, type LiveSource } from './live-source.js';
import type { ScanOptions } from './options.js';

export async function recordedSource(
  options: ScanOptions,
  { cwd }: Environment,
  now: Instant,
): Promise<LiveSource> {
  const files = await Promise.all(
    (options.liveFrom ?? []).map(async (file) => {
      const json = await readText(file, cwd, 'invalid-recording');
      if (json === null)
        throw new SchedfixError('invalid-recording', `There is no recording at ${file}. Check the path.`);
      return { file, json };
    }),
  );
  // Only --now says when a recording was made.
  const scopes = await (
    await import('../kinds/recording.js')
  ).readRecordings(files, options.now === undefined ? null : now);

  const read = (scope: Scope): Promise<Answer> =>
    Promise.resolve({ data: scopes.get(placeKey(scope))?.data ?? new LiveData(null), problems: {} });

  return {
    locate({ partition, account, region }) {
      const wanted = { partition, account: account ?? options.account, region: region ?? options.region };
      const fits = (scope: Scope): boolean =>
        (['partition', 'account', 'region'] as const).every(
          (part) => (wanted[part] ?? scope[part]) === scope[part],
        );
      const [only, other] = Array.from(scopes.values(), ({ scope }) => scope).filter(fits);
      if (only && !other) return Promise.resolve(only);
      const ambiguous =
        'It has no ARN, and the recordings span several accounts or regions. Pass --account or --region.';
      return Promise.reject(new SchedfixError('not-compared', other ? ambiguous : NOT_RECORDED.message));
    },
    read,
    readEvery: read,
  };
}
