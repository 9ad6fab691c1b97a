import type { Phase, ProgressEvent } from '../../model/events.js';
import { printable } from '../../model/text.js';

const LABELS: Record<Phase, string> = {
  reading: 'Reading states',
  comparing: 'Comparing regions with AWS',
  applying: 'Applying',
  'rolling-back': 'Rolling back',
};
const BAR_WIDTH = 20;
const QUIET_AT_FIRST = 300;
const REDRAW_EVERY = 100;
const CLEAR_LINE = '\r\u001B[K';
/** A pipe gets a line at each tenth of a phase, and none for a phase of fewer than ten parts. */
const STEPS_IN_A_PIPE = 10;

function timeLeft(elapsed: number, done: number, total: number): string {
  if (done === 0) return '';
  const seconds = Math.ceil(((elapsed / done) * (total - done)) / 1000);
  return seconds < 90 ? `, ${seconds}s left` : `, ${Math.round(seconds / 60)}m left`;
}

/** A bar on a terminal, and plain lines in a pipe. */
export class ProgressDisplay {
  readonly #stream: NodeJS.WriteStream;
  readonly #hasBar: boolean;
  #startedAt = 0;
  #drawnAt = 0;
  #isDrawn = false;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    this.#hasBar = stream.isTTY && process.env.TERM !== 'dumb';
  }

  show(event: ProgressEvent): void {
    if (event.type === 'log') {
      this.clear();
      this.#stream.write(`${printable(`${event.source}: ${event.message}`)}\n`);
      return;
    }
    const { phase, done, total } = event;
    const now = process.uptime() * 1000;
    if (done === 0) this.#startedAt = now;
    if (!this.#hasBar) {
      const step = (amount: number): number => Math.floor((amount * STEPS_IN_A_PIPE) / total);
      if (total >= STEPS_IN_A_PIPE && done > 0 && step(done) > step(done - 1))
        this.#stream.write(`${LABELS[phase]}: ${done}/${total}\n`);
    } else if (done === total) {
      this.clear();
    } else if (now > QUIET_AT_FIRST && now - this.#drawnAt >= REDRAW_EVERY) {
      const bar = '#'.repeat(Math.floor((done / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
      const line = `${LABELS[phase]} [${bar}] ${done}/${total}${timeLeft(now - this.#startedAt, done, total)}`;
      this.#stream.write(CLEAR_LINE + line.slice(0, (this.#stream.columns || 80) - 1));
      [this.#drawnAt, this.#isDrawn] = [now, true];
    }
  }

  clear(): void {
    if (this.#isDrawn) this.#stream.write(CLEAR_LINE);
    this.#isDrawn = false;
  }
}
