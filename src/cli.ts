#!/usr/bin/env node
import { main } from './commands/main.js';
import { openTerminal } from './commands/shared/terminal.js';
import { optimiseParserLate } from './hcl/parser.js';

const terminal = openTerminal();
optimiseParserLate();
// A run that ends without settling must not pass for a clean one.
process.exitCode = 1;
process.exitCode = await main(process.argv.slice(2), terminal);
terminal.close();
