// What the commands that apply a plan share: the questions before it, and the commands to offer after it.
import { resumeCommand, undoCommand, type RunOptions } from '../../library/runs.js';
import { toProblem } from '../../model/errors.js';
import type { ConfirmUpdate, UpdatePreview } from '../../model/plan.js';
import { isComplete, type RunResult } from '../../model/results.js';
import { printable } from '../../model/text.js';
import { sections, unbroken, valueText, type TextStyle } from '../../report/text/style.js';
import type { Terminal } from './terminal.js';

function renderPreview({ source, resources }: UpdatePreview, style: TextStyle): string {
  const lines = resources.flatMap(({ address, changes }) => [
    unbroken(style, 2, address),
    ...changes.map(({ name, from, to }) =>
      unbroken(style, 4, `${name}: ${valueText(from)} -> ${valueText(to)}`),
    ),
    ...(changes.length === 0
      ? [unbroken(style, 4, 'No property differs: the last update is tried again.')]
      : []),
  ]);
  return `\n${sections([[style.colors.bold(`Pulumi will deploy to ${printable(source)}:`), ...lines]])}`;
}

/** Shows what Pulumi previewed, also under `--yes`, since no plan could show it. */
export function confirmUpdate(terminal: Terminal, isAgreed = false): ConfirmUpdate {
  return async (preview) => {
    terminal.tell(renderPreview(preview, await terminal.style('stderr')));
    if (isAgreed) return true;
    try {
      await terminal.confirm('Deploy this update?');
      return true;
    } catch (error) {
      if (toProblem(error).code === 'not-confirmed') return false;
      throw error;
    }
  };
}

/** 1 for a failure. Otherwise 2 if the run is not `ok`, as when part of a migration was held back. */
export function exitCodeOf(result: RunResult): number {
  if (!isComplete(result)) return 1;
  return result.ok ? 0 : 2;
}

/** The commands that finish a run, and that undo it. */
export function nextSteps(
  { run, outcomes }: Pick<RunResult, 'run' | 'outcomes'>,
  options: RunOptions,
  planFile?: string,
): [string, string][] {
  if (run === null) return [];
  const isUnfinished = outcomes.some(
    ({ status, error }) =>
      status === 'deferred' ||
      status === 'skipped' ||
      (error && error.code !== 'state-changed' && error.code !== 'plan-expired'),
  );
  const hasWritten = outcomes.some(
    ({ status, error }) =>
      ['applied', 'already-applied', 'failed'].includes(status) || error?.code === 'verification-failed',
  );
  const steps: [string, string][] = [];
  if (isUnfinished) steps.push(['To go on', resumeCommand(run, options, planFile)]);
  if (hasWritten) steps.push(['To undo', undoCommand(run, options)]);
  return steps;
}
