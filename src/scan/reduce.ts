import { on } from 'node:events';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { Environment } from '../environment/open.js';
import { readsAtOnce, type CommonOptions } from '../environment/options.js';
import { SchedfixError, toProblem, type Problem } from '../model/errors.js';
import { startPhase } from '../model/events.js';
import { sha256 } from '../model/hash.js';
import type { Notice } from '../model/results.js';
import type { State } from '../model/state.js';
import { readState } from '../state/read.js';
import { looksLikeState } from '../state/resemblance.js';
import type { FoundState } from '../stores/discover/found.js';
import { isTerraformStateName } from '../stores/discover/names.js';
import { openStore } from '../stores/open.js';
import type { Store, StoreContext } from '../stores/store.js';
import { isTerraformFile } from '../stores/terraform/configuration.js';

export interface Reduced {
  readonly state: State;
  readonly hash: string;
  readonly notices: readonly Notice[];
  /** Why a stack may not show all that is deployed: an update is running, or was cut off. */
  readonly unsettled: readonly Problem[];
}

/** `null` for a file that a search met, and that is no state. */
export type Reduction = Reduced | { readonly error: Problem } | null;

/** Below this many files, starting threads costs more than it saves. */
const THREADS_FROM = 100;
const MAX_THREADS = 8;
/** Many objects of up to this size fit in memory at once. */
const SMALL_BYTES = 2 * 2 ** 20;

const PASSED_OVER: readonly State['format'][] = [
  'empty',
  'terraform-show',
  'terraform-plan',
  'pulumi-preview',
];

function refusal({ source }: FoundState, { code, message }: Problem): Problem {
  const isConfiguration = code === 'not-a-state' && isTerraformFile(basename(source));
  const reason = isConfiguration ? 'It is configuration, and no state. Name its folder instead.' : message;
  return { code, message: `${source === '-' ? 'Standard input' : source}: ${reason}` };
}

/** A lock that cannot be looked for is no reason to withhold what was read. */
async function lockOn(store: Store, state: State): Promise<Problem[]> {
  const problem = await store.checkIdle(state).then(() => undefined, toProblem);
  return problem?.code === 'state-locked' ? [problem] : [];
}

/** Reads one state, and keeps only its few relevant resources, so that a fleet's bytes never pile up. */
export async function reduce(found: FoundState, pin: boolean, context: StoreContext): Promise<Reduction> {
  let bytes: Buffer | undefined;
  try {
    const store = openStore(found.location, (await context.within?.(found.source)) ?? context);
    const snapshot = await store.read();
    bytes = snapshot.bytes;
    const state = readState(bytes);
    // A command that failed leaves an empty pipe or file, which must not pass for a clean state.
    const mayBeEmpty = found.mayBeEmpty ?? (!found.isPiped && isTerraformStateName(found.source));
    if (state.format === 'empty' && !mayBeEmpty)
      throw new SchedfixError(
        'no-states',
        `It is empty. Check the command that ${found.isPiped ? 'feeds' : 'wrote'} it.`,
      );
    // For a workspace that was never applied, `state pull` makes up a state of serial 0.
    const isUnused = found.mayBeEmpty && state.serial === 0 && state.resources.length === 0;
    if (found.tentative && (isUnused || PASSED_OVER.includes(state.format))) return null;
    const unsettled = [
      // A plan need not look for a lock, since `apply` does.
      ...(state.tool === 'pulumi' && !pin ? await lockOn(store, state) : []),
      ...(state.readOnly?.code === 'pending-operations' ? [state.readOnly] : []),
    ];
    return { state, hash: pin ? sha256(bytes) : '', notices: snapshot.notices ?? [], unsettled };
  } catch (error) {
    context.signal?.throwIfAborted();
    if (!bytes) return { error: toProblem(error) };
    if (found.tentative && !looksLikeState(bytes)) return null;
    return { error: refusal(found, toProblem(error)) };
  }
}

/** The local files, and the count of those that some thread has taken, in memory that all threads share. */
interface Queue {
  readonly files: readonly FoundState[];
  readonly taken: Int32Array;
}

export type WorkerData = Queue & { readonly pin: boolean; readonly cwd: string };

/** The files that fall to the calling thread, each with its index. */
export function* untaken({ files, taken }: Queue): Generator<[number, FoundState]> {
  for (let index; (index = Atomics.add(taken, 0, 1)) < files.length;)
    yield [index, files[index] as FoundState];
}

/** Reduces local files and remote states side by side. Many files are spread over the cores. */
export async function reduceAll(
  states: readonly FoundState[],
  options: CommonOptions & { readonly pin: boolean },
  { cwd, stores, concurrency }: Environment,
): Promise<Map<FoundState, Reduction>> {
  const { pin, onEvent } = options;
  const reductions = new Map<FoundState, Reduction>();
  const advance = startPhase(onEvent, 'reading', states.length);
  const keep = (found: FoundState, reduction: Reduction = null): void => {
    stores.signal?.throwIfAborted();
    reductions.set(found, reduction);
    advance();
  };
  const inThisThread = async (found: FoundState): Promise<void> => {
    keep(found, await reduce(found, pin, stores));
    // Files are read without a pause, and a Ctrl-C is heard only in one.
    await setImmediate();
  };

  const files = states.filter(({ location }) => location.type === 'file');
  const remote = states.filter(({ location }) => location.type !== 'file');
  const taken = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const here = async (): Promise<void> => {
    // Parsing is synchronous, so more files in flight in one thread would only hold more bytes.
    for (const [, found] of untaken({ files, taken })) await inThisThread(found);
  };
  const inWorker = async (): Promise<void> => {
    const script = createRequire(import.meta.url).resolve('#reduce-worker');
    const workerData: WorkerData = { files, taken, pin, cwd };
    const worker = new Worker(script, { execArgv: [], workerData });
    try {
      for await (const [answer] of on(worker, 'message', { close: ['exit'] })) {
        const [index, reduction] = JSON.parse(answer as string) as [number, Reduction];
        if (files[index]) keep(files[index], reduction);
      }
    } finally {
      await worker.terminate();
    }
  };

  const [reads, heavyReads] = [pLimit(readsAtOnce(options)), pLimit(concurrency)];
  const fromAfar = (found: FoundState): Promise<void> =>
    (found.listedBytes ?? Infinity) <= SMALL_BYTES
      ? reads(inThisThread, found)
      : heavyReads(() => reads(inThisThread, found));

  const threads =
    files.length < THREADS_FROM ? 1 : Math.min(availableParallelism(), concurrency, MAX_THREADS);
  await Promise.all([...Array.from({ length: threads - 1 }, inWorker), here(), ...remote.map(fromAfar)]);
  return reductions;
}
