import { plan } from '../library/scans.js';
import type { RuleId } from '../model/finding.js';
import { defineCommand } from './shared/command.js';
import { oneOf, repeatable, toggle } from './shared/flags.js';
import { PLAN_FLAGS, planAndApply } from './shared/planning.js';

export default defineCommand({
  name: 'repair',
  operands: '[TARGET...]',
  summary: 'Plan, show the diff, confirm, apply and verify',
  flags: {
    allow: repeatable('RULE', "include this rule's opt-in repair"),
    via: oneOf(['aws', 'source', 'state', 'pulumi'], 'how the change reaches AWS', 'aws'),
    'refresh-only': toggle('With --via pulumi: stop after the refresh and the patch'),
    'start-time': oneOf(['clear', 'next'], 'what replaces a stale stored start', 'clear'),
    ...PLAN_FLAGS,
  },
  everyday: ['dry-run', 'yes', 'allow', 'write-config', 'save-plan', 'via'],
  examples: [
    ['schedfix repair --dry-run', 'See what would change'],
    ['schedfix repair prod.tfstate --allow overdue-action', 'Include an opt-in repair'],
    ['schedfix repair pulumi:. --via pulumi', 'Refresh and update a stack'],
    ['schedfix repair s3://states/ --lock-table locks --save-plan plan.json', 'Plan a fleet for review'],
  ],
  run: (targets, args, terminal) =>
    planAndApply(
      'schedfix repair',
      (options) =>
        plan({
          ...options,
          allow: args.allow as RuleId[] | undefined,
          refreshOnly: args['refresh-only'],
          startTime: args['start-time'],
        }),
      targets,
      args,
      terminal,
    ),
});
