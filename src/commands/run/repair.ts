import { apply, formatPlan } from '../../apply/apply.js';
import { runResult } from '../../apply/jobs.js';
import { listRuns } from '../../apply/rollback.js';
import type { RunOptions } from '../../apply/run.js';
import { SchedfixError } from '../../model/errors.js';
import { isComplete, type PlanResult, type RunResult } from '../../model/results.js';
import { shellCommand } from '../../model/text.js';
import { renderJson } from '../../report/json.js';
import { renderPlanMarkdown } from '../../report/markdown/plan.js';
import { renderPlan } from '../../report/text/plan.js';
import { renderRun } from '../../report/text/run.js';
import { toRuleId } from '../../scan/check-options.js';
import { checkCount } from '../../scan/environment.js';
import { surveyAndPlan } from '../../scan/plan.js';
import type { REPAIR_FLAGS } from '../repair.js';
import type { Args } from '../shared/flags.js';
import { nextSteps, resumeCommand, undoCommand } from '../shared/next-steps.js';
import { html, saveFile, timelineOf } from '../shared/reports.js';
import type { Terminal } from '../shared/terminal.js';
import { runOptions, scanOptions } from '../shared/to-options.js';
import { confirmUpdate } from './confirm-update.js';

type RepairArgs = Args<typeof REPAIR_FLAGS>;

function checkWritable(targets: readonly string[], args: RepairArgs): void {
  const refuse = (message: string): never => {
    throw new SchedfixError('usage', message);
  };
  checkCount('--limit', args.limit);
  if (args.now !== undefined)
    refuse('--now is refused for a run that writes. Add --dry-run, or leave it out.');
  if (args.format === 'html' || args.format === 'markdown')
    refuse(`--format ${args.format} shows a plan. Add --dry-run or --save-plan FILE.`);
  if (targets.includes('-') && args.output === undefined)
    refuse('Standard input cannot be written back. Pass --output FILE.');
}

/** A killed run can leave a lock or a stale digest behind a state that already scans clean. */
async function warnOfInterruptedRuns(options: RunOptions, terminal: Terminal): Promise<void> {
  for (const { run, status } of await listRuns(options)) {
    if (status === 'interrupted')
      terminal.tell(
        `The run ${run} was interrupted.\n  To finish it: ${resumeCommand(run, options)}\n  To undo it: ${undoCommand(run, options)}\n`,
      );
  }
}

function envelope(
  planned: PlanResult,
  { run, ok, changes, outcomes, states }: RunResult = runResult(null, [], []),
): object {
  const failed = new Map(
    states.filter(({ status }) => status !== 'ok').map((state) => [state.source, state]),
  );
  return {
    ...planned,
    states: planned.states.map((state) => ({ ...state, ...failed.get(state.source) })),
    run,
    ok: ok && isComplete(planned),
    changes,
    outcomes,
  };
}

export async function runRepair(
  targets: readonly string[],
  args: RepairArgs,
  terminal: Terminal,
): Promise<number> {
  const { format = 'text', via, output, limit, 'save-plan': planFile } = args;
  const isPlanOnly = args['dry-run'] === true || planFile !== undefined;
  if (!isPlanOnly) checkWritable(targets, args);
  const options = runOptions(args, terminal);
  await warnOfInterruptedRuns(options, terminal);

  const { survey, result } = await surveyAndPlan({
    ...scanOptions(targets, args, terminal),
    via,
    output,
    allow: args.allow?.map(toRuleId),
    refreshOnly: args['refresh-only'],
    startTime: args['start-time'],
    writeConfig: args['write-config'],
  });
  const { plan } = result;
  const exitCode = (isOk: boolean, isPending: boolean): number => {
    if (!isOk || !isComplete(result)) return 1;
    return args['detailed-exitcode'] && (isPending || plan.heldBack.length > 0) ? 2 : 0;
  };
  if (format === 'text') terminal.print(renderPlan(result, await terminal.style()));

  if (isPlanOnly || plan.entries.length === 0) {
    if (planFile !== undefined) await saveFile(planFile, formatPlan(plan));
    if (format === 'json') terminal.print(renderJson(envelope(result)));
    if (format === 'markdown') terminal.print(renderPlanMarkdown(result));
    if (format === 'html')
      terminal.print(await html('schedfix repair', result, await timelineOf(survey, args.address), plan));
    if (planFile !== undefined && plan.simulatedAt !== undefined)
      terminal.tell('Saved, for reading only: a plan made with --now cannot be applied.\n');
    else if (planFile !== undefined)
      terminal.tell(`Saved. To apply it: ${shellCommand(['schedfix', 'apply', planFile])}\n`);
    else if (!isPlanOnly && output !== undefined)
      terminal.tell(`${output} was not written, since nothing changes.\n`);
    return exitCode(true, plan.entries.length > 0);
  }

  if (!args.yes) {
    if (format === 'json') terminal.tell(renderPlan(result, await terminal.style('stderr')));
    await terminal.confirm('Apply this plan?');
  }
  const applied = await apply(plan, { ...options, limit, confirm: confirmUpdate(terminal, args.yes) });
  terminal.print(
    format === 'json'
      ? renderJson(envelope(result, applied))
      : `\n${renderRun(applied, nextSteps(applied, options), await terminal.style())}`,
  );
  return exitCode(
    applied.ok,
    applied.outcomes.some(({ status }) => status === 'deferred'),
  );
}
