import type { Finding } from '../model/finding.js';
import { sha256 } from '../model/hash.js';
import type { Place } from '../model/resource.js';

/**
 * A lineage names a state wherever it is checked out. The place tells apart states that began as copies;
 * it must be the one in state, which does not depend on the credentials at hand. Baselines store the result.
 */
export function fingerprint(
  { rule, source, address, field }: Pick<Finding, 'rule' | 'source' | 'address' | 'field'>,
  lineage: string | null,
  { account, region }: Place,
): string {
  return sha256(JSON.stringify([rule, lineage ?? source, account, region, address, field])).slice(0, 32);
}
