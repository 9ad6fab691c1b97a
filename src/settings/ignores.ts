import type { Finding } from '../model/finding.js';
import { matchesGlob } from '../model/glob.js';
import type { Notice } from '../model/results.js';
import type { Ignore } from '../model/settings.js';
import type { Instant } from '../model/values.js';

export interface IgnoreOutcome {
  readonly kept: Finding[];
  readonly ignored: Finding[];
  readonly expired: Ignore[];
  /** The ignores that have not expired, and that match no finding. */
  readonly unused: Ignore[];
}

export function applyIgnores(
  findings: readonly Finding[],
  ignores: readonly Ignore[],
  now: Instant,
): IgnoreOutcome {
  const today = now.slice(0, 'YYYY-MM-DD'.length);
  const hasExpired = ({ expires }: Ignore): boolean => expires !== undefined && expires < today;
  const inForce = ignores.filter((ignore) => !hasExpired(ignore));

  const kept: Finding[] = [];
  const ignored: Finding[] = [];
  const unused = new Set(inForce);
  for (const finding of findings) {
    const matching = inForce.filter((ignore) => covers(ignore, finding));
    for (const ignore of matching) unused.delete(ignore);
    (matching.length > 0 ? ignored : kept).push(finding);
  }
  return { kept, ignored, expired: ignores.filter(hasExpired), unused: [...unused] };
}

export function ignoreNotices({ expired, unused }: Pick<IgnoreOutcome, 'expired' | 'unused'>): Notice[] {
  return [
    ...expired.map((ignore) => ({
      message: `${nameOf(ignore)} expired after ${String(ignore.expires)} and no longer applies. Renew or remove it.`,
    })),
    ...unused.map((ignore) => ({
      message: `${nameOf(ignore)} matched no finding in this run. Remove it if the fault is gone.`,
    })),
  ];
}

function covers({ rule, address, source = '*' }: Ignore, finding: Finding): boolean {
  return (
    rule === finding.rule && matchesGlob(address, finding.address) && matchesGlob(source, finding.source)
  );
}

function nameOf({ rule, address, source }: Ignore): string {
  return `The ignore of ${rule} for ${address}${source === undefined ? '' : ` in ${source}`}`;
}
