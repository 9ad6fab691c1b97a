import { liveSpec } from '../../kinds/index.js';
import { SIZE_FIELDS, type SizeField } from '../../model/values.js';
import type { OperationSpec } from './operation.js';

/** In decimals, since `Math.ceil(50 * 1.1)` is 56. */
function timesRoundedUp(size: number, factor: number): number {
  const [whole = '', fraction = ''] = String(factor).split('.');
  const unit = 10n ** BigInt(fraction.length);
  return Number((BigInt(size) * BigInt(whole + fraction) + unit - 1n) / unit);
}

export const scale: OperationSpec<Partial<Record<SizeField, number>>> = {
  isRelative: true,
  fields: (factors, _, kind) =>
    SIZE_FIELDS.filter((field) => factors[field] !== undefined && liveSpec(kind).editable.includes(field)),
  overwrites: () => [],
  apply(draft, factors) {
    const sizes = SIZE_FIELDS.map((field) => {
      const size = draft.values[field];
      return [field, size && timesRoundedUp(size, factors[field] ?? 1)] as const;
    });
    return { ...draft, values: { ...draft.values, ...Object.fromEntries(sizes) } };
  },
};
