// A repair under `--via source`: only the edits are made, and only where the provider will carry them out safely.
import { byApply, removalByApply } from '../change/by-apply.js';
import type { ActionChange } from '../change/change.js';
import { mergeChanges, type Intent } from '../change/intent.js';
import { isAction } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import type { RuleId } from '../model/finding.js';
import { touches, type Instant } from '../model/values.js';

const NO_EDIT = { reason: 'No edit of the source makes this repair.', flag: '--via aws' };

export function forSourceAlone(intents: readonly Intent[], allow: readonly RuleId[], now: Instant): Intent[] {
  const edits = groupBy(
    intents.filter(({ target }) => target === 'configuration'),
    ({ subject }) => subject,
  );
  return intents.flatMap((intent) => {
    const { subject, target, rule, changes, obstacles, notes = [] } = intent;
    if (target !== 'configuration') {
      const isLeftToApply = edits
        .get(subject)
        ?.some((edit) => edit.rule === rule && changes.every(({ field }) => touches(edit.changes, field)));
      return isLeftToApply ? [] : { ...intent, obstacles: [...obstacles, NO_EDIT] };
    }
    if (!isAction(subject) || changes.length === 0) return intent;
    const applied = byApply(
      subject,
      changes,
      now,
      allow.some((id) => id === rule),
    );
    // A repair's --allow names its rule.
    const harms = applied.obstacles.map((harm) =>
      harm.flag === '--allow skipped-run' ? { ...harm, flag: `--allow ${String(rule)}` } : harm,
    );
    return { ...intent, obstacles: [...obstacles, ...harms], notes: [...notes, ...applied.notes] };
  });
}

/** What the next apply does in AWS, once these edits are made. */
export function changesByApply(edits: readonly Intent[], now: Instant): ActionChange[] {
  return [...groupBy(edits, ({ subject }) => subject)].flatMap(([subject, own]) => {
    if (!isAction(subject)) return [];
    if (own.some(({ removes }) => removes)) return removalByApply(subject, now) ?? [];
    return byApply(subject, mergeChanges(own.flatMap(({ changes }) => changes)), now, true).update ?? [];
  });
}
