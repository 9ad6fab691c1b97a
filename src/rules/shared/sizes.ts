import { effectiveSizes } from '../../kinds/effective.js';
import type { ActionKind } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import { SIZE_FIELDS, type SizeField } from '../../model/values.js';

/** The sizes that are 0 only because the configuration omits them. */
export function implicitZeros(action: Subject<ActionKind>): SizeField[] {
  const sizes = effectiveSizes(action);
  return SIZE_FIELDS.filter((field) => action.declared[field] === 'omitted' && sizes[field] === 0);
}
