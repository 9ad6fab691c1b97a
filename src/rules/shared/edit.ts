import { listOf } from '../../model/text.js';
import type { FieldChange } from '../../model/values.js';
import { refusalOf } from '../../sources/terraform/choices.js';
import { isIgnored } from '../../kinds/effective.js';
import type { Repair } from '../../model/finding.js';
import type { Subject } from '../../model/subject.js';
import { attributeName } from '../../state/attributes.js';
import type { Verdict } from '../rule.js';

/** A configuration repair where schedfix can edit the value. Otherwise the same fix as advice. */
export function editOrAdvise(
  subject: Subject,
  repair: Omit<Repair, 'target'>,
): Pick<Verdict, 'repairs' | 'advice'> {
  const advise = (reason?: string): { advice: string } => ({
    advice: [repair.summary, ...(repair.notes ?? []), reason].filter(Boolean).join(' '),
  });
  const ignored = repair.changes.find(({ field }) => isIgnored(subject, field));
  if (ignored) {
    const name = attributeName(subject.tool, subject.kind, ignored.field);
    return advise(`The edit has no effect while changes to ${name} are ignored.`);
  }
  // Whether a Pulumi program's value can be edited shows only when the edit is drafted, so the advice stays.
  if (subject.project?.isEditable && !repair.ignore)
    return { ...advise(), repairs: [{ target: 'configuration', ...repair }] };
  if (!subject.block) return advise();
  const refusal = refusalOf(subject, repair.changes, repair.ignore);
  if (refusal === undefined) return { repairs: [{ target: 'configuration', ...repair }] };
  return lacksInput(subject, repair.changes)
    ? { advice: `${refusal} In the module's source: ${advise().advice}` }
    : advise(refusal);
}

/** Whether a change needs an input that the resource's downloaded module does not have. */
export function lacksInput({ origins }: Subject, changes: readonly FieldChange[]): boolean {
  return changes.some(({ field }) => origins?.[field]?.lacksInput);
}

/** Changes as a person would make them in the source, such as `set max_size to 9 and unset end_time`. */
export function byHand(
  { tool, kind }: Subject,
  changes: readonly Pick<FieldChange, 'field' | 'to'>[],
): string {
  const edits = changes.map(({ field, to }) => {
    const argument = attributeName(tool, kind, field);
    return to === null ? `unset ${argument}` : `set ${argument} to ${JSON.stringify(to)}`;
  });
  return listOf(edits);
}
