import { status } from '../library/status.js';
import { SchedfixError } from '../model/errors.js';
import { isComplete } from '../model/results.js';
import { renderJson } from '../report/json.js';
import { defineCommand } from './shared/command.js';
import { KIND_FLAG, oneOf, RECORD_FLAG, READ_FLAGS } from './shared/flags.js';
import { scanOptions } from './shared/to-options.js';

export default defineCommand({
  name: 'status',
  operands: 'FILE|FOLDER [TARGET...]',
  summary: 'Say how far each migration has come',
  flags: {
    format: oneOf(['text', 'json', 'markdown'], 'the format of the report', 'text'),
    ...RECORD_FLAG,
    ...KIND_FLAG,
    ...READ_FLAGS,
  },
  everyday: ['format', 'offline', 'address'],
  examples: [
    ['schedfix status migrations/', 'Compare each with the source, the state and AWS'],
    ['schedfix status zone.yaml tfplan.json --offline', 'Check that a plan has its changes, and no other'],
  ],
  async run([steps, ...targets], args, terminal) {
    if (steps === undefined)
      throw new SchedfixError(
        'usage',
        'Name a migration file, or a folder of them. See: schedfix status --help',
      );
    const result = await status({
      ...scanOptions(targets, args, terminal),
      steps,
      record: args.record,
      kinds: args.kind,
    });
    const { renderStatus, renderStatusMarkdown } = await import('../report/status.js');
    if (args.format === 'json') terminal.print(renderJson(result));
    else if (args.format === 'markdown') terminal.print(renderStatusMarkdown(result));
    else terminal.print(renderStatus(result, await terminal.style()));
    if (!isComplete(result)) return 1;
    return result.ok ? 0 : 2;
  },
});
