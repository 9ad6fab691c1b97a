interface Sizes {
  minSize: number | null;
  maxSize: number | null;
  desiredCapacity: number | null;
  onDemandBase?: number | null;
}

/** Why EC2 Auto Scaling refuses these sizes, if it does. */
export function sizeRefusal({ minSize, maxSize, desiredCapacity, onDemandBase }: Sizes): string | null {
  const below = (left?: number | null, right?: number | null) =>
    left != null && right != null && left < right;
  if (below(desiredCapacity, minSize)) return 'Desired capacity must be greater than or equal to min size';
  if (below(maxSize, desiredCapacity)) return 'Desired capacity must be less than or equal to max size';
  if (below(maxSize, minSize))
    return `Max bound, ${maxSize}, must be greater than or equal to min bound, ${minSize}`;
  if (below(maxSize, onDemandBase))
    return `Max bound, ${maxSize}, must be greater than or equal to OnDemandBaseCapacity, ${onDemandBase}.`;
  return null;
}

/** A group's sizes after a change. A desired capacity that is not given follows the bounds. */
export function resized(
  group: Record<'minSize' | 'maxSize' | 'desiredCapacity', number>,
  change: Partial<Sizes>,
): typeof group {
  const minSize = change.minSize ?? group.minSize;
  const maxSize = change.maxSize ?? group.maxSize;
  const following = Math.min(Math.max(group.desiredCapacity, minSize), maxSize);
  return { minSize, maxSize, desiredCapacity: change.desiredCapacity ?? following };
}
