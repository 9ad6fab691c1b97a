import { effectsOfApply } from '../change/effects.js';
import type { Effect } from '../model/effect.js';
import type { Notice } from '../model/results.js';
import { count } from '../model/text.js';
import type { Instant } from '../model/values.js';
import type { Fleet } from '../rules/fleet.js';
import type { ScanOptions } from './options.js';
import { isListed } from './select.js';

/** The effects of the plans among the targets. Where flags hide them all there is no list, since an empty one says that nothing changes. */
export function listedEffects(
  fleet: Fleet,
  now: Instant,
  options: ScanOptions,
): { effects?: Effect[]; hidden?: Notice } {
  const all = effectsOfApply(fleet.forecasts(), now, options.effectDays);
  const effects = all.filter((effect) => isListed(options, effect));
  if (effects.length === all.length) return { effects };
  const flag = options.addresses?.length ? '--address' : '--shard';
  const message = `The plan has effects on ${count(all.length - effects.length, 'resource')} that ${flag} leaves out.`;
  return { ...(effects.length > 0 && { effects }), hidden: { message } };
}
