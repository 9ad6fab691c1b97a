import { defineCommand } from './shared/command.js';
import { ACCESS_FLAGS, oneOf, repeatable, toggle, WRITE_FLAGS } from './shared/flags.js';

export const ROLLBACK_FLAGS = {
  list: toggle('List the runs, the latest first'),
  state: repeatable('GLOB', 'undo only the states or files that match; * is the wildcard'),
  'dry-run': toggle('Show what the run wrote, and undo nothing'),
  format: oneOf(['text', 'json'], 'the format of the report', 'text'),
  ...WRITE_FLAGS,
  ...ACCESS_FLAGS,
};

export default defineCommand({
  name: 'rollback',
  operands: '[RUN]',
  summary: 'Undo a run, by default the latest',
  flags: ROLLBACK_FLAGS,
  examples: [
    ['schedfix rollback', 'Undo the latest run'],
    ['schedfix rollback --list', 'See the runs'],
    ["schedfix rollback --state 's3://states/shop/*'", 'Undo it for some states only'],
  ],
  run: async (...call) => (await import('./run/rollback.js')).runRollback(...call),
});
