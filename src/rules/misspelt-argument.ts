import { isActionKind, KINDS } from '../kinds/index.js';
import { describeUnread } from '../model/block.js';
import type { Subject } from '../model/subject.js';
import { attributeName, fieldAttributes } from '../state/attributes.js';
import { defineRule, type Verdict } from './rule.js';

function misspeltKeys({ tool, kind, origins }: Subject): Verdict[] {
  if (!isActionKind(kind)) return [];
  return fieldAttributes(kind).flatMap(([field]) => {
    const { written, expected } = origins?.[field]?.misspelling ?? {};
    if (written === undefined || expected === undefined) return [];
    return {
      field,
      message: `The key "${written}" is never read. The module looks for "${expected}".`,
      consequence: `Terraform drops it without an error, so its value never becomes the ${attributeName(tool, kind, field)}.`,
      advice: `Rename it to ${expected}, or remove it if the schedule runs as it should. Once read, it can change the runs.`,
    };
  });
}

function droppedSchedules({ unreadSchedules = [] }: Subject): Verdict[] {
  return unreadSchedules.map((unread) => ({
    field: null,
    about: unread.path.join('.'),
    origin: unread.position,
    message: describeUnread(unread),
    consequence: 'No scheduled action is made from it, so none of its runs happens.',
    advice:
      "Check the module's name for it, and that this version has one. If it has none, declare the actions beside the module.",
  }));
}

export default defineRule({
  id: 'misspelt-argument',
  title: 'A key given to a module is never read',
  severity: 'warning',
  kinds: KINDS,
  preApply: true,
  judge: (subject) => [...misspeltKeys(subject), ...droppedSchedules(subject)],
});
