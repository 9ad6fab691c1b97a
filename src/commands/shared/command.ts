import type { Args, Flags } from './flags.js';
import type { Terminal } from './terminal.js';

export interface Command<F extends Flags = Flags> {
  readonly name: string;
  /** How the help shows the operands, such as `[TARGET...]`. */
  readonly operands: string;
  readonly summary: string;
  readonly flags: F;
  /** The few flags that the help lists first, in this order. */
  readonly everyday: readonly string[];
  /** The error for each flag that this command refuses but a similar command takes, keyed as typed: `--offline` or `--via state`. */
  readonly refusals?: Readonly<Record<string, string>>;
  readonly examples: readonly (readonly [command: string, purpose: string])[];
  /** Gives the exit code. */
  run(operands: readonly string[], args: Args<F>, terminal: Terminal): Promise<number>;
}

/** What a command line asks for. */
export interface Invocation {
  readonly command: Command;
  readonly operands: readonly string[];
  readonly args: Args<Flags>;
}

/** Types `run`'s arguments by the command's flags, which are what yargs parses them with. */
export function defineCommand<F extends Flags>(command: Command<F>): Command {
  return command;
}
