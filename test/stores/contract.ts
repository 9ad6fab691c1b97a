import { randomUUID } from 'node:crypto';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Location } from '../../src/model/location.js';
import { discover } from '../../src/stores/discover.js';
import { openStore } from '../../src/stores/open.js';
import type { LockedState, Store, StoreContext } from '../../src/stores/store.js';

/** One state in one kind of store, set up afresh for each test. */
export interface Subject {
  readonly location: Location;
  readonly context: StoreContext;
  /** The next version of a state, which holds `mark`. */
  edit(bytes: Buffer, mark: string): Buffer;
  /** What `edit` left in a state. */
  markOf(bytes: Buffer): string | undefined;
  /** Stores bytes as another writer would, heedless of our lock. */
  rival(bytes: Buffer): void | Promise<void>;
  /** Everything that the backend holds, locks and digests included. */
  footprint(): unknown;
}

export async function statesOf(...args: Parameters<typeof discover>) {
  return (await discover(...args)).found;
}

export function contextIn(cwd: string, more: Partial<StoreContext> = {}): StoreContext {
  const credentials = async () => ({ accessKeyId: 'test', secretAccessKey: 'test' });
  return { cwd, stateAccess: async () => ({ credentials, region: 'us-east-1' }), ...more };
}

export function request(...abandoned: string[]) {
  return { id: randomUUID(), abandoned: new Set(abandoned) };
}

/** A lock that is released with the test at the latest. */
export async function hold(store: Store, lock = request()): Promise<LockedState> {
  const locked = await store.lock(lock);
  onTestFinished(() => locked.release().catch(() => undefined));
  return locked;
}

export async function rewrite(
  store: Store,
  edit: (bytes: Buffer) => Buffer,
  lock = request(),
): Promise<void> {
  const locked = await store.lock(lock);
  try {
    await locked.replace(edit((await locked.read()).bytes));
  } finally {
    await locked.release();
  }
}

export function coded(code: string, ...phrases: string[]) {
  const message = { asymmetricMatch: (text: string) => phrases.every((phrase) => text.includes(phrase)) };
  return { code, message };
}

/** What every store promises. A store behind a tool's CLI holds no lock between calls, so it has `exclusive: false`. */
export function storeContract(
  name: string,
  setUp: () => Subject | Promise<Subject>,
  { exclusive = true } = {},
): void {
  async function open() {
    const subject = await setUp();
    const abort = new AbortController();
    const reopen = () => openStore(subject.location, subject.context);
    const store = openStore(subject.location, { ...subject.context, signal: abort.signal });
    const mark = async () => subject.markOf((await reopen().read()).bytes);
    return { ...subject, store, reopen, abort, mark };
  }

  describe(`the store contract: ${name}`, () => {
    it('reads the same bytes each time, and changes nothing', async () => {
      const { store, reopen, footprint } = await open();
      const before = await footprint();
      const { bytes } = await store.read();
      expect(bytes.length).toBeGreaterThan(100);
      for (let again = 0; again < 3; again++) expect((await reopen().read()).bytes.equals(bytes)).toBe(true);
      expect(await footprint()).toEqual(before);
    });

    it('leaves no trace of a lock under which nothing was replaced', async () => {
      const { store, footprint } = await open();
      const before = await footprint();
      const locked = await store.lock(request());
      expect((await locked.read()).bytes).toEqual((await store.read()).bytes);
      await locked.checkDigest();
      await locked.settle();
      await locked.release();
      expect(await footprint()).toEqual(before);
    });

    it('replaces a state with a longer one, then with a shorter one', async () => {
      const { store, edit, markOf, mark } = await open();
      const locked = await hold(store);
      await locked.replace(edit((await locked.read()).bytes, 'long'.repeat(500)));
      const { bytes } = await locked.read();
      expect(markOf(bytes)).toBe('long'.repeat(500));
      await locked.replace(edit(bytes, 'short'));
      await locked.release();
      expect(await mark()).toBe('short');
    });

    it('refuses to replace a state that has changed since it was read', async () => {
      const { store, edit, rival, mark } = await open();
      const locked = await hold(store);
      const { bytes } = await locked.read();
      await rival(edit(bytes, 'them'));
      await expect(locked.replace(edit(bytes, 'ours'))).rejects.toMatchObject(coded('state-changed'));
      await locked.release();
      expect(await mark()).toBe('them');
    });

    it('finishes a write and releases after an abort, and starts nothing new', async () => {
      const { store, reopen, edit, abort, mark } = await open();
      const locked = await store.lock(request());
      const writing = locked.replace(edit((await locked.read()).bytes, 'kept'));
      abort.abort();
      await writing;
      await locked.release();
      await expect(store.read()).rejects.toMatchObject({ name: 'AbortError' });
      await expect(store.lock(request())).rejects.toMatchObject({ name: 'AbortError' });
      expect(await mark()).toBe('kept');
      await hold(reopen());
    });

    if (!exclusive) return;

    it('keeps a second writer out until the lock is released, but no reader', async () => {
      const { store, reopen, edit, mark } = await open();
      const locked = await store.lock(request());
      await expect(reopen().lock(request())).rejects.toMatchObject(coded('state-locked', '@'));
      expect(await mark()).toBeUndefined();
      await expect(reopen().lock(request())).rejects.toMatchObject(coded('state-locked'));
      await locked.release();
      await rewrite(reopen(), (bytes) => edit(bytes, 'second'));
      expect(await mark()).toBe('second');
    });

    it('lets at most one of several racing writers in', async () => {
      const { reopen, footprint } = await open();
      const before = await footprint();
      const attempts = await Promise.allSettled([1, 2, 3, 4].map(() => reopen().lock(request())));
      const winners = attempts.flatMap((attempt) => (attempt.status === 'fulfilled' ? attempt.value : []));
      expect(winners.length).toBeLessThanOrEqual(1);
      for (const attempt of attempts)
        if (attempt.status === 'rejected') expect(attempt.reason).toMatchObject(coded('state-locked'));
      await winners[0]?.release();
      expect(await footprint()).toEqual(before);
    });

    it('stores exactly the bytes it is given, over any garbage', async () => {
      const { store, rival } = await open();
      const { bytes } = await store.read();
      await rival(Buffer.concat([bytes.subarray(0, 50), Buffer.from([0, 255, 254])]));
      await rewrite(store, () => bytes);
      expect((await store.read()).bytes).toEqual(bytes);
    });
  });
}
