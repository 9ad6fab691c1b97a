// Each way to put one kind of fault at every step of a run. They list the steps of a clean run, and repeat it for each.
import { once } from 'node:events';
import { expect, vi } from 'vitest';
import { openTerminal } from '../../../src/commands/shared/terminal.js';
import { statuses, type Site } from '../../apply/support/site.js';
import type { Fault } from '../../fake-aws/index.js';
import { watchDisk } from './disk.js';
import { remember, survive, type Check } from './drill.js';

// The AWS SDK scales its wait before a retry by a random number, so this makes every retry without its wait.
vi.spyOn(Math, 'random').mockReturnValue(0);

export type Command = 'apply' | 'rollback';

export interface Step {
  readonly name: string;
  /** Writes half of the step's data. */
  readonly tear?: () => Promise<void>;
}
type OnStep = (step: Step) => unknown;
type Watch = (site: Site, onStep: OnStep) => () => void;

/** Above the highest process id of any system. */
const DEAD_PID = 2 ** 30;

export const diskSteps: Watch = (_, onStep) => watchDisk(onStep);

/** Every change to a disk, and both sides of every request or tool call that writes. */
const writeSteps: Watch = (site, onStep) => {
  const writes = { when: (call) => site.aws.writes().includes(call) };
  const stops = [
    // A sync changes nothing that another process can see.
    watchDisk((step: Step) => step.name.endsWith('sync') || onStep(step)),
    site.aws.before(writes, ({ iamAction }) => onStep({ name: `before ${iamAction}` })),
    site.aws.after(writes, ({ iamAction }) => onStep({ name: `after ${iamAction}` })),
    site.watchTool?.((step) => step.isWrite && onStep(step)),
  ];
  return () => stops.forEach((stop) => stop?.());
};

function watching<T>(site: Site, watch: Watch, onStep: OnStep, work: () => Promise<T>): Promise<T> {
  const stop = watch(site, onStep);
  return work().finally(stop);
}

/** Calls `attempt` for each step of a clean run, from the same beginning. */
export async function forEachStep(
  site: Site,
  command: Command,
  watch: Watch,
  attempt: (step: Step, nth: number) => Promise<void>,
) {
  const [reset, steps] = [remember(site), [] as Step[]];
  expect((await watching(site, watch, (step) => steps.push(step), site[command])).ok).toBe(true);
  expect(steps.length).toBeGreaterThan(2);
  for (const [index, step] of steps.entries()) {
    reset();
    await attempt(step, index + 1);
  }
}

/** What a kill leaves is the world as it stands at that moment, with a journal whose process has gone. */
async function kill(site: Site, command: Command, check: Check) {
  const moments: [string, () => void][] = [];
  const note = ({ name }: Step) => moments.push([name, remember(site)]);
  expect((await watching(site, writeSteps, note, site[command])).ok).toBe(true);
  expect(moments.length).toBeGreaterThan(10);
  for (const [index, [name, returnTo]] of moments.entries()) {
    returnTo();
    for (const journal of site.names().filter((file) => file.endsWith('.jsonl')))
      site.write(journal, site.read(journal).replace(/"pid":\d+/, `"pid":${DEAD_PID}`));
    await check(`killed at step ${index + 1}, ${name}`);
  }
}

/** The disk takes half of that step's data, and from then on nothing. It can still delete. */
function fillDisk(site: Site, command: Command, check: Check) {
  return forEachStep(site, command, diskSteps, async ({ name }, nth) => {
    let seen = 0;
    const fill = async (step: Step) => {
      if (++seen < nth || (seen > nth && ['rm', 'truncate'].includes(step.name))) return;
      if (seen === nth) await step.tear?.();
      const failure = { code: 'ENOSPC', syscall: step.name };
      throw Object.assign(new Error('ENOSPC: no space left on device'), failure);
    };
    await watching(site, diskSteps, fill, () => survive(site[command]()));
    await check(`full at step ${nth}, ${name}`);
  });
}

/** Runs `work` with the CLI's own signal handlers in this process. */
async function withHandlers<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const listening = [process, process.stdout, process.stderr].map((emitter) => vi.spyOn(emitter, 'on'));
  const quiet = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const { signal } = openTerminal();
  const added = listening.flatMap(({ mock }) => mock.calls.map((call, at) => [mock.contexts[at], ...call]));
  for (const spy of listening) spy.mockRestore();
  return work(signal).finally(() => {
    for (const [emitter, event, listener] of added) emitter.off(event, listener);
    quiet.mockRestore();
  });
}

