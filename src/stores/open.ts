import type { Location } from '../model/location.js';
import { isZstd, loadZstd } from '../state/zstd.js';
import { storeOf } from './registry.js';
import type { Store, StoreContext, StoreParts } from './store.js';

const nothing = (): Promise<void> => Promise.resolve();

/** Touches nothing until the store is used. */
export function openStore(location: Location, context: StoreContext): Store {
  let opening: Promise<StoreParts> | undefined;
  const store = (): Promise<StoreParts> => (opening ??= storeOf(location).open(location, context));
  return {
    async read() {
      context.signal?.throwIfAborted();
      const snapshot = await (await store()).read();
      if (isZstd(snapshot.bytes)) await loadZstd();
      return snapshot;
    },
    checkIdle: async (state) => (await store()).checkIdle?.(state),
    async pending(...question) {
      const pending = await (await store()).pending?.(...question);
      if (!pending) throw new Error(`A state of the type ${location.type} has no tool to ask.`);
      return pending;
    },
    async lock(request) {
      context.signal?.throwIfAborted();
      // A writer also parses backups, so the state's present bytes do not tell whether it is needed.
      await loadZstd();
      return {
        checkDigest: nothing,
        settle: nothing,
        release: nothing,
        ...(await (await store()).lock(request)),
      };
    },
    async *history() {
      await loadZstd();
      yield* (await store()).history?.() ?? [];
    },
  };
}
