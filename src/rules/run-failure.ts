import type { UnappliedRun } from '../forecast/bounds.js';
import type { RuleId } from '../model/finding.js';
import type { ActionKind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import { implicitZeros } from './shared/sizes.js';

/** The rule whose page explains a run that the forecast says will fail, whether or not that rule is on. */
export function ruleForFailure({ cause }: UnappliedRun, action: Subject<ActionKind> | undefined): RuleId {
  const zeros = action ? implicitZeros(action) : [];
  if (cause === 'below-on-demand-base')
    return zeros.includes('maxSize') ? 'implicit-zero-size' : 'max-below-on-demand-base';
  return zeros.length > 0 ? 'implicit-zero-size' : 'invalid-sizes';
}
