// In the page's script, `scripts/bundle.js` puts this file in the place of `schedule/iana.ts`.
import type { ZoneRules } from '../../../schedule/iana.js';
import type { PageZones } from '../chart/types.js';

const zones = JSON.parse(document.querySelector('body > script[type]')?.textContent ?? '[]') as PageZones;

export function zoneNames(): string[] {
  return zones.flatMap(({ names }) => names).sort();
}

export function zoneRules(name: string): ZoneRules | null {
  const zone = zones.find(({ names }) => names.includes(name));
  return zone ? { id: name, isPlace: true, changes: zone.changes, offsets: zone.offsets } : null;
}
