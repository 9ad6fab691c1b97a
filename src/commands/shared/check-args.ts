import { SchedfixError } from '../../model/errors.js';
import { didYouMean } from '../../model/suggest.js';
import type { Command } from './command.js';

const ALWAYS_KNOWN = ['_', '$0', 'debug', 'help', 'h', 'version', 'y'];

/** What yargs lets through, or refuses without a suggestion: unknown flags, and repeats of one that takes one value. */
export function checkArgs({ name, flags }: Command, args: Readonly<Record<string, unknown>>): void {
  // yargs reads --dry-run=1 as false, which would turn a preview into a write.
  for (const word of process.argv) {
    const [, key = '', value] = /^--([\w-]+)=(.*)$/s.exec(word) ?? [];
    if (flags[key]?.type === 'boolean' && value !== 'true' && value !== 'false')
      throw new SchedfixError('usage', `--${key} takes no value.`);
  }
  for (const [key, value] of Object.entries(args)) {
    if (ALWAYS_KNOWN.includes(key)) continue;
    const flag = Object.hasOwn(flags, key) ? flags[key] : undefined;
    if (!flag) {
      const typed = `${key.length === 1 ? '-' : value === false ? '--no-' : '--'}${key}`;
      const suggestion = didYouMean(
        `--${key}`,
        Object.keys(flags).map((known) => `--${known}`),
      );
      throw new SchedfixError(
        'usage',
        `${name} has no flag ${typed}.${suggestion} See: schedfix ${name} --help`,
      );
    }
    if (Array.isArray(value) && !flag.array)
      throw new SchedfixError('usage', `--${key} was given more than once, and takes one value.`);
    const isNegated = [value].flat().includes(false) && flag.type !== 'boolean' && key !== 'lock-table';
    if (value === '' || isNegated) throw new SchedfixError('usage', `--${key} needs a value.`);
  }
}

/** Runs ahead of yargs's own check, which suggests nothing. */
export function checkChoices({ flags }: Command, args: Readonly<Record<string, unknown>>): void {
  for (const [key, { choices }] of Object.entries(flags)) {
    const given = args[key];
    if (!choices || (typeof given !== 'string' && typeof given !== 'number') || choices.includes(given))
      continue;
    const names = choices.map(String);
    const list = `${names.slice(0, -1).join(', ')} or ${names.at(-1) ?? ''}`;
    throw new SchedfixError(
      'usage',
      `--${key} takes ${list}, and not "${given}".${didYouMean(String(given), names)}`,
    );
  }
}

export function checkFlagsWithoutCommand(args: Readonly<Record<string, unknown>>): void {
  const key = Object.keys(args).find((name) => !ALWAYS_KNOWN.includes(name));
  if (key === undefined) return;
  const typed = `${key.length === 1 ? '-' : '--'}${key}`;
  throw new SchedfixError(
    'usage',
    `Without a command, there is no flag ${typed}.${didYouMean(typed, ['--help', '--version'])} See: schedfix --help`,
  );
}
