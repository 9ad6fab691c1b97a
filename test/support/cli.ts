import { spawn, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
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

/** Starts the built CLI as a process, with no terminal. */
export function startCli(
  args: readonly string[],
  { cwd, env, input }: CliOptions,
): { child: ChildProcess; result: Promise<CliResult> } {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } });
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  child.stdin.on('error', () => undefined).end(input);
  const result = new Promise<CliResult>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      const ended = { code, stdout, stderr };
      resolve(Object.defineProperty(ended, 'json', { get: () => JSON.parse(stdout) }) as CliResult);
    });
  });
  return { child, result };
}

export function cli(args: readonly string[], options: CliOptions): Promise<CliResult> {
  return startCli(args, options).result;
}
