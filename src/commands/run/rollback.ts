import { runResult } from '../../apply/jobs.js';
import { listRuns, rollBackChosen } from '../../apply/rollback.js';
import { findUndoable, reversalsOf } from '../../apply/undoable.js';
import { SchedfixError } from '../../model/errors.js';
import { renderJson } from '../../report/json.js';
import { renderReversals, renderRun, renderRuns } from '../../report/text/run.js';
import type { ROLLBACK_FLAGS } from '../rollback.js';
import type { Args } from '../shared/flags.js';
import type { Terminal } from '../shared/terminal.js';
import { runOptions } from '../shared/to-options.js';

export async function runRollback(
  operands: readonly string[],
  args: Args<typeof ROLLBACK_FLAGS>,
  terminal: Terminal,
): Promise<number> {
  if (operands.length > 1)
    throw new SchedfixError('usage', 'Name one run at most. To choose among its states, pass --state.');
  const isJson = args.format === 'json';
  const options = { ...runOptions(args, terminal), run: operands[0], sources: args.state };
  if (args.list) {
    const runs = await listRuns(options);
    terminal.print(
      isJson ? renderJson({ schemaVersion: 1, runs }) : renderRuns(runs, await terminal.style()),
    );
    return 0;
  }

  const undoable = await findUndoable(options);
  const { run } = undoable;
  const pending = reversalsOf(undoable);
  if (args['dry-run']) {
    terminal.print(
      isJson
        ? renderJson({ ...runResult(run, [], []), pendingChanges: pending })
        : renderReversals(run, pending, await terminal.style()),
    );
    return 0;
  }
  if (!args.yes && undoable.chosen.some(([, { status }]) => status !== 'rolled-back')) {
    terminal.tell(renderReversals(run, pending, await terminal.style('stderr')));
    await terminal.confirm('Roll this run back?');
  }
  const result = await rollBackChosen(undoable, options);
  terminal.print(isJson ? renderJson(result) : renderRun(result, [], await terminal.style()));
  return result.ok ? 0 : 1;
}
