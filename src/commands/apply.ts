import { defineCommand } from './shared/command.js';
import { ACCESS_FLAGS, LIMIT_FLAG, oneOf, toggle, WRITE_FLAGS } from './shared/flags.js';

export const APPLY_FLAGS = {
  'dry-run': toggle('Show what is left of the plan, and write nothing'),
  format: oneOf(['text', 'json', 'markdown'], 'the format; markdown needs --dry-run', 'text'),
  ...WRITE_FLAGS,
  ...LIMIT_FLAG,
  ...ACCESS_FLAGS,
};

export default defineCommand({
  name: 'apply',
  operands: 'PLAN',
  summary: 'Apply a saved plan exactly, or resume it',
  flags: APPLY_FLAGS,
  examples: [
    ['schedfix apply plan.json --limit 5', 'A canary of five states'],
    ['schedfix apply plan.json --yes --max-failures 3', 'The rest, stopping early if it goes wrong'],
    ['schedfix apply plan.json --dry-run --format markdown', 'The plan, for a change ticket'],
  ],
  run: async (...call) => (await import('./run/apply.js')).runApply(...call),
});
