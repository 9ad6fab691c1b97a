#!/usr/bin/env node
import { inspect } from 'node:util';
import yargs from 'yargs';
import { COMMANDS } from './commands/index.js';
import { checkArgs } from './commands/shared/check-args.js';
import { packageVersion } from './commands/shared/package.js';
import { openTerminal } from './commands/shared/terminal.js';
import { SchedfixError, toProblem } from './model/errors.js';
import { didYouMean } from './model/suggest.js';
import { printable } from './model/text.js';
import { renderJson } from './report/json.js';

const TARGETS = `A TARGET is a file, a folder (the default is .), a glob, - for standard input,
s3://BUCKET/KEY, s3://BUCKET/PREFIX/, terraform:DIR, tofu:DIR, terragrunt:DIR or pulumi:DIR.`;

const words = process.argv.slice(2);
const terminal = openTerminal();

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

for (const command of COMMANDS) {
  const { name, operands, summary, flags, examples } = command;
  parser.command(
    name,
    summary,
    // Operands are not declared to yargs, which would drop a lone "-".
    (builder) =>
      builder
        .usage(`${summary}.\n\nUsage: schedfix ${name} ${operands} [flags]`)
        .options(flags)
        .example(examples.map(([line, purpose]) => [`# ${purpose}\n${line}`]))
        .epilogue(operands.includes('TARGET') ? TARGETS : ''),
    async (args) => {
      checkArgs(command, args);
      process.exitCode = await command.run(args._.slice(1).map(String), args, terminal);
    },
  );
}

function report(error: unknown): void {
  const { code, message } = toProblem(error);
  const isDebug = words.includes('--debug');
  const hint =
    code === 'internal' && !isDebug
      ? ' This is a bug in schedfix: run it again with --debug, and report the trace.'
      : '';
  terminal.tell(`schedfix: ${printable(message)}${hint}\n${isDebug ? `${inspect(error)}\n` : ''}`);
  // A program that asked for JSON gets JSON, also when the whole run fails.
  if (/(^| )--format[= ]json( |$)/.test(words.join(' ')))
    terminal.print(renderJson({ schemaVersion: 1, error: { code, message }, states: [], findings: [] }));
  process.exitCode = 1;
}

try {
  const args = await parser.parseAsync();
  const [name] = args._.map(String);
  const names = [...COMMANDS.map((command) => command.name), 'completion'];
  const isAnswered =
    args.help || args.version || words.includes('--get-yargs-completions') || names.includes(name ?? '');
  if (!isAnswered && name !== undefined)
    throw new SchedfixError(
      'usage',
      `There is no command "${name}".${didYouMean(name, names)} See: schedfix --help`,
    );
  if (!isAnswered && words[0] !== 'help') {
    terminal.tell(`${await parser.getHelp()}\n`);
    process.exitCode = 1;
  }
} catch (error) {
  report(error);
}
