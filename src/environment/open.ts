import { resolve } from 'node:path';
import { Accounts } from '../aws/accounts.js';
import { deadlinesAfter } from '../aws/deadlines.js';
import { checkRegion } from '../aws/region.js';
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

/** `awsSignal` interrupts calls to the scaling services. A run that writes passes none, so that its calls get some time to finish. */
export async function openEnvironment(options: CommonOptions, awsSignal?: AbortSignal): Promise<Environment> {
  const { signal, stdin, concurrency = DEFAULT_CONCURRENCY } = options;
  signal?.throwIfAborted();
  if (options.region !== undefined) checkRegion(options.region);

  const cwd = resolve(options.cwd ?? '.');
  const settings =
    typeof options.settings === 'object' ? options.settings : await loadSettings(options.settings, cwd);
  const accounts = new Accounts(options, settings, awsSignal ?? deadlinesAfter(signal).work);
  return {
    cwd,
    settings,
    accounts,
    concurrency,
    stores: { cwd, signal, stdin, stateAccess: () => accounts.stateAccess() },
  };
}
