import { listRuns, previewRollback, rollback, undoCommand } from '../library/runs.js';
import { SchedfixError } from '../model/errors.js';
import { renderJson } from '../report/json.js';
import { renderRun, renderRuns } from '../report/text/run.js';
import { defineCommand } from './shared/command.js';
import {
  ACCESS_FLAGS,
  EFFECT_FLAGS,
  oneOf,
  RECHECK_FLAGS,
  repeatable,
  toggle,
  WRITE_FLAGS,
} from './shared/flags.js';
import { recheckOptions, runOptions } from './shared/to-options.js';

const flags = {
  list: toggle('List the runs, the latest first'),
  state: repeatable('GLOB', 'undo only the states or files that match; * is the wildcard'),
  'dry-run': toggle('Show the plan that undoes it, and write nothing'),
  format: oneOf(['text', 'json'], 'the format of the report', 'text'),
  ...EFFECT_FLAGS,
  ...WRITE_FLAGS,
  ...RECHECK_FLAGS,
  ...ACCESS_FLAGS,
};

export default defineCommand({
  name: 'rollback',
  operands: '[RUN]',
  summary: 'Undo a run, by default the latest',
  flags,
  everyday: ['list', 'dry-run', 'yes', 'state'],
  examples: [
    ['schedfix rollback', 'Undo the latest run'],
    ['schedfix rollback --list', 'See the runs'],
    ["schedfix rollback --state 's3://states/shop/*'", 'Undo it for some states only'],
  ],
  async run([named, ...others], args, terminal) {
    if (others.length > 0)
      throw new SchedfixError('usage', 'Name one run at most. To choose among its states, pass --state.');
    const isJson = args.format === 'json';
    const style = await terminal.style();
    const options = {
      ...runOptions(args, terminal),
      ...recheckOptions(args),
      effectDays: args.days,
      run: named,
      sources: args.state,
    };
    if (args.list) {
      const runs = await listRuns(options);
      terminal.print(isJson ? renderJson({ schemaVersion: 1, runs }) : renderRuns(runs, style));
      return 0;
    }

    const preview = args.yes && !args['dry-run'] ? null : await previewRollback(options);
    const { renderRollback } = await import('../report/text/plan.js');
    if (preview && args['dry-run']) {
      terminal.print(isJson ? renderJson(preview) : renderRollback(preview, style));
      return preview.ok ? 0 : 1;
    }
    if (preview && preview.pendingSources.length > 0) {
      terminal.tell(renderRollback(preview, await terminal.style('stderr')));
      await terminal.confirm('Roll this run back?');
    }
    // Undo the previewed run: another run may have become the latest while the user was at the prompt.
    const result = await rollback({ ...options, run: preview?.run ?? named });
    const next = (result.cutOff ?? []).map(
      ({ run }) => ['To undo that too', undoCommand(run, options)] as const,
    );
    terminal.print(isJson ? renderJson(result) : renderRun(result, next, style));
    if (result.states.some(({ status }) => status !== 'ok')) return 1;
    return result.ok ? 0 : 2;
  },
});
