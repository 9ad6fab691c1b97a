// What repair and migrate share: their flags, and the way from a plan to its review and its application.
import { savePlan } from '../../library/files.js';
import type { ReviewOptions } from '../../library/options.js';
import {
  apply,
  applyFlags,
  interruptedRuns,
  resumeCommand,
  undoCommand,
  type RunOptions,
} from '../../library/runs.js';
import type { PlanOptions, TimelineResult } from '../../library/scans.js';
import { SchedfixError } from '../../model/errors.js';
import { ALLOWANCES, originOf } from '../../model/plan.js';
import { isComplete, type PlanResult, type RunResult } from '../../model/results.js';
import { shellCommand } from '../../model/text.js';
import { renderJson } from '../../report/json.js';
import { renderRun } from '../../report/text/run.js';
import { confirmUpdate, exitCodeOf, nextSteps } from './applying.js';
import {
  APPLY_FLAGS,
  EFFECT_FLAGS,
  KIND_FLAG,
  oneOf,
  SCAN_FLAGS,
  text,
  toggle,
  WRITE_FLAGS,
  type Args,
} from './flags.js';
import type { Terminal } from './terminal.js';
import { runOptions, scanOptions } from './to-options.js';

export const PLAN_FLAGS = {
  'dry-run': toggle('Show the plan, and write nothing'),
  'save-plan': text('FILE', 'save the plan for "schedfix apply", and write nothing else'),
  output: text('FILE', 'write the patched state here, and leave the source alone'),
  'write-config': toggle('Also edit the configuration or program'),
  'detailed-exitcode': toggle('Exit 2 when changes are pending or held back'),
  format: oneOf(
    ['text', 'json', 'markdown', 'html'],
    'the format; the last two need --dry-run or --save-plan',
    'text',
  ),
  ...KIND_FLAG,
  ...EFFECT_FLAGS,
  ...WRITE_FLAGS,
  ...APPLY_FLAGS,
  ...SCAN_FLAGS,
};

type PlanArgs = Args<typeof PLAN_FLAGS> & Pick<PlanOptions, 'via'> & { readonly allow?: readonly string[] };
type Planner = (
  options: Omit<PlanOptions, 'allow'> & ReviewOptions,
) => Promise<PlanResult & Partial<TimelineResult>>;

function checkWritable(targets: readonly string[], args: PlanArgs): void {
  const refuse = (message: string): never => {
    throw new SchedfixError('usage', message);
  };
  if (args.now !== undefined)
    refuse('--now is refused for a run that writes. Add --dry-run, or leave it out.');
  if (args.format === 'html' || args.format === 'markdown')
    refuse(`--format ${args.format} shows a plan. Add --dry-run or --save-plan FILE.`);
  if (args.verify && (args.via === 'state' || args.via === 'source'))
    refuse(`--via ${args.via} leaves a change for the next apply, which --verify would fail on.`);
  if (targets.includes('-') && args.via !== 'source' && args.output === undefined)
    refuse('Standard input cannot be written back. Pass --output FILE.');
}

/** A killed run can leave a lock or a stale digest behind a state that already scans clean. */
function warnOfInterruptedRuns(runs: readonly string[], options: RunOptions, terminal: Terminal): void {
  for (const run of runs) {
    terminal.tell(
      `The run ${run} was interrupted.\n  To apply all of it: ${resumeCommand(run, options)}\n  To undo it: ${undoCommand(run, options)}\n`,
    );
  }
}

/** Whether exit 0 would mislead: a migration leaves an earlier run's edit owed, or a repair has nothing to do while a flag such as `--rule` hides an error. */
function leavesFault({ plan, findings, hidden }: PlanResult): boolean {
  if (originOf(plan) === 'migration') return findings.some(({ rule }) => rule === 'owed-edit');
  return plan.entries.length === 0 && (hidden?.findings ?? []).some(({ severity }) => severity === 'error');
}

