import { SchedfixError } from '../../model/errors.js';
import { didYouMean } from '../../model/suggest.js';
import type { Command } from './command.js';

const ALWAYS_KNOWN = ['_', '$0', 'debug', 'help', 'h', 'version'];

type Parsed = Readonly<Record<string, unknown>>;

function noSuchFlag(key: string, value: unknown, known: readonly string[]): string {
  if (key.length === 1) return `no flag -${key}.`;
  const flags = known.map((name) => `--${name}`);
  return `no flag --${value === false ? 'no-' : ''}${key}.${didYouMean(`--${key}`, flags)}`;
}

/** What yargs lets through, or refuses without a suggestion: unknown flags, and repeats of one that takes one value. */
export function checkArgs({ name, flags }: Command, args: Parsed, words: readonly string[]): void {
  // yargs reads --dry-run=1 as false, which would turn a preview into a write.
  for (const word of words) {
    const [, key = '', value] = /^--([\w-]+)=(.*)$/s.exec(word) ?? [];
    if (flags[key]?.type === 'boolean' && value !== 'true' && value !== 'false')
      throw new SchedfixError('usage', `--${key} takes no value.`);
  }
  const aliases = Object.values(flags).flatMap(({ alias }) => alias ?? []);
  for (const [key, value] of Object.entries(args)) {
    if (ALWAYS_KNOWN.includes(key) || aliases.includes(key)) continue;
    const flag = Object.hasOwn(flags, key) ? flags[key] : undefined;
    if (!flag) {
      const refusal = noSuchFlag(key, value, Object.keys(flags));
      throw new SchedfixError('usage', `${name} has ${refusal} See: schedfix ${name} --help`);
    }
    if (Array.isArray(value) && !flag.array)
      throw new SchedfixError('usage', `--${key} was given more than once, and takes one value.`);
    const isNegated = [value].flat().includes(false) && flag.type !== 'boolean' && key !== 'lock-table';
    if ([value].flat().includes('') || isNegated) throw new SchedfixError('usage', `--${key} needs a value.`);
  }
}

/** Runs ahead of yargs's own check, which suggests nothing. */
export function checkChoices({ flags }: Command, args: Parsed): void {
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

export function checkFlagsWithoutCommand(args: Parsed): void {
  const key = Object.keys(args).find((name) => !ALWAYS_KNOWN.includes(name));
  if (key === undefined) return;
  const refusal = noSuchFlag(key, args[key], ['help', 'version']);
  throw new SchedfixError('usage', `Without a command, there is ${refusal} See: schedfix --help`);
}
