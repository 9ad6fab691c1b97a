import { editBlock } from '../../declared/edit.js';
import type { Repair } from '../../model/finding.js';
import type { Subject } from '../../model/subject.js';
import type { Verdict } from '../rule.js';

/** A configuration repair where the block can be edited safely, else the same cure as advice. */
export function editOrAdvise(
  subject: Subject,
  repair: Omit<Repair, 'target'>,
): Pick<Verdict, 'repairs' | 'advice'> {
  const edit = subject.block && editBlock(subject.block, subject.kind, repair.changes);
  if (edit && 'text' in edit) return { repairs: [{ target: 'configuration', ...repair }] };
  return { advice: [repair.summary, ...(repair.notes ?? []), edit?.refusal].filter(Boolean).join(' ') };
}
