// The fuzz tests of `npm test`, for longer and from a fresh seed, and the drills with every network fault at every request.
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';

const { FUZZ_RUNS = '5000', FUZZ_SEED = String(randomInt(2 ** 31)) } = process.env;
console.log(`FUZZ_RUNS=${FUZZ_RUNS} FUZZ_SEED=${FUZZ_SEED}`);
const args = ['node_modules/vitest/vitest.mjs', 'run', '--testTimeout=0', '.fuzz.test', 'test/faults/'];
process.exitCode =
  spawnSync(process.execPath, args, { stdio: 'inherit', env: { ...process.env, FUZZ_RUNS, FUZZ_SEED } })
    .status ?? 1;
