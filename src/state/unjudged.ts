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
const EMBEDDING_TYPES = new Set([
  'awscc_applicationautoscaling_scalable_target',
  'aws-native:applicationautoscaling:ScalableTarget',
  'aws_cloudformation_stack',
  'aws:cloudformation/stack:Stack',
]);
const EMBEDDED_ACTION = /::ScheduledAction\b|\bscheduled_?actions\W*[:=]\s*(\[\s*\{|\\n|\[\\n)/i;

/** Takes a resource of a state or a plan. */
export function isUnjudged(type: string, resource: JsonNode): boolean {
  const holdsActions = EMBEDDING_TYPES.has(type)
    ? EMBEDDED_ACTION.test(resource.text())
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
