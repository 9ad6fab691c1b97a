import { partitionOf } from '../aws/accounts.js';
import type { Environment } from '../environment/open.js';
import { liveSpec } from '../kinds/index.js';
import { LiveData } from '../kinds/live-data.js';
import { groupBy } from '../model/collections.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import type { LiveKind, Named } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import type { Answer, LiveSource } from './live-source.js';
import type { ScanOptions } from './options.js';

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
      const readKind = async ([kind, all]: [LiveKind, Named<LiveKind>[]]): Promise<void> => {
        try {
          const api = await liveSpec(kind).connect(await accounts.connect(scope));
          await api.readAll(
            all.map(({ identity }) => identity),
            data,
            options.deep ?? false,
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
