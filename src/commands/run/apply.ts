import { apply, checkApplicable, nextWave, readPlan } from '../../apply/apply.js';
import { runResult } from '../../apply/jobs.js';
import { DataFolder } from '../../apply/journal/data-folder.js';
import { progressOf } from '../../apply/journal/history.js';
import { runIdOf } from '../../apply/journal/runs.js';
import { SchedfixError } from '../../model/errors.js';
import { isInShard } from '../../model/shard.js';
import { renderJson } from '../../report/json.js';
import { renderPlanMarkdown } from '../../report/markdown/plan.js';
import { renderEntries } from '../../report/text/plan.js';
import { renderRun } from '../../report/text/run.js';
import { checkCount } from '../../scan/environment.js';
import type { APPLY_FLAGS } from '../apply.js';
import type { Args } from '../shared/flags.js';
import { nextSteps } from '../shared/next-steps.js';
import type { Terminal } from '../shared/terminal.js';
import { runOptions } from '../shared/to-options.js';
import { confirmUpdate } from './confirm-update.js';

export async function runApply(
  operands: readonly string[],
  args: Args<typeof APPLY_FLAGS>,
  terminal: Terminal,
): Promise<number> {
  const [file] = operands;
  const { format = 'text', limit } = args;
  if (file === undefined || operands.length > 1)
    throw new SchedfixError('usage', 'Name one plan, as saved by: schedfix repair --save-plan FILE');
  if (format === 'markdown' && !args['dry-run'])
    throw new SchedfixError('usage', '--format markdown shows a plan. Add --dry-run.');
  checkCount('--limit', limit);

  const options = runOptions(args, terminal);
  const plan = await readPlan(file);
  const progress = progressOf(await new DataFolder('.', options.dataDir).journals(runIdOf(plan)));
  const wave = nextWave(
    plan.entries.filter(({ source }) => isInShard(source, options.shard)),
    progress,
    limit,
  );
  if (args['dry-run']) {
    if (format === 'markdown') terminal.print(renderPlanMarkdown({ plan }));
    else if (format === 'json')
      terminal.print(
        renderJson({ ...runResult(null, [], []), plan, pendingSources: wave.map(({ source }) => source) }),
      );
    else terminal.print(renderEntries(wave, await terminal.style()));
    return 0;
  }

  checkApplicable(plan);
  if (!args.yes && wave.length > 0) {
    terminal.tell(renderEntries(wave, await terminal.style('stderr')));
    await terminal.confirm('Apply this plan?');
  }
  const result = await apply(plan, { ...options, limit, confirm: confirmUpdate(terminal, args.yes) });
  terminal.print(
    format === 'json'
      ? renderJson(result)
      : renderRun(result, nextSteps(result, options, file), await terminal.style()),
  );
  return result.ok ? 0 : 1;
}
