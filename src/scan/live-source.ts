import { partitionOf, type Accounts } from '../aws/accounts.js';
import type { Environment } from '../environment/open.js';
import { liveSpec } from '../kinds/index.js';
import { placeKey } from '../kinds/keys.js';
import { LiveData } from '../kinds/live-data.js';
import { type LiveRequest, fillLiveData } from '../kinds/read-live.js';
import { SchedfixError, toProblem, type Problem } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import type { ActionKind, Kind, LiveKind, Named, Place, Scope } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import { readText } from '../settings/read-text.js';
import type { ScanOptions } from './options.js';

export interface LiveAnswer {
  readonly data: LiveData;
  /** Why the data on a kind of resource is incomplete. */
  readonly problems: Partial<Record<Kind, Problem>>;
}

/** Where live values come from: AWS, or recordings of it. */
export interface LiveSource {
  /** Completes a place that its state leaves open. */
  locate(place: Place): Promise<Scope>;
  /** Gives the whole family of each: a group or target with all its actions. */
  read(scope: Scope, wanted: readonly Named<LiveKind>[]): Promise<LiveAnswer>;
  /** Every action of these kinds in an account and region, without the groups and targets themselves. */
  readEvery(scope: Scope, kinds: readonly ActionKind[]): Promise<LiveAnswer>;
}

export const NOT_RECORDED: Problem = {
  code: 'not-compared',
  message: 'No recording covers it. Add one for its account, region and group or target with --live-from.',
};

export function awsSource(options: ScanOptions, accounts: Accounts, now: Instant): LiveSource {
  const ask = async (
    fill: (data: LiveData, onFailure: LiveRequest['onFailure']) => Promise<unknown>,
  ): Promise<LiveAnswer> => {
    // A start is stuck only if it was past when AWS gave it, whatever --now says.
    const clock = toInstant(Date.now());
    const data = new LiveData(clock < now ? clock : now);
    const problems: LiveAnswer['problems'] = {};
    await fill(data, (kind, error) => {
      options.signal?.throwIfAborted();
      problems[kind] ??= toProblem(error);
    });
    return { data, problems };
  };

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

    read: (scope, wanted) =>
      ask((data, onFailure) =>
        fillLiveData(() => accounts.connect(scope), data, { wanted, deep: options.deep, onFailure }),
      ),

    readEvery: (scope, kinds) =>
      ask((data, onFailure) => {
        const readKind = async (kind: ActionKind): Promise<void> =>
          (await liveSpec(kind).connect(await accounts.connect(scope))).readEvery?.(data);
        return Promise.all(
          kinds.map((kind) =>
            readKind(kind).catch((error: unknown) => {
              onFailure(kind, error);
            }),
          ),
        );
      }),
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
  const scopes = await (
    await import('../kinds/recording.js')
  ).readRecordings(files, options.now === undefined ? null : now);

  const read = (scope: Scope): Promise<LiveAnswer> =>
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
