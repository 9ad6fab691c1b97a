import { adopt, type AdoptResult } from '../library/adopt.js';
import { isComplete } from '../model/results.js';
import { count, printable } from '../model/text.js';
import { renderJson } from '../report/json.js';
import { qualified, unseenClauses } from '../report/left-out.js';
import { handoverText } from '../report/text/handover.js';
import { caveatSections } from '../report/text/sections.js';
import { sections } from '../report/text/style.js';
import { defineCommand } from './shared/command.js';
import { oneOf, repeatable, READ_FLAGS, text, toggle, without } from './shared/flags.js';
import { scanOptions } from './shared/to-options.js';

interface Asked {
  readonly name?: readonly string[];
  readonly address?: readonly string[];
  readonly output?: string;
}

function claimOf({ actions, files, handover }: AdoptResult, { name, address, output }: Asked): string {
  const taken = count(actions.filter(({ skipped }) => skipped === null).length, 'action');
  if (!handover)
    return files.length === 0
      ? 'Nothing to adopt'
      : `Code for ${taken}${output === undefined ? '' : ` is in ${output}`}`;
  const { from, steps } = handover;
  if (steps.length > 0)
    return `${count(steps.length, 'step is', 'steps are')} left in the handover from ${from}`;
  if (actions.length > 0) return `Nothing can be handed over from ${from}`;
  // An address that was handed over looks the same as a mistyped address.
  if (address) return `${from} holds no such action: its handover is over, or --address is mistyped`;
  return `Nothing is left to hand over: ${from} holds no ${name ? 'such ' : ''}action`;
}

function adviceOn({ handover, actions }: AdoptResult): string[] {
  if (handover?.steps.length)
    return ['Take them in order. With the new owner among its targets, this command says what is left.'];
  // The old owner's code may not have been scanned, or not in full.
  return handover && actions.length === 0
    ? ["Check that the old owner's plan or preview is empty: its code must not declare them again."]
    : [];
}

export default defineCommand({
  name: 'adopt',
  operands: '[TARGET...]',
  summary: 'Print code that takes over actions which only AWS has, or which another state has',
  flags: {
    from: text('TARGET', "hand over this state's actions, and print the steps for both owners"),
    tool: oneOf(
      ['terraform', 'pulumi'],
      "the new owner's tool [default: terraform with --from, else each state's]",
    ),
    all: toggle("Every unmanaged action in the states' accounts and regions"),
    name: repeatable('GLOB', 'only actions whose name matches; * is the wildcard'),
    output: text('FILE', "write the new owner's code to this new file"),
    format: oneOf(['text', 'json'], 'the code, or the whole result', 'text'),
    ...without(READ_FLAGS, 'offline'),
  },
  everyday: ['name', 'output', 'all', 'from', 'tool'],
  refusals: {
    '--offline': 'adopt takes its values from AWS. Leave out --offline.',
  },
  examples: [
    ['schedfix adopt', 'See the code for what was made in the console'],
    ["schedfix adopt terraform:. --name 'nightly-*' --output adopted.tf", 'Add some of it to a root'],
    [
      'schedfix adopt pulumi:new --from terraform:old --tool pulumi',
      'Hand actions over, or see what is left of that',
    ],
  ],
  async run(targets, args, terminal) {
    const { from, tool, all, output, name: names } = args;
    const result = await adopt({
      ...scanOptions(targets, { ...args, offline: undefined }, terminal),
      from,
      tool,
      all,
      names,
      output,
    });
    if (args.format === 'json') {
      terminal.print(renderJson(result));
    } else {
      if (result.handover) terminal.print(handoverText(result.handover.steps, output));
      else if (output === undefined) terminal.print(result.files.map((file) => file.text).join('\n'));
      const skipped = result.actions.filter((action) => action.skipped !== null).length;
      const outcome = [
        qualified(printable(claimOf(result, args)), [
          ...(skipped > 0 ? [`${count(skipped, 'action is', 'actions are')} left out`] : []),
          ...unseenClauses(result),
        ]),
        ...adviceOn(result),
      ];
      terminal.tell(sections([...caveatSections(result, await terminal.style('stderr')), outcome]));
    }
    return isComplete(result) ? 0 : 1;
  },
});
