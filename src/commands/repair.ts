import { plan } from '../library/scans.js';
import type { RuleId } from '../model/finding.js';
import { defineCommand } from './shared/command.js';
import { repeatable } from './shared/flags.js';
import { PLAN_FLAGS, planAndApply } from './shared/planning.js';

export default defineCommand({
  name: 'repair',
  operands: '[TARGET...]',
  summary: 'Plan, show the diff, confirm, apply and verify',
  flags: { allow: repeatable('RULE', "include this rule's opt-in repair"), ...PLAN_FLAGS },
  examples: [
    ['schedfix repair --dry-run', 'See what would change'],
    ['schedfix repair prod.tfstate --allow overdue-action', 'Include an opt-in repair'],
    ['schedfix repair pulumi:. --via pulumi', 'Refresh and update a stack'],
    ['schedfix repair s3://states/ --lock-table locks --save-plan plan.json', 'Plan a fleet for review'],
  ],
  run: (targets, args, terminal) =>
    planAndApply(
      'schedfix repair',
      (options) => plan({ ...options, allow: args.allow as RuleId[] | undefined }),
      targets,
      args,
      terminal,
    ),
});
