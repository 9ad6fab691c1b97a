import { compareText } from '../model/text.js';
import type { Instant, SizeField } from '../model/values.js';
import type { TargetTimeline } from './types.js';

export interface SizeStep {
  readonly at: Instant;
  readonly size: number;
}

/**
 * How one size changes as the runs of one side set it, from its present value where that is known.
 * A live run that fails or is suspended sets nothing. There are no steps if an action whose runs are not
 * known sets this size too.
 */
export function sizeSteps(
  target: TargetTimeline,
  side: 'intended' | 'live',
  field: SizeField,
  from: Instant,
): SizeStep[] {
  const unknowable = target.actions.some((action) => {
    const values = action[side] ?? action.intended;
    const unlisted =
      action[side]?.runCount === null || (side === 'live' && action.comparison === 'not-compared');
    return unlisted && values[field] !== null;
  });
  if (unknowable) return [];

  const settings = target.actions.flatMap((action) => {
    const size = action[side]?.[field] ?? null;
    const blocked = side === 'live' && (target.suspended || action.failure !== null);
    if (size === null || blocked) return [];
    return action.runs.filter((run) => run[side]).map(({ at }) => ({ at, size }));
  });
  const present = field === 'desiredCapacity' ? null : (target.bounds?.[field] ?? null);
  if (present !== null) settings.push({ at: from, size: present });
  return settings
    .sort((a, b) => compareText(a.at, b.at))
    .filter(({ size }, index) => size !== settings[index - 1]?.size);
}
