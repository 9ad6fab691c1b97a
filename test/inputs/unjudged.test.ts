// Scheduled scaling inside a resource that no rule reads is unread, in a state and in a configuration alike.
import { expect, test } from 'vitest';
import { tree } from '../stores/tree.js';
import { scanIn } from './support.js';

const [BEANSTALK, STACK] = ['aws_elastic_beanstalk_environment', 'aws_cloudformation_stack'];
const TARGET = 'awscc_applicationautoscaling_scalable_target';
const [SCHEDULED, OTHER] = ['aws:autoscaling:scheduledaction', 'aws:autoscaling:asg'];
const block = (type: string, body: string): string => `resource "${type}" "a" {\n${body}\n}\n`;
const setting = (namespace: string): string => block(BEANSTALK, `setting {\n namespace = ${namespace}\n}`);
const stored = (type: string, attributes: object) => ({
  'terraform.tfstate': JSON.stringify({
    version: 4,
    terraform_version: '1.9.0',
    serial: 1,
    lineage: 'a',
    resources: [{ mode: 'managed', type, name: 'a', instances: [{ attributes }] }],
  }),
});
const FROM_FILE = block(STACK, 'template_body = file("${path.module}/stack.yaml")');

test.each([
  ['a stored Beanstalk setting', stored(BEANSTALK, { setting: [{ namespace: SCHEDULED }] }), [BEANSTALK]],
  ['another stored setting', stored(BEANSTALK, { setting: [{ namespace: OTHER }] }), []],
  [
    'a stored stack set',
    stored(`${STACK}_set`, { template_body: 'Type: AWS::AutoScaling::ScheduledAction' }),
    [`${STACK}_set`],
  ],
  ['a declared setting', { 'main.tf': setting(`"${SCHEDULED}"`) }, [BEANSTALK]],
  ['a comment', { 'main.tf': `# ${SCHEDULED}\n${setting(`"${OTHER}"`)}` }, []],
  [
    'a setting that a module is given',
    {
      'main.tf': `module "site" {\n source = "./site"\n namespace = "${SCHEDULED}"\n}`,
      'site/main.tf': setting('var.namespace'),
    },
    [BEANSTALK],
  ],
  [
    'a template file',
    { 'main.tf': FROM_FILE, 'stack.yaml': 'Properties:\n  ScheduledActions:\n  - a' },
    [STACK],
  ],
  ['a template file with no action', { 'main.tf': FROM_FILE, 'stack.yaml': 'Type: AWS::S3::Bucket' }, []],
  ["a target's list", { 'main.tf': block(TARGET, 'scheduled_actions = var.all') }, [TARGET]],
  ['a target with no list', { 'main.tf': block(TARGET, 'min_capacity = 1') }, []],
])('%s', async (_, files, types) => {
  const { coverage } = await scanIn(tree(files));
  expect(coverage.unread.map(({ name }) => name)).toEqual(types);
});
