import { beforeUpResult, planBeforeUp } from '../library/before-up.js';
import { apply } from '../library/runs.js';
import { renderJson } from '../report/json.js';
import { renderRun } from '../report/text/run.js';
import { nextSteps } from './shared/applying.js';
import { defineCommand } from './shared/command.js';
import { ACCESS_FLAGS, oneOf, SCAN_FLAGS, toggle, unlisted, WRITE_FLAGS } from './shared/flags.js';
import { runOptions } from './shared/to-options.js';

const flags = {
  'dry-run': toggle('Show the plan, and write nothing'),
  format: oneOf(['text', 'json'], 'the format of the report', 'text'),
  stack: SCAN_FLAGS.stack,
  'all-stacks': { ...SCAN_FLAGS['all-stacks'], conflicts: 'stack' },
  ...WRITE_FLAGS,
  ...ACCESS_FLAGS,
  ...unlisted({ 'lock-table': ACCESS_FLAGS['lock-table'] }),
};

export default defineCommand({
  name: 'before-up',
  operands: '[pulumi:DIR...]',
  summary: 'Make the next "pulumi up" safe from the starts that AWS computed',
  flags,
  everyday: ['yes', 'dry-run', 'stack', 'all-stacks'],
  examples: [
    ['schedfix before-up --yes && pulumi up', 'The selected stack of the project in this folder'],
    ['schedfix before-up pulumi:services/shop --stack prod --dry-run', 'See what would change in another'],
  ],
  async run(named, args, terminal) {
    const isJson = args.format === 'json';
    const options = { ...runOptions(args, terminal), targets: named.length > 0 ? named : ['pulumi:.'] };
    const planned = await planBeforeUp({ ...options, stacks: args['all-stacks'] ? 'all' : args.stack });
    const { plan } = planned;
    const { renderPlan } = await import('../report/text/plan.js');
    if (!isJson) terminal.print(renderPlan(planned, await terminal.style()));

    const writes = !args['dry-run'] && plan.entries.length > 0;
    if (writes && !args.yes) {
      if (isJson) terminal.tell(renderPlan(planned, await terminal.style('stderr')));
      await terminal.confirm('Apply this plan?');
    }
    const run = writes ? await apply(plan, options) : undefined;
    const result = beforeUpResult(planned, run);
    if (isJson) terminal.print(renderJson({ ...result, plan }));
    else if (run) terminal.print(`\n${renderRun(run, nextSteps(run, options), await terminal.style())}`);
    if (run?.ok === false || result.states.some(({ status }) => status !== 'ok')) return 1;
    return result.ok ? 0 : 2;
  },
});
