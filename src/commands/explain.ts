import { policyFor } from '../aws/permissions.js';
import { SchedfixError } from '../model/errors.js';
import { renderJson } from '../report/json.js';
import { RULES } from '../rules/index.js';
import { toRuleId } from '../scan/check-options.js';
import { defineCommand } from './shared/command.js';
import { oneOf } from './shared/flags.js';
import { rulePage } from './shared/package.js';

function explainIam(purpose: string | undefined, isJson: boolean): string {
  if (purpose === 'scan' || purpose === 'repair') return renderJson(policyFor(purpose));
  if (purpose !== undefined)
    throw new SchedfixError('usage', 'There is a policy for "scan" and one for "repair".');
  const [scan, repair] = [policyFor('scan'), policyFor('repair')];
  if (isJson) return renderJson({ scan, repair });
  return [
    'Keep the statements for what you use, and narrow each Resource to your own.',
    `To scan:\n${renderJson(scan)}`,
    `To repair, apply and roll back:\n${renderJson(repair)}`,
  ].join('\n\n');
}

function listRules(isJson: boolean): string {
  const rules = RULES.map(({ id, severity, title }) => ({ id, severity, title }));
  if (isJson) return renderJson({ schemaVersion: 1, rules });
  const width = Math.max(...rules.map(({ id }) => id.length));
  return `${rules.map(({ id, title }) => `${id.padEnd(width)}  ${title}\n`).join('')}\nFor one rule in full: schedfix explain RULE\n`;
}

export default defineCommand({
  name: 'explain',
  operands: '[RULE | iam [scan|repair]]',
  summary: "Show a rule's cause, symptom and cure, or the IAM policies",
  flags: { format: oneOf(['text', 'json'], 'The format of the answer [default: text]') },
  examples: [
    ['schedfix explain', 'List the rules'],
    ['schedfix explain lost-end-time', 'One rule in full'],
    ['schedfix explain iam scan > policy.json', 'The least policy for scanning'],
  ],
  async run([topic, purpose], args, terminal) {
    const isJson = args.format === 'json';
    if (topic === undefined) terminal.print(listRules(isJson));
    else if (topic === 'iam') terminal.print(explainIam(purpose, isJson));
    else {
      const id = toRuleId(topic);
      const page = rulePage(id);
      const { colors } = await terminal.style();
      terminal.print(
        isJson ? renderJson({ schemaVersion: 1, id, page }) : page.replace(/^#+ .*/gm, colors.bold),
      );
    }
    return 0;
  },
});
