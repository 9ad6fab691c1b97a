import { isMap, isNode } from 'yaml';

/** The offset by which a slot names a node. Nested block mappings end together, so such a mapping is named by its start. */
export function markOf(node: unknown): number {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return isMap(node) && !node.flow ? start : end;
}
