import type { Location } from '../model/location.js';
import { isZstd, loadZstd } from '../state/zstd.js';
import { fileStore } from './file/store.js';
import type { Store, StoreContext } from './store.js';

/** A store whose code loads when it is first used, so that reading a file pays for no other kind. */
function onUse(load: () => Promise<Store>): Store {
  let loading: Promise<Store> | undefined;
  const store = (): Promise<Store> => (loading ??= load());
  return {
    async read() {
      const snapshot = await (await store()).read();
      if (isZstd(snapshot.bytes)) await loadZstd();
      return snapshot;
    },
    async lock(request) {
      // A writer also parses backups, so the state's present bytes do not tell whether it is needed.
      await loadZstd();
      return (await store()).lock(request);
    },
    async *history() {
      await loadZstd();
      yield* (await store()).history();
    },
  };
}

/** Touches nothing until the store is used. */
export function openStore(location: Location, context: StoreContext): Store {
  switch (location.type) {
    case 'file':
      return onUse(() => Promise.resolve(fileStore(location.path, context)));
    case 'stdin':
      return onUse(async () => (await import('./read-only.js')).stdinStore(context));
    case 'configuration':
      return onUse(async () => (await import('./read-only.js')).configurationStore(location.dir, context));
    case 's3':
      return onUse(async () => (await import('./s3/store.js')).s3Store(location, context));
    case 'terraform-cli':
      return onUse(async () => (await import('./terraform-cli.js')).terraformCliStore(location, context));
    case 'pulumi-cli':
      return onUse(async () => (await import('./pulumi-cli.js')).pulumiCliStore(location, context));
  }
}
