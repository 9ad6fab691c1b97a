import { adopt } from '../library/adopt.js';
import { isComplete } from '../model/results.js';
import { count, printable } from '../model/text.js';
import { renderJson } from '../report/json.js';
import { qualified, unseenClauses } from '../report/left-out.js';
import { caveatSections } from '../report/text/sections.js';
import { sections } from '../report/text/style.js';
import { defineCommand } from './shared/command.js';
import { oneOf, repeatable, SCAN_FLAGS, text } from './shared/flags.js';
import { scanOptions } from './shared/to-options.js';

export default defineCommand({
  name: 'adopt',
  operands: '[TARGET...]',
  summary: 'Print code that takes over the actions which only AWS has',
  flags: {
    name: repeatable('GLOB', 'only actions whose name matches; * is the wildcard'),
    output: text('FILE', 'write the code to this new file'),
    format: oneOf(['text', 'json'], 'the code, or the whole result', 'text'),
    ...SCAN_FLAGS,
  },
  examples: [
    ['schedfix adopt', 'See the code for what was made in the console'],
    ["schedfix adopt terraform:. --name 'nightly-*' --output adopted.tf", 'Add some of it to a root'],
  ],
  async run(targets, args, terminal) {
    const { output } = args;
    const result = await adopt({ ...scanOptions(targets, args, terminal), names: args.name, output });
    if (args.format === 'json') {
      terminal.print(renderJson(result));
    } else {
      if (output === undefined) terminal.print(result.files.map((file) => file.text).join('\n'));
      const adopted = count(result.actions.filter(({ skipped }) => skipped === null).length, 'action');
      const skipped = result.actions.filter((action) => action.skipped !== null).length;
      const outcome = qualified(
        result.files.length === 0
          ? 'Nothing to adopt'
          : `Code for ${adopted}${output === undefined ? '' : ` is in ${printable(output)}`}`,
        [
          ...(skipped > 0 ? [`${count(skipped, 'action is', 'actions are')} left out`] : []),
          ...unseenClauses(result),
        ],
      );
      terminal.tell(sections([...caveatSections(result, await terminal.style('stderr')), [outcome]]));
    }
    return isComplete(result) ? 0 : 1;
  },
});
