import { partitionOf } from '../aws/accounts.js';
import { LiveData } from '../aws/live-data.js';
import { readScaling, readServices } from '../aws/read-live.js';
import { groupBy } from '../model/collections.js';
import { SchedfixError, toProblem, type Problem } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import { placeKey, type ActionName } from '../model/keys.js';
import type { Identity, Kind, Place, Scope } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import { readText } from '../settings/read-text.js';
import type { Environment } from './environment.js';
import type { ScanOptions } from './options.js';

export type Wanted =
  ActionName | { readonly kind: 'ecs-service'; readonly identity: Identity<'ecs-service'> };

export interface Answer {
  readonly data: LiveData;
  /** Why the data on a kind of resource is incomplete. */
  readonly problems: Partial<Record<Kind, Problem>>;
}

/** Where live values come from: AWS, or recordings of it. */
export interface LiveSource {
  /** Completes a place that its state leaves open. */
  locate(place: Place): Promise<Scope>;
  read(scope: Scope, wanted: readonly Wanted[]): Promise<Answer>;
}

export const NOT_RECORDED: Problem = {
  code: 'not-compared',
  message: 'No recording covers it. Add one for its account, region and group or target with --live-from.',
};

export function awsSource(options: ScanOptions, { accounts }: Environment, now: Instant): LiveSource {
  return {
    async locate(place) {
      const region = place.region ?? (await accounts.defaultRegion());
      if (region === null) throw new SchedfixError('no-region', 'Nothing names its region. Pass --region.');
      const account = place.account ?? options.account;
      const owner =
        account === undefined
          ? await accounts.home(region)
          : { account, partition: place.partition ?? partitionOf(region) };
      return { ...owner, region };
    },

    async read(scope, wanted) {
      // A start is stuck only if it was past when AWS gave it, whatever --now says.
      const clock = toInstant(Date.now());
      const data = new LiveData(clock < now ? clock : now);
      const problems: Answer['problems'] = {};
      const readKind = async ([kind, all]: [Kind, Wanted[]]): Promise<void> => {
        try {
          const aws = await accounts.connect(scope);
          const [action, ...actions] = all.filter((one) => one.kind !== 'ecs-service');
          if (action) await readScaling(aws, [action, ...actions], data, options.deep ?? false);
          else
            await readServices(
              aws,
              all.flatMap((one) => (one.kind === 'ecs-service' ? [one.identity] : [])),
              data,
            );
        } catch (error) {
          options.signal?.throwIfAborted();
          problems[kind] = toProblem(error);
        }
      };
      await Promise.all([...groupBy(wanted, ({ kind }) => kind)].map(readKind));
      return { data, problems };
    },
  };
}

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
  const scopes = (await import('../aws/recording.js')).readRecordings(
    files,
    options.now === undefined ? null : now,
  );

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
    read: (scope) =>
      Promise.resolve({ data: scopes.get(placeKey(scope))?.data ?? new LiveData(null), problems: {} }),
  };
}
