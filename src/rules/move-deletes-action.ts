import { isLost, memberName } from '../forecast/forecast.js';
import type { Action } from '../model/subject.js';
import type { Fleet } from './fleet.js';
import { defineRule } from './rule.js';
import { releaseCure, renameCure } from './shared/move.js';
import { toolWords } from './shared/words.js';

/** A state that is scanned beside its own plan still has the action, under the same address, and is no new owner. */
function isOwnState(other: Action, deleted: Action, fleet: Fleet): boolean {
  if (!fleet.addressesIn(deleted.source).displaced.has(other.address)) return false;
  const parent = fleet.parentOf(deleted);
  // The plan's own state would also hold the group or target that the plan has found in it.
  const planHoldsParent = parent?.source === deleted.source && parent.stored !== null;
  return (
    other.tool === 'pulumi' ||
    other.isRemoved === true ||
    !planHoldsParent ||
    fleet.parentOf(other)?.source === other.source
  );
}

/** The resource that is to manage the action afterwards, from the same plan if one is. */
function heirOf(deleted: Action, subjects: readonly Action[], fleet: Fleet): Action | undefined {
  const heirs = subjects.filter(
    (other) => other.planned ?? (other.stored && !isOwnState(other, deleted, fleet)),
  );
  return heirs.find(({ source }) => source === deleted.source) ?? heirs[0];
}

export default defineRule({
  id: 'move-deletes-action',
  title: 'A plan destroys an action that is meant to stay',
  severity: 'error',
  kinds: ['group-schedule', 'target-action'],
  allowsSecrets: true,
  preApply: true,
  reachesDeleted: true,
  judge(deleted, { fleet }) {
    if (!deleted.isDeleted) return null;
    const name = memberName(deleted);
    const { subjects = [] } = fleet.forecastOf(deleted).members.find((member) => member.name === name) ?? {};
    const heir = isLost({ subjects, displaced: deleted }) && heirOf(deleted, subjects, fleet);
    if (!heir) return null;

    const { apply } = toolWords(deleted);
    const destroys = `This ${apply} destroys the action ${JSON.stringify(name)}`;
    const consequence = `AWS knows an action by its name, so the destroy deletes it for both. The ${apply} succeeds, and the action no longer runs.`;
    const isInPlan = heir.source === deleted.source;
    if (isInPlan && heir.address === deleted.address)
      return {
        field: null,
        message: `${destroys} after creating its replacement, which has the same name.`,
        consequence,
        ...(deleted.tool === 'pulumi'
          ? { advice: 'Add this to its options, and preview again:', snippet: 'deleteBeforeReplace: true' }
          : {
              advice:
                heir.planned === 'create'
                  ? 'Take create_before_destroy out of its lifecycle block, and out of those of the resources that depend on it.'
                  : `It is a deposed object from an earlier apply. Apply a second time straight afterwards, which creates it again.`,
            }),
      };
    if (!isInPlan || heir.planned !== 'create')
      return {
        field: null,
        message: `${destroys}, which ${heir.address}${isInPlan ? '' : ` in ${heir.source}`} also manages.`,
        consequence,
        ...releaseCure(deleted, fleet),
      };
    return {
      field: null,
      message: `${destroys}, and creates it as ${heir.address}.`,
      consequence:
        deleted.tool === 'pulumi'
          ? `Pulumi creates first. ${consequence}`
          : 'The two calls race, and AWS knows an action by its name. If the destroy comes last, the apply succeeds and the action no longer runs.',
      ...renameCure(deleted, heir, fleet),
    };
  },
});
