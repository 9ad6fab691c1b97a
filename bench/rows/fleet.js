import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { NOW, writeFleet } from '../inputs.js';
import { duration, megabytes, race, run, times } from '../measure.js';
import { offlineScan } from '../offline-scan.js';
import { tool } from '../tools.js';

const STALE_STARTS = `.resources[] | select(.type == "aws_autoscaling_schedule" and .mode == "managed")
  | .instances[].attributes | select(.recurrence != "" and .start_time < $now and (.end_time // $now) >= $now) | .arn`;

/** One process on each core, with an equal share of the files. It is spared the search for them. */
async function filterOnEveryCore(jaq, { dir, files, stale }) {
  const share = Math.ceil(files.length / availableParallelism());
  const shares = Array.from({ length: Math.ceil(files.length / share) }, (_, index) =>
    files.slice(index * share, (index + 1) * share),
  );
  const started = performance.now();
  const results = await Promise.all(
    shares.map((some) => run(jaq, ['-r', '--arg', 'now', NOW, STALE_STARTS, ...some], { cwd: dir })),
  );
  const ms = performance.now() - started;
  assert.equal(results.flatMap(({ stdout }) => stdout.match(/^arn:/gm)).length, stale);
  return { ms };
}

export async function fleet(dir) {
  const jaq = tool('jaq');
  const states = writeFleet(dir, 1000);
  const [ours, peer] = await race(
    15,
    () => offlineScan(states),
    () => filterOnEveryCore(jaq, states),
  );
  const ratio = peer.ms / ours.ms;
  return [
    {
      work: `Offline scan of 1,000 states (${megabytes(states.bytes)}), all rules`,
      ours: duration(ours.ms),
      peer: `A one-rule jaq filter on every core: ${duration(peer.ms)}`,
      result: `${times(ratio)} as fast`,
    },
  ];
}
