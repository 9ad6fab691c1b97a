import type { OperationSpec } from './operation.js';

export const remove: OperationSpec<true> = {
  takesEnded: true,
  fields: () => [],
  overwrites: () => [],
  apply: (draft) => ({ ...draft, isRemoved: true }),
};
