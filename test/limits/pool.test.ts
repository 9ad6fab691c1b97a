import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scan } from '../../src/index.js';
import { fixture, scratch } from '../support/files.js';

const load = (path) => readFileSync(fixture(path));
const STATE = load('terraform/stale-start-aws6.46/terraform.tfstate');
const FILES = [
  ['terraform.tfstate', STATE],
  // Each follows the whole state, whose bytes would complete it if a thread's buffer were read too far.
  ['truncated.tfstate', STATE.subarray(0, -3)],
  ['corrupt.tfstate', String(STATE).replace('"aws_launch_template",', '"aws_launch_template"')],
  ['empty.tfstate', ''],
  ['utf-16.tfstate', Buffer.from(`\ufeff${STATE}`, 'utf16le')],
  ['old.tfstate', load('terraform/sizes-tf0.11.14-aws2.70.0/terraform.tfstate')],
  ['encrypted.tfstate', load('terraform/tofu-encrypted-aws6.46/terraform.tfstate')],
  ['dev.json.gz', load('pulumi/checkpoint-v3.json.gz')],
  ['other.json', '{"name": "no state"}'],
];
const COPIES = 13;

function fleet() {
  const cwd = scratch();
  for (let copy = 0; copy < COPIES; copy++) {
    mkdirSync(join(cwd, `${copy}`));
    for (const [name, bytes] of FILES) writeFileSync(join(cwd, `${copy}`, name), bytes);
  }
  return { cwd, offline: true, now: '2026-12-25T12:00:00Z' };
}

/** The main thread reads too, so with `share` it dawdles until a worker has read that many files. */
async function scanCounting(options, share = 0) {
  let [workers, readByWorkers] = [0, 0];
  const listen = (worker) => {
    workers++;
    worker.on('message', () => readByWorkers++);
  };
  const onEvent = () => {
    if (readByWorkers < share) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
  };
  process.on('worker', listen);
  const result = await scan({ ...options, onEvent }).finally(() => process.off('worker', listen));
  return { workers, readByWorkers, result };
}

test.runIf(availableParallelism() > 1)('threads read a fleet exactly as one thread does', async () => {
  const options = fleet();
  const share = 4 * FILES.length;
  const alone = await scanCounting({ ...options, concurrency: 1 });
  const pooled = await scanCounting({ ...options, concurrency: 2 }, share);

  expect([alone.workers, pooled.workers]).toEqual([0, 1]);
  expect(alone.readByWorkers).toBe(0);
  expect(pooled.readByWorkers).toBeGreaterThanOrEqual(share);
  expect(pooled.result).toEqual(alone.result);
  expect(pooled.result.findings.length).toBeGreaterThan(COPIES);
  expect(pooled.result.states.flatMap(({ error }) => error?.code ?? [])).toEqual(
    Array(COPIES).fill(['corrupt-state', 'encrypted-state', 'truncated-state']).flat(),
  );
});

test('an abort stops the reading', async () => {
  const controller = new AbortController();
  let read = 0;
  const onEvent = ({ done }) => {
    read = done;
    if (done === 1) controller.abort();
  };
  await expect(scan({ ...fleet(), onEvent, signal: controller.signal })).rejects.toThrow(/abort/i);
  expect(read).toBeLessThan(COPIES * 2);
});
