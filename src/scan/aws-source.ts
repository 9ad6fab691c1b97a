import { partitionOf, type Accounts } from '../aws/accounts.js';
import { ACTION_KINDS, liveSpec } from '../kinds/index.js';
import type { LiveApi } from '../kinds/kind.js';
import { LiveData } from '../kinds/live-data.js';
import { groupBy } from '../model/collections.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import type { LiveKind, Scope } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import type { Answer, LiveSource } from './live-source.js';
import type { ScanOptions } from './options.js';

export function awsSource(options: ScanOptions, accounts: Accounts, now: Instant): LiveSource {
  const ask = async (
    scope: Scope,
    kinds: readonly LiveKind[],
    fill: (api: LiveApi<LiveKind>, data: LiveData, kind: LiveKind) => Promise<void>,
  ): Promise<Answer> => {
    // A start is stuck only if it was past when AWS gave it, whatever --now says.
    const clock = toInstant(Date.now());
    const data = new LiveData(clock < now ? clock : now);
    const problems: Answer['problems'] = {};
    const readKind = async (kind: LiveKind): Promise<void> => {
      try {
        await fill(await liveSpec(kind).connect(await accounts.connect(scope)), data, kind);
      } catch (error) {
        options.signal?.throwIfAborted();
        problems[kind] = toProblem(error);
      }
    };
    await Promise.all(kinds.map(readKind));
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

    read(scope, wanted) {
      const byKind = groupBy(wanted, ({ kind }) => kind);
      return ask(scope, [...byKind.keys()], (api, data, kind) =>
        api.readAll(byKind.get(kind)?.map(({ identity }) => identity) ?? [], data, options.deep ?? false),
      );
    },

    readEvery: (scope) => ask(scope, ACTION_KINDS, async (api, data) => api.readEvery?.(data)),
  };
}
