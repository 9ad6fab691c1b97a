import type { Options } from 'yargs';
import type { Command, Invocation } from './command.js';

/** Words that yargs gives a meaning of its own, or strips of their quotes. */
const SPECIAL = /^(-.|["']|(help|true|false)?$)/s;

function valueOf(flag: Options, word: string | undefined): string | number | undefined {
  if (word === undefined || word === '-' || SPECIAL.test(word)) return undefined;
  if (flag.choices) return flag.choices.includes(word) ? word : undefined;
  if (flag.type === 'number') return /^[1-9]\d*$/.test(word) ? Number(word) : undefined;
  return word;
}

/**
 * Reads a command line that holds only a command, its long flags and operands, exactly as yargs would.
 * Anything else gives `null`, and is for yargs, which takes longer to load than a small scan to run.
 */
export function quickParse(
  commands: readonly Command[],
  [first, ...words]: readonly string[],
): Invocation | null {
  const command = commands.find(({ name }) => name === first);
  if (!command) return null;
  const operands: string[] = [];
  const args: Record<string, unknown> = {};
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (!SPECIAL.test(word)) {
      operands.push(word);
      continue;
    }
    const [, name = '', attached] = /^--([a-z-]+)(?:=(.*))?$/.exec(word) ?? [];
    const flag = Object.hasOwn(command.flags, name) ? command.flags[name] : undefined;
    if (!flag || (name in args && !flag.array)) return null;
    const value = flag.type === 'boolean' ? attached === undefined : valueOf(flag, attached ?? words.shift());
    if (!value) return null;
    args[name] = flag.array ? [args[name] ?? [], value].flat() : value;
  }
  return { command, operands, args };
}
