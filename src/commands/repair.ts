import { defineCommand } from './shared/command.js';
import { LIMIT_FLAG, oneOf, repeatable, SCAN_FLAGS, text, toggle, WRITE_FLAGS } from './shared/flags.js';

export const REPAIR_FLAGS = {
  'dry-run': toggle('Show the plan, and write nothing'),
  'save-plan': text('FILE', 'save the plan for "schedfix apply", and write nothing else'),
  allow: repeatable('RULE', "include this rule's opt-in repair"),
  via: oneOf(['aws', 'state', 'pulumi'], 'how a fault in AWS is cured', 'aws'),
  'refresh-only': toggle('With --via pulumi: stop after the refresh and the patch'),
  'start-time': oneOf(['clear', 'next'], 'what replaces a stale stored start', 'clear'),
  output: text('FILE', 'write the patched state here, and leave the source alone'),
  'write-config': toggle('Also edit the Terraform configuration'),
  'detailed-exitcode': toggle('Exit 2 when changes are pending or held back'),
  format: oneOf(
    ['text', 'json', 'markdown', 'html'],
    'the format; the last two need --dry-run or --save-plan',
    'text',
  ),
  ...WRITE_FLAGS,
  ...LIMIT_FLAG,
  ...SCAN_FLAGS,
};

export default defineCommand({
  name: 'repair',
  operands: '[TARGET...]',
  summary: 'Plan, show the diff, confirm, apply and verify',
  flags: REPAIR_FLAGS,
  examples: [
    ['schedfix repair --dry-run', 'See what would change'],
    ['schedfix repair prod.tfstate --allow overdue-action', 'Include an opt-in repair'],
    ['schedfix repair pulumi:. --via pulumi', 'Refresh and update a stack'],
    ['schedfix repair s3://states/ --lock-table locks --save-plan plan.json', 'Plan a fleet for review'],
  ],
  run: async (...call) => (await import('./run/repair.js')).runRepair(...call),
});
