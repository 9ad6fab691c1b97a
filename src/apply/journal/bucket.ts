// A journal in S3, which is also its runner's claim on the run. Every put that decides something is made only if its key is free:
// - Of two runners that want the run's next journal, one gets it. The other looks again, and finds a live claim.
// - A runner is stopped by putting an end in the place of its next part. It can then announce nothing, and so write nothing.
import { setTimeout as sleep } from 'node:timers/promises';
import { awsErrorName } from '../../aws/failures.js';
import type { CommonOptions } from '../../environment/options.js';
import { partBefore, TAKEN_OVER, type BucketStorage } from '../../journal/bucket-storage.js';
import type { DataFolder } from '../../journal/data-folder.js';
import { isOnThisMachine, livenessOf } from '../../journal/liveness.js';
import type { Header, Journal } from '../../journal/records.js';
import { SchedfixError, toProblem } from '../../model/errors.js';
import { DATA_FOLDER_MARKER } from '../../stores/discover/names.js';
import { conditionFailed, getObject, putObject } from '../../stores/s3/objects.js';
import { isDirectoryBucket } from '../../stores/s3/url.js';
import type { KmsKey } from '../../stores/store.js';
import { journalName, toLine, type Sink } from './sink.js';

type Watcher = Pick<CommonOptions, 'signal' | 'onEvent'>;

/** Without `kmsKey`, the bucket's default applies. */
async function put(
  { bucket }: BucketStorage,
  key: string,
  content: string | Buffer,
  kmsKey?: KmsKey,
  signal?: AbortSignal,
): Promise<void> {
  await putObject(
    bucket,
    key,
    typeof content === 'string' ? Buffer.from(content) : content,
    { ...kmsKey },
    signal,
  );
}

/** False if the key holds something else. */
async function putIfFree({ bucket }: BucketStorage, key: string, content: string): Promise<boolean> {
  try {
    await putObject(bucket, key, Buffer.from(content), { IfNoneMatch: '*' });
    return true;
  } catch (error) {
    if (!conditionFailed(error)) throw error;
    // An attempt whose answer was lost may have landed, and then fails its own retry's condition.
    return (await getObject(bucket, key))?.bytes.toString() === content;
  }
}

/** Only different shards of one split, going the same way, have no state in common. */
function overlap(ours: Header, theirs: Header): boolean {
  const [left, right] = [ours.claim?.shard, theirs.claim?.shard];
  return (
    ours.command !== theirs.command || !left || left.count !== right?.count || left.index === right.index
  );
}

function taken(run: string, { command, host, pid, claim }: Header): SchedfixError {
  const share = claim?.shard ? `shard ${claim.shard.index}/${claim.shard.count} of ` : '';
  return new SchedfixError(
    'state-locked',
    `The process ${pid} on ${host} is ${command === 'apply' ? 'applying' : 'rolling back'} ${share}the run ${run}. Stop it, or try again when it has finished.`,
  );
}

/** Ends another runner's journal once it has been silent for the length of its claim. Throws if that runner is still alive. */
async function takeOver(
  storage: BucketStorage,
  run: string,
  journal: Journal,
  { signal, onEvent }: Watcher,
): Promise<void> {
  const { name, header, records, pulse } = journal;
  if (!pulse || !header.claim || records.at(-1)?.type === 'end') return;
  if (livenessOf(journal) === 'running') {
    if (isOnThisMachine(header)) throw taken(run, header);
    const message = `Waiting up to ${header.claim.seconds} seconds to learn whether ${header.host} is still at work.`;
    onEvent?.({ type: 'log', source: run, message });
    for (let silence = pulse.silence; silence < header.claim.seconds * 1000; silence += 1000) {
      await sleep(1000, undefined, { signal });
      if ((await storage.lastPart(run, name)).part > pulse.part) break;
    }
  }
  if (!(await putIfFree(storage, storage.partKey(run, name, pulse.part + 1), TAKEN_OVER)))
    throw taken(run, header);
  // The other runner may have closed its journal meanwhile, and then the journal is already complete.
  const now = await storage.readJournal(run, name);
  if (now.pulse) await put(storage, storage.keyOf(run, name), now.bytes);
}

/** Returns the name of this process's journal. */
async function claimRun(
  folder: DataFolder,
  storage: BucketStorage,
  run: string,
  header: Header,
  watcher: Watcher,
): Promise<string> {
  for (let number = 0; ;) {
    const journals = await folder.journals(run);
    const overlapping = journals.filter((journal) => overlap(header, journal.header));
    for (const result of await Promise.allSettled(
      overlapping.map((other) => takeOver(storage, run, other, watcher)),
    ))
      if (result.status === 'rejected') throw result.reason;

    const next = Math.max(0, ...journals.map(({ name }) => Number(/\d+/.exec(name)?.[0] ?? 0))) + 1;
    if (next === number)
      throw new SchedfixError('state-locked', `Another runner is just beginning the run ${run}. Try again.`);
    number = next;
    if (await putIfFree(storage, storage.keyOf(run, journalName(number)), toLine(header)))
      return journalName(number);
  }
}

export async function openInBucket(
  folder: DataFolder,
  storage: BucketStorage,
  run: string,
  header: Header,
  watcher: Watcher,
): Promise<Sink> {
  if (isDirectoryBucket(storage.bucket.name))
    throw new SchedfixError(
      'usage',
      `--data-dir ${folder.name} is in a directory bucket, which schedfix does not write to. Name a general purpose bucket, or a folder.`,
    );
  const fail = (cause: unknown): never => {
    const { code, message } = toProblem(cause);
    if (code === 'state-locked' || code === 'aborted') throw new SchedfixError(code, message, { cause });
    throw new SchedfixError(code, `The data folder ${folder.name} could not be written. ${message}`, {
      cause,
    });
  };
  await put(storage, storage.keyOf(DATA_FOLDER_MARKER), '').catch(fail);
  const name = await claimRun(folder, storage, run, header, watcher).catch(fail);

  /** What each part added. */
  const stored: string[] = [];
  return {
    async append(lines) {
      const part = stored.length + 1;
      const content = stored.slice(partBefore(part)).join('') + lines;
      if (!(await putIfFree(storage, storage.partKey(run, name, part), content).catch(fail)))
        throw new SchedfixError(
          'state-locked',
          `Another runner has taken over the run ${run}, since this one had fallen silent. Nothing more is written from here.`,
        );
      stored.push(lines);
    },
    keep: (file, content, kmsKey) =>
      put(storage, storage.keyOf(run, file), content, kmsKey).then(
        () => true,
        // A bucket cannot use a key of another region.
        (error: unknown) => (kmsKey && awsErrorName(error) === 'KMS.NotFoundException' ? false : fail(error)),
      ),
    // Safe after a failure or a takeover too: no write begins until its part is confirmed.
    close: (lastLine) =>
      put(
        storage,
        storage.keyOf(run, name),
        toLine(header) + stored.join('') + lastLine,
        undefined,
        storage.bucket.deadlines.cleanUp(),
      ),
  };
}
