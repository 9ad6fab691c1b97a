// Resource types that hold scheduled scaling actions, and that no rule reads. A scan names them in its coverage.
import type { UnreadPath } from '../model/coverage.js';
import type { JsonNode } from './json/node.js';

export const ACTION_TYPES = [
  'aws_redshift_scheduled_action',
  'awscc_redshift_scheduled_action',
  'aws:redshift/scheduledAction:ScheduledAction',
  'aws-native:redshift:ScheduledAction',
];

/** These count only where they embed an action. */
export const EMBEDDING_TYPES = new Set([
  'awscc_applicationautoscaling_scalable_target',
  'aws-native:applicationautoscaling:ScalableTarget',
  'aws_cloudformation_stack',
  'aws_cloudformation_stack_set',
  'awscc_cloudformation_stack',
  'awscc_cloudformation_stack_set',
  'aws:cloudformation/stack:Stack',
  'aws:cloudformation/stackSet:StackSet',
  'aws-native:cloudformation:Stack',
  'aws-native:cloudformation:StackSet',
  'aws_cloudcontrolapi_resource',
  'aws:cloudcontrol/resource:Resource',
  'aws_elastic_beanstalk_environment',
  'aws_elastic_beanstalk_configuration_template',
  'awscc_elasticbeanstalk_environment',
  'awscc_elasticbeanstalk_configuration_template',
  'aws:elasticbeanstalk/environment:Environment',
  'aws:elasticbeanstalk/configurationTemplate:ConfigurationTemplate',
  'aws-native:elasticbeanstalk:Environment',
  'aws-native:elasticbeanstalk:ConfigurationTemplate',
  'aws_ssmquicksetup_configuration_manager',
  'aws:ssm/quicksetupConfigurationManager:QuicksetupConfigurationManager',
]);

/** CloudFormation's types of action, Beanstalk's namespace for them, and Systems Manager's resource scheduler. */
export const NAME_OF_ACTION =
  /::ScheduledAction\b|aws:autoscaling:scheduledaction|AWSQuickSetupType-Scheduler/i;
/** A scalable target's list that has an item, in JSON, or in a template that is itself a JSON string. */
const LIST_OF_ACTIONS = /(\b|\\n)scheduled_?actions\W*[:=]\s*(\[\s*\{|\\[rn]|\[\\[rn])/i;

/** Takes JSON. */
export function embedsAction(json: string): boolean {
  return NAME_OF_ACTION.test(json) || LIST_OF_ACTIONS.test(json);
}

/** Takes a resource of a state or a plan. */
export function isUnjudged(type: string, resource: JsonNode): boolean {
  const holdsActions = EMBEDDING_TYPES.has(type)
    ? embedsAction(resource.text())
    : ACTION_TYPES.includes(type);
  return holdsActions && !resource.get('mode')?.is('data');
}

export function unjudgedEntry(path: string, type: string): UnreadPath {
  return {
    path,
    reason: 'scheduled actions of a type that schedfix does not judge',
    name: type,
    command: null,
  };
}
