import { init } from '../library/init.js';
import { SchedfixError } from '../model/errors.js';
import { count, printable } from '../model/text.js';
import { renderJson } from '../report/json.js';
import { defineCommand } from './shared/command.js';
import { oneOf, toggle } from './shared/flags.js';

export default defineCommand({
  name: 'init',
  operands: '',
  summary: "Write a schedfix.yaml of this repository's targets",
  flags: {
    'dry-run': toggle('Print the file, and write nothing'),
    format: oneOf(['text', 'json'], 'the format of the report', 'text'),
  },
  everyday: ['dry-run', 'format'],
  examples: [['schedfix init && schedfix scan', 'Scan every root, workspace, unit and project']],
  async run(operands, args, terminal) {
    if (operands.length > 0)
      throw new SchedfixError('usage', 'init takes no target. Run it at the top of your repository.');
    const result = await init({ dryRun: args['dry-run'], signal: terminal.signal });
    const { file, text, targets, setUp } = result;
    if (args.format === 'json') terminal.print(renderJson(result));
    else if (file === null) terminal.print(text);
    else {
      const commands = [...setUp, 'schedfix scan'].map((command) => `  ${printable(command)}\n`);
      terminal.print(
        `Wrote ${file}, with ${count(targets.length, 'target')}. Look it over, then run:\n${commands.join('')}`,
      );
    }
    return 0;
  },
});
