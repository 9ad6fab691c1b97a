import { explainRule, iamPolicy, listRules } from '../library/explain.js';
import { SchedfixError } from '../model/errors.js';
import { renderJson } from '../report/json.js';
import { renderRuleList, renderRulePage } from '../report/text/rules.js';
import { defineCommand } from './shared/command.js';
import { oneOf } from './shared/flags.js';

function explainIam(purpose: string | undefined, isJson: boolean): string {
  if (purpose === 'scan' || purpose === 'repair') return renderJson(iamPolicy(purpose));
  if (purpose !== undefined)
    throw new SchedfixError('usage', 'There is a policy for "scan" and one for "repair".');
  const [scan, repair] = [iamPolicy('scan'), iamPolicy('repair')];
  if (isJson) return renderJson({ scan, repair });
  return [
    'Keep the statements for what you use. ReadSchedules and ReadScalingHistory must keep "Resource": "*",\n' +
      'since AWS takes no other for the scaling Describe actions. Narrow the rest to your own resources.',
    'PassRolesToEventBridgeScheduler is only for changing Scheduler schedules. Whoever may pass a role to Scheduler\n' +
      'can run whatever that role can, so narrow it to the roles of the schedules that you migrate.',
    `To scan:\n${renderJson(scan)}`,
    `To repair, apply and roll back:\n${renderJson(repair)}`,
  ].join('\n\n');
}

export default defineCommand({
  name: 'explain',
  operands: '[RULE | iam [scan|repair]]',
  summary: "Show a rule's cause, symptom and cure, or the IAM policies",
  flags: { format: oneOf(['text', 'json'], 'the format of the answer', 'text') },
  everyday: ['format'],
  examples: [
    ['schedfix explain', 'List the rules'],
    ['schedfix explain lost-end-time', 'One rule in full'],
    ['schedfix explain iam scan > policy.json', 'The least policy for scanning'],
  ],
  async run([topic, ...rest], args, terminal) {
    if (rest.length > (topic === 'iam' ? 1 : 0))
      throw new SchedfixError('usage', 'Name one rule or one policy. See: schedfix explain --help');
    const isJson = args.format === 'json';
    const style = await terminal.style();
    if (topic === 'iam') {
      terminal.print(explainIam(rest[0], isJson));
    } else if (topic === undefined) {
      const rules = listRules();
      terminal.print(isJson ? renderJson({ schemaVersion: 1, rules }) : renderRuleList(rules, style));
    } else {
      const { id, page } = explainRule(topic);
      terminal.print(isJson ? renderJson({ schemaVersion: 1, id, page }) : renderRulePage(page, style));
    }
    return 0;
  },
});
