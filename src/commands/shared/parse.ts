import yargs, { type Arguments, type Argv, type Options } from 'yargs';
import { ianaRelease, packageVersion } from '../../library/explain.js';
import { SchedfixError } from '../../model/errors.js';
import { didYouMean } from '../../model/text.js';
import type { Command, Invocation } from './command.js';

declare module 'yargs' {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- It must match the declaration that it adds to.
  interface Argv<T> {
    /** In yargs since 17.7, and missing from its types. */
    usageConfiguration(configuration: { 'hide-types': boolean }): this;
  }
}

const TARGETS = `A TARGET is a file, a folder (the default is .), a glob, - for standard input,
s3://BUCKET/KEY, s3://BUCKET/PREFIX/, terraform:DIR, tofu:DIR, terragrunt:DIR or pulumi:DIR.`;

const OWN_GROUP = 'More flags:';

const COMPLETING = '--get-yargs-completions';

/** If no command is to run, as for `--help`: a remark to print on standard error after yargs's output, and the exit code. */
type ParsedCommand = Invocation | { readonly remark: string; readonly exitCode: number };

const ALWAYS_KNOWN = ['_', '$0', 'debug', 'help', 'h', 'version'];

function noSuchFlag(key: string, value: unknown, known: readonly string[]): string {
  if (key.length === 1) return `no flag -${key}.`;
  const flags = known.map((name) => `--${name}`);
  return `no flag --${value === false ? 'no-' : ''}${key}.${didYouMean(`--${key}`, flags)}`;
}

/** Refuses unknown flags, and repeats of a single-value flag. yargs accepts these, or refuses them with no suggestion. */
function checkArgs({ name, flags }: Command, args: Arguments, words: readonly string[]): void {
  for (const word of words) {
    // Terraform's habit, as in -var-file, which yargs reads as -v -a -r.
    const [, long = ''] = /^-([\w-]{2,})/.exec(word) ?? [];
    if (Object.hasOwn(flags, long))
      throw new SchedfixError('usage', `Write -${long} with two dashes: --${long}.`);
    // yargs reads --dry-run=1 as false, which would turn a preview into a write.
    const [, key = '', value] = /^--([\w-]+)=(.*)$/s.exec(word) ?? [];
    if (flags[key]?.type === 'boolean' && value !== 'true' && value !== 'false')
      throw new SchedfixError('usage', `--${key} takes no value.`);
  }
  const aliases = Object.values(flags).flatMap(({ alias }) => alias ?? []);
  for (const [key, value] of Object.entries(args)) {
    if (ALWAYS_KNOWN.includes(key) || aliases.includes(key)) continue;
    const flag = Object.hasOwn(flags, key) ? flags[key] : undefined;
    if (!flag) {
      const refusal = noSuchFlag(
        key,
        value,
        Object.keys(flags).filter((known) => !flags[known]?.hidden),
      );
      throw new SchedfixError('usage', `${name} has ${refusal} See: schedfix ${name} --help`);
    }
    if (Array.isArray(value) && !flag.array)
      throw new SchedfixError('usage', `--${key} was given more than once, and takes one value.`);
    const isNegated = [value].flat().includes(false) && flag.type !== 'boolean' && key !== 'lock-table';
    if ([value].flat().includes('') || isNegated) throw new SchedfixError('usage', `--${key} needs a value.`);
  }
}

function checkRefusals({ refusals = {} }: Command, args: Arguments): void {
  for (const [typed, message] of Object.entries(refusals)) {
    const [key = '', value] = typed.slice('--'.length).split(' ');
    if (value === undefined ? key in args && args[key] !== false : args[key] === value)
      throw new SchedfixError('usage', message);
  }
}

