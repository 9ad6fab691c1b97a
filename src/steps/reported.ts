import type { Step } from '../model/plan.js';
import type { Change } from '../model/results.js';
import { wholeChanges } from './diff.js';

function targetOf(step: Step): Change['target'] {
  const { type } = step;
  if ('ref' in step) return 'aws';
  return type === 'patch-state' || type === 'remove-resource' || type === 'restore-resource'
    ? 'state'
    : 'configuration';
}

/** A step as a result lists it. An action that is removed or restored has one change for each of its values. */
export function reportedChanges(source: string, step: Step): Change[] {
  if (step.type === 'pulumi-update') return [];
  const common = { source, address: step.address, target: targetOf(step) };
  if (step.type === 'delete-action' || step.type === 'remove-resource')
    return wholeChanges(step.before, 'removed').map((change) => ({
      ...common,
      ...change,
      action: 'removed',
    }));
  if (step.type === 'create-action' || step.type === 'restore-resource')
    return wholeChanges(step.values, 'restored').map((change) => ({
      ...common,
      ...change,
      action: 'restored',
    }));
  return step.changes.map(({ field, from, to }) => ({ ...common, field, from, to }));
}
