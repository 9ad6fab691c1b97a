import type { Pause } from '../../model/migration.js';
import type { OperationSpec } from './operation.js';

/** A later step may retime the action, so `pausing` finds the new start once all steps are applied. */
export const pause: OperationSpec<Pause> = {
  fields: () => ['startTime'],
  overwrites: (_, { startTime }) => (startTime === null ? [] : ['startTime']),
  apply: (draft, given) => ({ ...draft, pauses: [...draft.pauses, given] }),
};