/** Runs ahead of yargs's own check, which suggests nothing. */
function checkChoices({ flags }: Command, args: Arguments): void {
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

function checkFlagsWithoutCommand(args: Arguments): void {
  const key = Object.keys(args).find((name) => !ALWAYS_KNOWN.includes(name));
  if (key === undefined) return;
  const refusal = noSuchFlag(key, args[key], ['help', 'version']);
  throw new SchedfixError('usage', `Without a command, there is ${refusal} See: schedfix --help`);
}

function newParser(words: readonly string[]): Argv {
  return yargs(words)
    .scriptName('schedfix')
    .locale('en')
    .parserConfiguration({
      'camel-case-expansion': false,
      'dot-notation': false,
      'greedy-arrays': false,
      'parse-positional-numbers': false,
    })
    .usageConfiguration({ 'hide-types': true })
    .updateStrings({ 'Not enough arguments following: %s': '--%s needs a value.' })
    .option('debug', { type: 'boolean', describe: 'Show the stack trace of an error' })
    .version(packageVersion())
    .alias('help', 'h')
    .wrap(Math.min(process.stdout.columns || 100, 100))
    .exitProcess(false)
    .fail((message: string | null, error: Error | undefined) => {
      throw message === null && error
        ? error
        : new SchedfixError('usage', String(message).replace(/\s*\n\s*/g, ' '));
    });
}

/** Operands are not declared to yargs, which would drop a lone "-". */
function withFlags(parser: Argv, command: Command, words: readonly string[]): Argv {
  const { name, operands, summary, flags, everyday, examples } = command;
  // yargs lists groups in the order of their first mention, and flags without a group last.
  const grouped = Object.entries(flags).map(([key, flag]): [string, Options] => [
    key,
    { ...flag, group: everyday.includes(key) ? undefined : (flag.group ?? OWN_GROUP) },
  ]);
  return parser
    .group([...everyday], 'Everyday flags:')
    .group([], OWN_GROUP)
    .usage(`${summary}.\n\nUsage: schedfix ${name} ${operands} [flags]`)
    .options(Object.fromEntries(grouped))
    .middleware((args) => {
      if (words.includes(COMPLETING)) return;
      checkRefusals(command, args);
      checkChoices(command, args);
    }, true)
    .example(examples.map(([line, purpose]) => [`# ${purpose}\n${line}`]))
    .epilogue(operands.includes('TARGET') ? TARGETS : '');
}

function invocation(command: Command, args: Arguments, words: readonly string[]): Invocation {
  checkArgs(command, args, words);
  const flagOrder = words.flatMap((word) => /^--([\w-]+)/.exec(word)?.[1] ?? []);
  return { command, operands: args._.slice(1).map(String), args: { ...args, flagOrder } };
}

/** Standard output keeps the bare version, which scripts read. */
function answered({ version, help }: Arguments): ParsedCommand {
  return { remark: version && !help ? `IANA time zone data ${ianaRelease()}\n` : '', exitCode: 0 };
}

async function parseWithCommands(
  commands: readonly Command[],
  words: readonly string[],
): Promise<ParsedCommand> {
  const parser = newParser(words)
    .usage(
      'Checks, repairs, forecasts and migrates the AWS schedules that Terraform, OpenTofu or Pulumi manages.\n\nUsage: schedfix COMMAND [flags]',
    )
    .example('schedfix scan', 'Report what is broken under this folder')
    .example('schedfix repair --dry-run', 'See the repairs as a diff')
    .epilogue('For the flags and examples of one command: schedfix COMMAND --help');
  const chosen: Invocation[] = [];
  for (const command of commands) {
    parser.command(
      command.name,
      command.summary,
      (builder) => withFlags(builder, command, words),
      (args) => void chosen.push(invocation(command, args, words)),
    );
  }
  parser.completion('completion', 'Print the completion script for bash or zsh');

  const args = await parser.parseAsync();
  const [name] = args._.map(String);
  const names = [...commands.map((command) => command.name), 'completion'];
  const isAnswered =
    Boolean(args.help) || Boolean(args.version) || words.includes(COMPLETING) || names.includes(name ?? '');
  if (isAnswered) return chosen[0] ?? answered(args);
  if (name !== undefined)
    throw new SchedfixError(
      'usage',
      `There is no command "${name}".${didYouMean(name, names)} See: schedfix --help`,
    );
  checkFlagsWithoutCommand(args);
  return { remark: `${await parser.getHelp()}\n`, exitCode: 1 };
}

export async function parseCommandLine(
  commands: readonly Command[],
  words: readonly string[],
): Promise<ParsedCommand> {
  if (words[0] === 'help') return parseWithCommands(commands, [...words.slice(1), '--help']);
  const command = commands.find(({ name }) => name === words[0]);
  // To yargs, a last operand of "help" asks for help.
  if (!command || words.includes('help')) return parseWithCommands(commands, words);
  // This bypasses yargs's commands, which lay out their help on every run. That takes longer than a small scan.
  const args = await withFlags(newParser(words), command, words).parseAsync();
  return args.help || args.version ? answered(args) : invocation(command, args, words);
}
