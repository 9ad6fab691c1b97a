import type { Finding } from '../model/finding.js';
import { sha256 } from '../model/hash.js';
import type { Place } from '../model/resource.js';

/**
 * A lineage names a state wherever it is checked out. The place tells apart states that began as copies;
 * it must be the one in state, which does not depend on the credentials at hand. Baselines store the result.
 */
export function fingerprint(
  { rule, source, address, field, about }: Pick<Finding, 'rule' | 'source' | 'address' | 'field' | 'about'>,
  lineage: string | null,
  { account, region }: Place,
): string {
  const parts = [rule, lineage ?? source, account, region, address, field];
  return sha256(JSON.stringify(about === undefined ? parts : [...parts, about])).slice(0, 32);
}
