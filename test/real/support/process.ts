import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { TOOLS_PATH } from './tools.js';

export interface RunOptions {
  cwd?: string;
  /** Added to this process's environment and the tools' `PATH`. */
  env?: NodeJS.ProcessEnv;
}

export interface Result {
  /** `null` when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
  /** Both streams, in the order of their arrival. */
  output: string;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  result: Promise<Result>;
  /** Waits for the output to match, and rejects if the process ends first. */
  printed(pattern: RegExp): Promise<RegExpExecArray>;
  /** Kills the process and its children. */
  stop(): Promise<void>;
}

/** Starts a process that the caller must stop. */
export function launch(command: string, args: readonly string[], { cwd, env }: RunOptions = {}): Running {
  // In a group of its own, so that stopping Terraform stops its providers too.
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, PATH: TOOLS_PATH, ...env },
    detached: true,
  });
  const seen = { stdout: '', stderr: '', output: '' };
  const watchers = new Set<() => void>();
  let closed = false;

  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => {
      seen[stream] += text;
      seen.output += text;
      for (const watcher of watchers) watcher();
    });
  }
  const result = new Promise<Result>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      closed = true;
      resolve({ code, ...seen });
    });
  });

  return {
    child,
    result,
    printed: (pattern) =>
      new Promise((resolve, reject) => {
        const watcher = (): void => {
          const match = pattern.exec(seen.output);
          if (!match) return;
          watchers.delete(watcher);
          resolve(match);
        };
        watchers.add(watcher);
        watcher();
        result.then(() => reject(new Error(`${command} never printed ${pattern}:\n${seen.output}`)), reject);
      }),
    async stop() {
      if (closed || child.pid === undefined) return;
      try {
        process.kill(-child.pid, 'SIGKILL');
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
      await result;
    },
  };
}

/** Starts a process that lives no longer than the running test. Its standard input stays open. */
export function start(command: string, args: readonly string[], options?: RunOptions): Running {
  const running = launch(command, args, options);
  onTestFinished(() => running.stop());
  return running;
}

/** Runs a process to its end, whatever its exit code. */
export function run(command: string, args: readonly string[], options?: RunOptions): Promise<Result> {
  const { child, result } = start(command, args, options);
  child.stdin.end();
  return result;
}

/** For a step that must work: its failure is an error that shows the output. */
export async function succeeds<R extends Omit<Result, 'output'>>(pending: Promise<R>): Promise<R> {
  const result = await pending;
  if (result.code !== 0) throw new Error(`Exit code ${result.code}:\n${result.stdout}${result.stderr}`);
  return result;
}