/** The JSON of a run: the plan's result, with what applying it did, if anything. */
function envelope(planned: PlanResult, applied?: RunResult): object {
  const { run = null, ok = true, changes = [], outcomes = [], states = [] } = applied ?? {};
  const failed = new Map(
    states.filter(({ status }) => status !== 'ok').map((state) => [state.source, state]),
  );
  return {
    ...planned,
    states: planned.states.map((state) => ({ ...state, ...failed.get(state.source) })),
    run,
    ok: ok && isComplete(planned) && !(applied && leavesFault(planned)),
    changes,
    outcomes,
    heldBack: planned.plan.heldBack,
  };
}

export async function planAndApply(
  title: string,
  makePlan: Planner,
  targets: readonly string[],
  args: PlanArgs,
  terminal: Terminal,
): Promise<number> {
  const { format = 'text', via, output, limit, 'save-plan': planFile } = args;
  const isPlanOnly = args['dry-run'] === true || planFile !== undefined;
  if (!isPlanOnly) checkWritable(targets, args);
  const scanning = scanOptions(targets, args, terminal);
  const common = { ...runOptions(args, terminal), limit, verify: args.verify, vars: scanning.vars };
  const interrupted = await interruptedRuns(common);
  warnOfInterruptedRuns(interrupted, common, terminal);
  // The --allow of a repair names rules, which only planning takes.
  const options = { ...common, allow: ALLOWANCES.filter((name) => args.allow?.includes(name)) };

  const result = await makePlan({
    ...common,
    ...scanning,
    via,
    output,
    writeConfig: args['write-config'],
    kinds: args.kind,
    effectDays: args.days,
    ...(format === 'html' && { timeline: true, days: args.days }),
  });
  const { plan, timeline } = result;
  const { renderPlan } = await import('../../report/text/plan.js');
  const exitCode = (ofRun: number, isPending: boolean): number => {
    if (!isComplete(result)) return 1;
    const isFaulty = leavesFault(result);
    const isUndone = args['detailed-exitcode']
      ? isFaulty || isPending || plan.heldBack.length > 0
      : isFaulty && !isPlanOnly;
    return ofRun || (isUndone ? 2 : 0);
  };
  if (format === 'text') terminal.print(renderPlan(result, await terminal.style()));

  if (isPlanOnly || plan.entries.length === 0) {
    if (planFile !== undefined) await savePlan(planFile, plan);
    const idle = isPlanOnly ? undefined : await apply(plan, options);
    if (format === 'json') terminal.print(renderJson(envelope(result, idle)));
    if (format === 'markdown')
      terminal.print((await import('../../report/markdown/plan.js')).renderPlanMarkdown(result));
    if (timeline) {
      const { renderHtml } = await import('../../report/html/index.js');
      terminal.print(renderHtml({ title, result, timeline, plan }));
    }
    if (planFile !== undefined && plan.simulatedAt !== undefined)
      terminal.tell('Saved, for reading only: a plan made with --now cannot be applied.\n');
    else if (planFile !== undefined)
      terminal.tell(
        `Saved. To apply it: ${shellCommand(['schedfix', 'apply', planFile, ...applyFlags(options)])}\n`,
      );
    else if (!isPlanOnly && output !== undefined)
      terminal.tell(`${output} was not written, since nothing changes.\n`);
    return exitCode(idle ? exitCodeOf(idle) : 0, plan.entries.length > 0);
  }

  if (!args.yes) {
    if (format === 'json') terminal.tell(renderPlan(result, await terminal.style('stderr')));
    await terminal.confirm('Apply this plan?');
  }
  const applied = await apply(plan, { ...options, confirm: confirmUpdate(terminal, args.yes) });
  // A fleet's output is long, and the warning before it has scrolled away.
  const stillOpen = interrupted.length > 0 ? await interruptedRuns(common) : [];
  const next = [
    ...nextSteps(applied, options),
    ...interrupted
      .filter((run) => stillOpen.includes(run))
      .map((run) => ['To finish the interrupted run', resumeCommand(run, common)] as const),
  ];
  terminal.print(
    format === 'json'
      ? renderJson(envelope(result, applied))
      : `\n${renderRun(applied, next, await terminal.style())}`,
  );
  return exitCode(
    exitCodeOf(applied),
    applied.outcomes.some(({ status }) => status === 'deferred'),
  );
}
