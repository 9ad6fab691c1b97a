import { spawn } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';
import { errnoOf, messageOf, SchedfixError } from '../model/errors.js';
import { collect } from './bytes.js';

export interface ToolOptions {
  /** An absolute path. */
  readonly cwd: string;
  /** Added to our own environment. `undefined` removes a variable. */
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: Buffer;
  /** Interrupts the tool. Without one it always runs to its end, even through a Ctrl-C at the terminal. */
  readonly signal?: AbortSignal;
}

export interface ToolResult {
  readonly ok: boolean;
  readonly stdout: Buffer;
  /** May quote secrets: match on it, and show only its `errorLines`. */
  readonly stderr: string;
}

const STDERR_KEPT = 2 ** 16;

/** Runs a program from PATH, with no shell. A program that fails gives a result; one that cannot start throws. */
export async function runTool(
  tool: string,
  args: readonly string[],
  options: ToolOptions,
): Promise<ToolResult> {
  const { cwd, input, signal } = options;
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory())
    throw new SchedfixError('not-found', `${cwd} is not a folder. Check the path.`);
  signal?.throwIfAborted();

  // In a process group of its own, the tool hears only the signals that we pass on.
  const detached = process.platform !== 'win32';
  const child = spawn(tool, args, {
    cwd,
    env: { ...process.env, ...options.env },
    detached,
    windowsHide: true,
  });
  const interrupt = (): void => void child.kill('SIGINT');
  signal?.addEventListener('abort', interrupt);

  let stderr = '';
  child.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
  // A tool that fails early stops reading, and says why itself.
  child.stdin.on('error', () => undefined).end(input);
  const exit = new Promise<number | null>((resolve, reject) =>
    child.on('close', resolve).on('error', reject),
  );

  try {
    const [status, stdout] = await Promise.all([exit, collect(`The output of ${tool}`, child.stdout)]);
    signal?.throwIfAborted();
    return { ok: status === 0, stdout, stderr: stripVTControlCharacters(stderr) };
  } catch (cause) {
    interrupt();
    if (errnoOf(cause) === undefined) throw cause;
    const why = errnoOf(cause) === 'ENOENT' ? 'it is not on PATH' : messageOf(cause);
    throw new SchedfixError(
      'tool-missing',
      `${tool} could not be started: ${why}. Install it, or add its folder to PATH.`,
      { cause },
    );
  } finally {
    signal?.removeEventListener('abort', interrupt);
  }
}

/** A tool's headline errors, without the source excerpts and values that follow them. */
export function errorLines(stderr: string): string {
  const headlines = stderr.split(/\r?\n/).flatMap((line) => {
    const [, text] =
      /^(?:[\d:.]+ ERROR +(?:\S+: )?)?[│*\s]*(?:[Ee]rror: |(?=Error |Failed to ))(.+)/.exec(line) ?? [];
    if (text === undefined) return [];
    return text
      .replace(/[.:\s]+$/, '')
      .replace(/(\{|\bmap\[).*/, '...')
      .replace(/(:\/\/)[^/\s]*@/g, '$1')
      .replace(/(:\/\/[^\s?]*)\?[^\s"]*/g, '$1')
      .slice(0, 300);
  });
  return [...new Set(headlines)].slice(0, 3).join('; ');
}

/** `command` is what the user can run in `dir` to see all that the tool says. */
export function toolFailed(command: string, dir: string, stderr: string): SchedfixError {
  const said = errorLines(stderr);
  return new SchedfixError(
    'tool-failed',
    `"${command}" failed in ${dir}${said && `: ${said}`}. Its other output is withheld, as it may hold secrets.`,
  );
}
