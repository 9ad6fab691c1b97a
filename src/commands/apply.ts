import { readPlan } from '../library/files.js';
import { apply, previewApply } from '../library/runs.js';
import { SchedfixError } from '../model/errors.js';
import { isComplete } from '../model/results.js';
import { renderJson } from '../report/json.js';
import { renderRun } from '../report/text/run.js';
import { confirmUpdate, exitCodeOf, nextSteps } from './shared/applying.js';
import { defineCommand } from './shared/command.js';
import {
  ACCESS_FLAGS,
  APPLY_FLAGS,
  EFFECT_FLAGS,
  oneOf,
  RECHECK_FLAGS,
  toggle,
  WRITE_FLAGS,
} from './shared/flags.js';
import { recheckOptions, runOptions } from './shared/to-options.js';

const flags = {
  'dry-run': toggle('Show what is left of the plan, and write nothing'),
  format: oneOf(['text', 'json', 'markdown'], 'the format; markdown needs --dry-run', 'text'),
  ...EFFECT_FLAGS,
  ...WRITE_FLAGS,
  ...RECHECK_FLAGS,
  ...APPLY_FLAGS,
  ...ACCESS_FLAGS,
};

export default defineCommand({
  name: 'apply',
  operands: 'PLAN',
  summary: 'Apply a saved plan exactly, or resume it',
  flags,
  everyday: ['dry-run', 'yes', 'limit', 'verify'],
  examples: [
    ['schedfix apply plan.json --limit 5', 'A canary of five states'],
    ['schedfix apply plan.json --yes --max-failures 3', 'The rest, stopping early if it goes wrong'],
    ['schedfix apply plan.json --dry-run --format markdown', 'The plan, for a change ticket'],
  ],
  async run([file, ...others], args, terminal) {
    const { format = 'text', limit } = args;
    if (file === undefined || others.length > 0)
      throw new SchedfixError('usage', 'Name one plan, as saved by the --save-plan of repair or migrate.');
    if (format === 'markdown' && !args['dry-run'])
      throw new SchedfixError('usage', '--format markdown shows a plan. Add --dry-run.');

    const options = {
      ...runOptions(args, terminal),
      limit,
      verify: args.verify,
      ...recheckOptions(args),
      effectDays: args.days,
    };
    const plan = await readPlan(file, options);
    const { renderPending } = await import('../report/text/plan.js');
    if (args['dry-run']) {
      const preview = await previewApply(plan, options);
      if (format === 'json') terminal.print(renderJson(preview));
      else if (format === 'text') terminal.print(renderPending(preview, await terminal.style()));
      else
        terminal.print(
          (await import('../report/markdown/plan.js')).renderPlanMarkdown({
            plan,
            states: preview.states,
            refusals: preview.refusals,
            effects: preview.effects,
            effectDays: preview.effectDays,
          }),
        );
      return preview.refusals.length > 0 || !isComplete(preview) ? 1 : 0;
    }

    // A plan made with --now is refused below, so there is nothing to ask.
    const preview = !args.yes && plan.simulatedAt === undefined && (await previewApply(plan, options));
    if (preview && preview.pendingSources.length > 0) {
      terminal.tell(renderPending(preview, await terminal.style('stderr')));
      await terminal.confirm('Apply this plan?');
    }
    const result = await apply(plan, { ...options, confirm: confirmUpdate(terminal, args.yes) });
    terminal.print(
      format === 'json'
        ? renderJson(result)
        : renderRun(result, nextSteps(result, options, file), await terminal.style()),
    );
    return exitCodeOf(result);
  },
});
