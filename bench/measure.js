import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const PEAK_MEMORY = fileURLToPath(new URL('peak-memory.js', import.meta.url));

/** Nothing else is inherited: settings such as NODE_EXTRA_CA_CERTS slow `node -e 0`, which would flatter a ratio. */
const ENV = {
  PATH: process.env.PATH,
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'test',
  AWS_EC2_METADATA_DISABLED: 'true',
  CHECKPOINT_DISABLE: '1',
};

/** Runs a process, which must exit with `code`, or be killed if that is `null`. The time is from its start until its output is read. */
export async function run(command, args, { cwd, env, code = 0, onStart }) {
  const started = performance.now();
  const child = spawn(command, args, {
    cwd,
    env: { ...ENV, HOME: cwd, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onStart?.(child);
  const [stdout, stderr, [exit]] = await Promise.all([
    buffer(child.stdout),
    buffer(child.stderr),
    once(child, 'close'),
  ]);
  const ms = performance.now() - started;
  assert.equal(exit, code, `${command} ${args.slice(0, 8).join(' ')}\n${stderr}${stdout.subarray(-2000)}`);
  return { ms, stdout: String(stdout), stderr: String(stderr) };
}

export function schedfix(args, options) {
  return run(process.execPath, [CLI, ...args], options);
}

/** Like `schedfix`, and gives the peak resident bytes of all its threads too. */
export async function weighSchedfix(args, { cli = CLI, ...options }) {
  // A forked process starts with its parent's peak, so a small shell must stand between the two.
  const command = [process.execPath, '--import', PEAK_MEMORY, cli, ...args];
  const result = await run('sh', ['-c', '"$@"; exit $?', 'sh', ...command], options);
  return { ...result, peak: Number(/^peak kB: (\d+)$/m.exec(result.stderr)[1]) * 1024 };
}

/** Runs the contenders in turn, so that a busy moment falls on all of them, and gives each one's medians. */
export async function race(rounds, ...contenders) {
  const results = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const { ms, peak, calls } = await contender();
      results[index].push({ ms, peak, calls });
    }
  }
  return results.map((runs) => {
    const median = (key) => runs.map((one) => one[key]).sort((a, b) => a - b)[rounds >> 1];
    return { ms: median('ms'), peak: median('peak'), calls: median('calls') };
  });
}

export function duration(ms) {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

export function megabytes(bytes) {
  return `${Math.round(bytes / 1e6)} MB`;
}

export function times(ratio) {
  return `${ratio.toFixed(ratio < 10 ? 2 : 1)} times`;
}
