import yargs from 'yargs';
import { SchedfixError } from '../../model/errors.js';
import { didYouMean } from '../../model/suggest.js';
import { checkArgs, checkChoices, checkFlagsWithoutCommand } from './check-args.js';
import type { Command, Invocation } from './command.js';
import { packageVersion } from './package.js';

const TARGETS = `A TARGET is a file, a folder (the default is .), a glob, - for standard input,
s3://BUCKET/KEY, s3://BUCKET/PREFIX/, terraform:DIR, tofu:DIR, terragrunt:DIR or pulumi:DIR.`;

/** Reads any command line. It gives `null` once yargs has answered it, and the help where no command is named. */
export async function fullParse(
  commands: readonly Command[],
  words: readonly string[],
): Promise<Invocation | { help: string } | null> {
  const parser = yargs(words)
    .scriptName('schedfix')
    .locale('en')
    .usage(
      'Finds and repairs AWS scheduled scaling actions that Terraform, OpenTofu or Pulumi has left broken.\n\nUsage: schedfix COMMAND [flags]',
    )
    .parserConfiguration({
      'camel-case-expansion': false,
      'dot-notation': false,
      'greedy-arrays': false,
      'parse-positional-numbers': false,
    })
    .option('debug', { type: 'boolean', describe: 'Show the stack trace of an error' })
    .version(packageVersion())
    .alias('help', 'h')
    .completion('completion', 'Print the completion script for bash or zsh')
    .example('schedfix scan', 'Report what is broken under this folder')
    .example('schedfix repair --dry-run', 'See the repairs as a diff')
    .epilogue('For the flags and examples of one command: schedfix COMMAND --help')
    .wrap(Math.min(process.stdout.columns || 100, 100))
    .exitProcess(false)
    .fail((message: string | null, error: Error | undefined) => {
      throw message === null && error
        ? error
        : new SchedfixError('usage', String(message).replace(/\s*\n\s*/g, ' '));
    });

  const chosen: Invocation[] = [];
  for (const command of commands) {
    const { name, operands, summary, flags, examples } = command;
    parser.command(
      name,
      summary,
      // Operands are not declared to yargs, which would drop a lone "-".
      (builder) =>
        builder
          .usage(`${summary}.\n\nUsage: schedfix ${name} ${operands} [flags]`)
          .options(flags)
          .middleware((args) => {
            checkChoices(command, args);
          }, true)
          .example(examples.map(([line, purpose]) => [`# ${purpose}\n${line}`]))
          .epilogue(operands.includes('TARGET') ? TARGETS : ''),
      (args) => {
        checkArgs(command, args);
        chosen.push({ command, operands: args._.slice(1).map(String), args });
      },
    );
  }

  const args = await parser.parseAsync();
  const [name] = args._.map(String);
  const names = [...commands.map((command) => command.name), 'completion'];
  const isAnswered =
    args.help || args.version || words.includes('--get-yargs-completions') || names.includes(name ?? '');
  if (isAnswered) return chosen[0] ?? null;
  if (name !== undefined)
    throw new SchedfixError(
      'usage',
      `There is no command "${name}".${didYouMean(name, names)} See: schedfix --help`,
    );
  checkFlagsWithoutCommand(args);
  return words[0] === 'help' ? null : { help: await parser.getHelp() };
}