/** Real signals, SIGINT and SIGTERM by turns. Unlike a kill, they must leave nothing in anyone's way. */
function interrupt(site: Site, command: Command, check: Check) {
  return forEachStep(site, command, writeSteps, async ({ name }, nth) => {
    const sent = nth % 2 ? 'SIGINT' : 'SIGTERM';
    const step = `${sent} at step ${nth}, ${name}`;
    const result = await withHandlers((signal) => {
      let seen = 0;
      const send = () => ++seen === nth && process.kill(process.pid, sent) && once(signal, 'abort');
      return watching(site, writeSteps, send, () => site[command]({ signal }));
    });
    expect(statuses(result), step).toEqual([
      expect.stringMatching(/^(applied|rolled-back|skipped)$|aborted$/),
    ]);
    expect((await site.runs())[0].status, step).not.toBe('interrupted');
    if (site.store) expect([site.store.locks(), site.store.isSound()], step).toEqual([[], true]);
    await check(step);
  });
}

const requests: Watch = (site, onStep) => site.aws.before({}, ({ iamAction }) => onStep({ name: iamAction }));

/** A fault that sets in at one request, be it a read or a write, and stays. Several faults take the requests by turns. */
function lasting(...faults: Fault[]) {
  return (site: Site, command: Command, check: Check) =>
    forEachStep(site, command, requests, async ({ name }, nth) => {
      // A write whose answer is lost is the hardest case, so no write misses it.
      const isLostWrite = faults.includes('drop-after') && /Put|Delete/.test(name);
      const fault = isLostWrite ? 'drop-after' : faults[nth % faults.length];
      const step = `${fault} from request ${nth}, ${name}`;
      site.aws.inject({ nth, times: Infinity }, fault);
      const result = await survive(site[command]());
      // With a data folder in S3, the first requests open the run, and the last only ends its journal.
      if (!site.dataDir) expect(result.ok, step).toBe(false);
      if (site.store?.locks().length)
        expect(result.outcomes[0].notes.join(), step).toMatch(/may still be held/);
      await check(step);
    });
}

/** One request is refused, and the next ones are not. */
export function refuseEach(site: Site, command: Command, check: Check) {
  return forEachStep(site, command, requests, async ({ name }, nth) => {
    site.aws.inject({ nth }, 'deny');
    await survive(site[command]());
    await check(`refused at request ${nth}, ${name}`);
  });
}

/** Before each journal record, and each request that writes. The rewriting of a file itself has no guard but the lock. */
const guardedSteps: Watch = (site, onStep) =>
  writeSteps(site, (step) => /^(appendFile|before )/.test(step.name) && onStep(step));

/** Holds the run at each step while `other` acts. */
export function meanwhile(site: Site, command: Command, other: () => unknown, check: Check) {
  return forEachStep(site, command, guardedSteps, async ({ name }, nth) => {
    let seen = 0;
    await watching(
      site,
      guardedSteps,
      () => ++seen === nth && other(),
      () => survive(site[command]()),
    );
    await check(`held at step ${nth}, ${name}`);
  });
}

export const LOCAL_FAULTS = { 'a kill': kill, 'a full disk': fillDisk, 'a signal': interrupt };

export const NETWORK_FAULTS = {
  'credentials that expire': lasting('expired-token'),
  'a connection that is lost': lasting('drop'),
  'answers that are lost': lasting('drop-after'),
  'throttling that does not end': lasting('throttle'),
};

export const ALL_FAULTS = { ...LOCAL_FAULTS, ...NETWORK_FAULTS };

/** One store meets each network fault at each request. The rest send the same kinds of request, and do so only in `npm run fuzz`. */
export const USUAL_FAULTS = process.env.FUZZ_RUNS
  ? ALL_FAULTS
  : { ...LOCAL_FAULTS, 'a network fault': lasting('expired-token', 'drop', 'drop-after', 'throttle') };

/** Puts each kind of fault at every step of `command`, and checks the way on from each. */
export async function injectAll(drill, command: Command, faults = USUAL_FAULTS) {
  if (command === 'rollback') await drill.apply();
  const reset = remember(drill);
  for (const inject of Object.values(faults)) {
    reset();
    await inject(drill, command, command === 'apply' ? drill.expectRecovery : drill.expectUndoable);
  }
}
