import yargs, { type Arguments, type Argv } from 'yargs';
import { SchedfixError } from '../../model/errors.js';
import { didYouMean } from '../../model/suggest.js';
import { checkArgs, checkChoices, checkFlagsWithoutCommand } from './check-args.js';
import type { Command, Invocation } from './command.js';
import { packageVersion } from './package.js';

const TARGETS = `A TARGET is a file, a folder (the default is .), a glob, - for standard input,
s3://BUCKET/KEY, s3://BUCKET/PREFIX/, terraform:DIR, tofu:DIR, terragrunt:DIR or pulumi:DIR.`;

/** `null` once yargs has answered the command line itself, and the help where no command is named. */
type Parsed = Invocation | { readonly help: string } | null;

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
function withFlags(parser: Argv, command: Command): Argv {
  const { name, operands, summary, flags, examples } = command;
  return parser
    .usage(`${summary}.\n\nUsage: schedfix ${name} ${operands} [flags]`)
    .options(flags)
    .middleware((args) => {
      checkChoices(command, args);
    }, true)
    .example(examples.map(([line, purpose]) => [`# ${purpose}\n${line}`]))
    .epilogue(operands.includes('TARGET') ? TARGETS : '');
}

function invocation(command: Command, args: Arguments): Invocation {
  checkArgs(command, args);
  return { command, operands: args._.slice(1).map(String), args };
}

async function parseWithCommands(commands: readonly Command[], words: readonly string[]): Promise<Parsed> {
  const parser = newParser(words)
    .usage(
      'Finds and repairs AWS scheduled scaling actions that Terraform, OpenTofu or Pulumi has left broken.\n\nUsage: schedfix COMMAND [flags]',
    )
    .completion('completion', 'Print the completion script for bash or zsh')
    .example('schedfix scan', 'Report what is broken under this folder')
    .example('schedfix repair --dry-run', 'See the repairs as a diff')
    .epilogue('For the flags and examples of one command: schedfix COMMAND --help');
  const chosen: Invocation[] = [];
  for (const command of commands) {
    parser.command(
      command.name,
      command.summary,
      (builder) => withFlags(builder, command),
      (args) => void chosen.push(invocation(command, args)),
    );
  }

  const args = await parser.parseAsync();
  const [name] = args._.map(String);
  const names = [...commands.map((command) => command.name), 'completion'];
  const isAnswered =
    Boolean(args.help) ||
    Boolean(args.version) ||
    words.includes('--get-yargs-completions') ||
    names.includes(name ?? '');
  if (isAnswered) return chosen[0] ?? null;
  if (name !== undefined)
    throw new SchedfixError(
      'usage',
      `There is no command "${name}".${didYouMean(name, names)} See: schedfix --help`,
    );
  checkFlagsWithoutCommand(args);
  return words[0] === 'help' ? null : { help: await parser.getHelp() };
}

export async function parseCommandLine(
  commands: readonly Command[],
  words: readonly string[],
): Promise<Parsed> {
  const command = commands.find(({ name }) => name === words[0]);
  // To yargs, a last operand of "help" asks for help.
  if (!command || words.includes('help')) return parseWithCommands(commands, words);
  // Its commands lay out their help on every run, which takes longer than a small scan.
  const args = await withFlags(newParser(words), command).parseAsync();
  return args.help || args.version ? null : invocation(command, args);
}
