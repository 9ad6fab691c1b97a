import type { Resource } from '../../model/resource.js';

/** The warning for a target action whose provider is known to send only the fields that an edit changes. */
export function windowErasure({ kind, tool, providerVersion }: Resource): string | null {
  if (kind !== 'target-action' || !providerVersion) return null;
  const [provider, fixedIn] = tool === 'pulumi' ? ['pulumi-aws', '6.28.0'] : ['AWS provider', '5.42.0'];
  if (providerVersion.localeCompare(fixedIn, 'en', { numeric: true }) >= 0) return null;
  return `${provider} ${providerVersion} erases the window on every edit. Upgrade to ${fixedIn} or later.`;
}
