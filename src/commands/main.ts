import { inspect } from 'node:util';
import { toProblem } from '../model/errors.js';
import { printable } from '../model/text.js';
import { renderJson } from '../report/json.js';
import adopt from './adopt.js';
import apply from './apply.js';
import beforeUp from './before-up.js';
import capacity from './capacity.js';
import explain from './explain.js';
import init from './init.js';
import list from './list.js';
import migrate from './migrate.js';
import repair from './repair.js';
import rollback from './rollback.js';
import scan from './scan.js';
import type { Command } from './shared/command.js';
import { parseCommandLine } from './shared/parse.js';
import type { Terminal } from './shared/terminal.js';
import status from './status.js';
import timeline from './timeline.js';

export const COMMANDS: readonly Command[] = [
  init,
  scan,
  repair,
  beforeUp,
  migrate,
  status,
  adopt,
  apply,
  rollback,
  explain,
  timeline,
  list,
  capacity,
];

/** Runs one command line, and gives its exit code. */
export async function main(words: readonly string[], terminal: Terminal): Promise<number> {
  try {
    const asked = await parseCommandLine(COMMANDS, words);
    if ('command' in asked) return await asked.command.run(asked.operands, asked.args, terminal);
    if (asked.remark) terminal.tell(asked.remark);
    return asked.exitCode;
  } catch (error) {
    report(error, words, terminal);
    return 1;
  }
}

function report(error: unknown, words: readonly string[], terminal: Terminal): void {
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
}
