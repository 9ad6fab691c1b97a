import type { Location } from '../model/location.js';
import { fileStore } from './file/store.js';
import type { Store, StoreContext } from './store.js';

/** A store whose code loads when it is first used, so that reading a file pays for no other kind. */
function onUse(load: () => Promise<Store>): Store {
  let loading: Promise<Store> | undefined;
  const store = (): Promise<Store> => (loading ??= load());
  return {
    read: async () => (await store()).read(),
    lock: async (request) => (await store()).lock(request),
    async *history() {
      yield* (await store()).history();
    },
  };
}

/** Touches nothing until the store is used. */
export function openStore(location: Location, context: StoreContext): Store {
  switch (location.type) {
    case 'file':
      return fileStore(location.path, context);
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
