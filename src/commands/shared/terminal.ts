import pLimit from 'p-limit';
import picocolors from 'picocolors';
import { readStream } from '../../library/files.js';
import type { MfaCodeProvider } from '../../model/access.js';
import { SchedfixError } from '../../model/errors.js';
import type { Listener } from '../../model/events.js';
import { printable } from '../../model/text.js';
import type { TextStyle } from '../../report/text/style.js';
import { ProgressDisplay } from './progress.js';

/** Under npx or timeout, one Ctrl-C arrives twice: from the terminal, and passed on by the parent. */
const SAME_INTERRUPT = 1000;

/** Everything that a command may do with the user: results go to stdout, and all else to stderr. */
export interface Terminal {
  readonly signal: AbortSignal;
  readonly onEvent: Listener;
  readonly stdin: () => Promise<Buffer>;
  readonly mfaCode: MfaCodeProvider;
  style(stream?: 'stdout' | 'stderr'): Promise<TextStyle>;
  print(result: string): void;
  tell(message: string): void;
  /** Returns if the user agrees, and throws `not-confirmed` if not, or if there is nobody to ask. */
  confirm(question: string): Promise<void>;
  /** Ends the process once its output is out, even if a call that was given up on still holds a socket. */
  readonly close: () => void;
}

const MAX_WIDTH = 110;
const MIN_ROOM = 30;
/** A message offers a command after a colon, and another after "  or:". Each needs one whole line to be pasted. */
const AROUND_COMMAND = /(?<=:) (?=(?:schedfix|aws|terraform|tofu|terragrunt|pulumi) [a-z-])| {2}(?=or: )/;

/** Colour and line breaks are for terminals. */
export async function styleFor(stream: Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>): Promise<TextStyle> {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const isWanted = FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY && TERM !== 'dumb';
  // A pipe has no `isTTY` at all, and picocolors takes `undefined` to mean "detect".
  const colors = picocolors.createColors(NO_COLOR ? false : isWanted || false);
  if (!stream.isTTY) return { colors, wrap: (text) => [text] };

  const { default: wrapAnsi } = await import('wrap-ansi');
  const width = Math.min(stream.columns || 80, MAX_WIDTH);
  return {
    colors,
    wrap(text, margin) {
      const [prose = '', ...commands] = text.split(AROUND_COMMAND);
      return [...wrapAnsi(prose, Math.max(width - margin, MIN_ROOM)).split('\n'), ...commands];
    },
  };
}

async function ask(question: string, interrupt: () => void, signal: AbortSignal): Promise<string> {
  const { createInterface } = await import('node:readline/promises');
  const lines = createInterface({ input: process.stdin, output: process.stderr }).on('SIGINT', interrupt);
  const closed = new Promise<string>((resolve) =>
    lines.once('close', () => {
      resolve('\n');
    }),
  );
  return Promise.race([lines.question(question, { signal }), closed]).finally(() => {
    lines.close();
  });
}

/** `host` gives the streams and the signals. */
export function openTerminal(host: NodeJS.Process = process): Terminal {
  const progress = new ProgressDisplay(host.stderr);
  const tell = (message: string): void => {
    progress.clear();
    host.stderr.write(message);
  };
  const controller = new AbortController();
  const { signal } = controller;
  let interruptedAt = 0;
  const interrupt = (): void => {
    if (!signal.aborted) {
      interruptedAt = performance.now();
      tell('\nStopping safely. Interrupt again to quit at once, even in the middle of a write.\n');
      controller.abort();
    } else if (performance.now() - interruptedAt > SAME_INTERRUPT) {
      host.exit(1);
    }
  };
  host.on('SIGINT', interrupt).on('SIGTERM', interrupt).on('SIGHUP', interrupt);
  // A reader such as `head` may leave early, and that must not end a run between two writes.
  host.stderr.on('error', () => undefined);
  host.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    tell(`schedfix: the output could not be written: ${error.message}\n`);
    host.once('exit', () => (host.exitCode = 1));
  });

  let input: Promise<Buffer> | undefined;
  const prompts = pLimit(1);
  let hasDeclinedMfa = false;
  const askMfaCode = async (serial: string): Promise<string> => {
    if (!host.stdin.isTTY || input)
      throw new SchedfixError(
        'no-credentials',
        `The profile needs a code from the MFA device ${serial}, and there is no terminal to ask on. ` +
          'Run in one, or export a session first: aws configure export-credentials --format env',
      );
    progress.clear();
    const code = hasDeclinedMfa
      ? ''
      : (await ask(`MFA code for ${printable(serial)}: `, interrupt, signal)).trim();
    hasDeclinedMfa = code === '';
    if (hasDeclinedMfa)
      throw new SchedfixError('no-credentials', `No code was given for the MFA device ${serial}.`);
    return code;
  };

  return {
    signal,
    tell,
    onEvent: (event) => {
      if (prompts.activeCount === 0) progress.show(event);
    },
    mfaCode: (serial) => prompts(askMfaCode, serial),
    close() {
      host.stdout.write('', () => setTimeout(() => host.exit(), 100).unref());
    },
    stdin() {
      signal.addEventListener('abort', () => host.stdin.destroy(), { once: true });
      return (input ??= readStream('Standard input', host.stdin));
    },
    style: (stream = 'stdout') => styleFor(host[stream]),
    print(result) {
      progress.clear();
      host.stdout.write(result);
    },
    async confirm(question) {
      if (!host.stdin.isTTY || input)
        throw new SchedfixError(
          'not-confirmed',
          'There is no terminal to confirm on, so nothing was written. Pass --yes to go ahead.',
        );
      progress.clear();
      const answer = await ask(`\n${question} Type yes to go ahead: `, interrupt, signal);
      // End of input leaves the cursor behind the question.
      if (answer === '\n') tell(answer);
      if (!/^y(es)?$/i.test(answer.trim()))
        throw new SchedfixError('not-confirmed', 'Not confirmed, so nothing was written.');
    },
  };
}
