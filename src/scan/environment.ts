import { resolve } from 'node:path';
import { Accounts } from '../aws/accounts.js';
import { checkRegion } from '../aws/region.js';
import { SchedfixError } from '../model/errors.js';
import type { Settings } from '../model/settings.js';
import { loadSettings } from '../settings/load.js';
import type { StoreContext } from '../stores/store.js';
import type { CommonOptions } from './options.js';

const DEFAULT_CONCURRENCY = 8;

/** The outside world, as one call of the library sees it. */
export interface Environment {
  readonly cwd: string;
  readonly settings: Settings;
  readonly accounts: Accounts;
  readonly stores: StoreContext;
  readonly concurrency: number;
}

export function checkCount(name: string, value: number | undefined): void {
  if (value !== undefined && !(Number.isInteger(value) && value >= 1))
    throw new SchedfixError('usage', `${name} takes a whole number from 1 up.`);
}

/** `awsSignal` interrupts calls to the scaling services. A run that writes passes none, so that no write is cut short. */
export async function openEnvironment(options: CommonOptions, awsSignal?: AbortSignal): Promise<Environment> {
  const { signal, stdin, shard, concurrency = DEFAULT_CONCURRENCY } = options;
  signal?.throwIfAborted();
  checkCount('--concurrency', concurrency);
  if (
    shard &&
    !(
      Number.isInteger(shard.index) &&
      Number.isInteger(shard.count) &&
      shard.index >= 1 &&
      shard.index <= shard.count
    )
  )
    throw new SchedfixError('usage', '--shard takes I/N, where I is from 1 to N, such as 2/4.');
  if (options.region !== undefined) checkRegion(options.region);

  const cwd = resolve(options.cwd ?? '.');
  const settings =
    typeof options.settings === 'object' ? options.settings : await loadSettings(options.settings, cwd);
  const accounts = new Accounts(options, settings, awsSignal);
  return {
    cwd,
    settings,
    accounts,
    concurrency,
    stores: { cwd, signal, stdin, stateAccess: () => accounts.stateAccess() },
  };
}
