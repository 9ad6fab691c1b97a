#!/usr/bin/env node
import { inspect } from 'node:util';
import { COMMANDS } from './commands/index.js';
import { parseCommandLine } from './commands/shared/parse.js';
import { openTerminal } from './commands/shared/terminal.js';
import { optimiseParserLate } from './declared/syntax/parser.js';
import { toProblem } from './model/errors.js';
import { printable } from './model/text.js';
import { renderJson } from './report/json.js';

const words = process.argv.slice(2);
const terminal = openTerminal();
optimiseParserLate();

async function main(): Promise<void> {
  const asked = await parseCommandLine(COMMANDS, words);
  if (!asked) return;
  // A run that ends without settling must not pass for a clean one.
  process.exitCode = 1;
  if ('help' in asked) terminal.tell(`${asked.help}\n`);
  else process.exitCode = await asked.command.run(asked.operands, asked.args, terminal);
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

await void main().catch(report).finally(terminal.close);
