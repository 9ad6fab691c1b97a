import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { vi } from 'vitest';
import type { PlanResult, RunResult } from '../../src/index.js';
import { ROOT } from './files.js';

export const CLI = join(ROOT, 'dist/cli.js');

export interface CliOptions {
  readonly cwd: string;
  /** Added to the test's own loopback-only environment. `undefined` removes a variable. */
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | Buffer;
}

export interface CliResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Standard output, parsed. */
  readonly json: PlanResult & RunResult;
}

function resultOf(code: number | null, stdout: string, stderr: string): CliResult {
  return Object.defineProperty({ code, stdout, stderr }, 'json', {
    get: () => JSON.parse(stdout),
  }) as CliResult;
}

/** While a command runs in this process: what the variables that it was given held before. */
let prior: NodeJS.ProcessEnv | null = null;

/** Starts the built CLI as a process, with no terminal. */
export function startCli(
  args: readonly string[],
  { cwd, env, input }: CliOptions,
): { child: ChildProcess; result: Promise<CliResult> } {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...process.env, ...prior, ...env },
  });
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => (stdout += chunk));
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => (stderr += chunk));
  child.stdin.on('error', () => undefined).end(input);
  const result = new Promise<CliResult>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      resolve(resultOf(code, stdout, stderr));
    });
  });
  return { child, result };
}

function setEnv(env: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined) Reflect.deleteProperty(process.env, name);
    else process.env[name] = value;
  }
}

/** Runs the CLI's source in this process, which lends it its environment and working folder meanwhile. */
async function runHere(args: readonly string[], { cwd, env = {}, input }: CliOptions): Promise<CliResult> {
  const [stdin, stdout, stderr] = [new PassThrough().end(input), new PassThrough(), new PassThrough()];
  const printed = Promise.all([text(stdout), text(stderr)]);
  const host = Object.assign(new EventEmitter(), { stdin, stdout, stderr }) as unknown as NodeJS.Process;
  // yargs prints help and the version itself.
  const log = vi.spyOn(console, 'log').mockImplementation((line) => stdout.write(`${line}\n`));
  const home = process.cwd();
  prior = Object.fromEntries(Object.keys(env).map((name) => [name, process.env[name]]));
  try {
    const { main } = await import('../../src/commands/main.js');
    const { openTerminal } = await import('../../src/commands/shared/terminal.js');
    setEnv(env);
    process.chdir(cwd);
    const code = await main(args, openTerminal(host));
    for (const stream of [stdout, stderr]) stream.end();
    return resultOf(code, ...(await printed));
  } finally {
    process.chdir(home);
    setEnv(prior);
    prior = null;
    log.mockRestore();
  }
}

/**
 * Runs one command line. Starting a process costs ten times as much as most commands, so `npm test` runs them in its
 * own, unless one is running already or needs Node itself set up. Every other suite starts the built CLI.
 */
export function cli(args: readonly string[], options: CliOptions): Promise<CliResult> {
  const setsUpNode = Object.keys(options.env ?? {}).some((name) => name.startsWith('NODE_'));
  const canRunHere = process.env.TEST_CLI === 'in-process' && prior === null && !setsUpNode;
  return canRunHere ? runHere(args, options) : startCli(args, options).result;
}
