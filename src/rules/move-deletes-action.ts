import { isLost } from '../forecast/forecast.js';
import { ACTION_KINDS, standsAlone } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import type { Notice } from '../model/results.js';
import type { Action } from '../model/subject.js';
import type { Fleet } from './fleet.js';
import { defineRule } from './rule.js';
import { releaseCure, renameCure } from './shared/move.js';
import { parentWord, toolWords } from './shared/words.js';

/**
 * Whether a scanned state that also has the destroyed action is the plan's own state, or another root's. That can be unclear: a
 * plan does not name its state, and a root that was split off keeps its addresses.
 */
function ownerOf(other: Action, deleted: Action, fleet: Fleet): 'plan' | 'another' | 'unclear' {
  if (!fleet.addressesIn(deleted.source).prior.has(other.address)) return 'another';
  if (other.tool === 'pulumi' || other.isRemoved) return 'plan';
  if (deleted.isRemoved && other.block) return 'another';
  const parent = fleet.parentOf(deleted);
  if (parent?.source !== deleted.source || !parent.stored) return 'unclear';
  // The plan's own state also holds the group or target that the plan has found in it.
  return fleet.parentOf(other)?.source === other.source ? 'unclear' : 'another';
}

/** A notice for each state that was assumed to be a plan's own, but may be the new owner of an action that the plan destroys. */
export function unclearOwners(fleet: Fleet): Notice[] {
  const messages = fleet
    .forecasts()
    .flatMap(({ isPlanned, members }) => (isPlanned ? members.filter(isLost) : []))
    .flatMap(({ subjects, prior }) =>
      subjects.flatMap((other) =>
        prior && other.stored && !other.planned && ownerOf(other, prior, fleet) === 'unclear'
          ? `${other.source} was taken to be the state of ${prior.source}. If it is another root's, that apply deletes actions that it manages. Scan it with its configuration, or scan its plan, to settle that.`
          : [],
      ),
    );
  return unique(messages).map((message) => ({ message }));
}

/** An action that the plan creates under the same name, on what may turn out to be the same group or target. */
function possibleSuccessorOf(deleted: Action, fleet: Fleet): Action | undefined {
  const names: Readonly<Record<string, string>> = deleted.identity ?? {};
  return fleet.unplacedIn(deleted.source).find((other) => {
    const { kind, address, knownNames = {} } = other;
    const parent = fleet.parentOf(other);
    // AWS refuses a new group whose name is taken, so a new group is a different one. A scalable target can be registered twice.
    const isOnNewGroup = parent?.kind === 'group' && parent.planned === 'create';
    const isAlike =
      'name' in knownNames && Object.entries(knownNames).every(([key, name]) => names[key] === name);
    return kind === deleted.kind && address !== deleted.address && isAlike && !isOnNewGroup;
  });
}

/** The resource that is to manage the action afterwards, from the same plan if one is. */
function successorOf(deleted: Action, subjects: readonly Action[], fleet: Fleet): Action | undefined {
  const successors = subjects.filter(
    (other) => other.planned ?? (other.stored && ownerOf(other, deleted, fleet) === 'another'),
  );
  return successors.find(({ source }) => source === deleted.source) ?? successors[0];
}

export default defineRule({
  id: 'move-deletes-action',
  title: 'A plan destroys an action that is meant to stay',
  severity: 'error',
  kinds: ACTION_KINDS,
  allowsSecrets: true,
  preApply: true,
  reachesDeleted: true,
  judge(deleted, { fleet }) {
    if (!deleted.isDeleted) return null;
    const { nameInAws: name, subjects } = fleet.forecastOf(deleted).memberFor(deleted);
    if (!isLost({ subjects, prior: deleted })) return null;
    const { apply } = toolWords(deleted);
    const destroys = `This ${apply} destroys the action ${JSON.stringify(name)}`;
    const successor = successorOf(deleted, subjects, fleet);
    if (!successor) {
      const possible = possibleSuccessorOf(deleted, fleet);
      if (!possible) return null;
      const place = standsAlone(deleted.kind) ? 'schedule group' : parentWord(deleted);
      return {
        severity: 'warning',
        field: null,
        message: `${destroys}, and creates ${possible.address} under that name, on a ${place} that is known only after the ${apply}.`,
        consequence: `If that is the same ${place}, the destroy can delete the new action, which then never runs.`,
        ...renameCure(deleted, possible, fleet),
      };
    }

    const consequence = `AWS knows an action by its name, so the destroy deletes it for both. The ${apply} succeeds, and the action no longer runs.`;
    const isInPlan = successor.source === deleted.source;
    if (
      deleted.kind === 'scheduler-schedule' &&
      isInPlan &&
      successor.planned === 'create' &&
      successor.address !== deleted.address
    )
      return {
        field: null,
        message: `${destroys}, and creates it as ${successor.address}.`,
        consequence: `Scheduler refuses a name that is taken, so the ${apply} fails if the create comes first. ${deleted.tool === 'pulumi' ? 'Pulumi always creates first.' : 'The destroy still goes through, and the schedule no longer runs.'}`,
        ...renameCure(deleted, successor, fleet),
      };
    if (isInPlan && successor.address === deleted.address)
      return {
        field: null,
        message: `${destroys} after creating its replacement, which has the same name.`,
        consequence,
        ...(deleted.tool === 'pulumi'
          ? { advice: 'Add this to its options, and preview again:', snippet: 'deleteBeforeReplace: true' }
          : {
              advice:
                successor.planned === 'create'
                  ? 'Take create_before_destroy out of its lifecycle block, and out of those of the resources that depend on it.'
                  : `It is a deposed object from an earlier apply. Apply a second time straight afterwards, which creates it again.`,
            }),
      };
    if (!isInPlan || successor.planned !== 'create')
      return {
        field: null,
        message: `${destroys}, which ${successor.address}${isInPlan ? '' : ` in ${successor.source}`} also manages.`,
        consequence,
        ...releaseCure(deleted, fleet),
      };
    return {
      field: null,
      message: `${destroys}, and creates it as ${successor.address}.`,
      consequence:
        deleted.tool === 'pulumi'
          ? `Pulumi creates first. ${consequence}`
          : 'The two calls race, and AWS knows an action by its name. If the destroy comes last, the apply succeeds and the action no longer runs.',
      ...renameCure(deleted, successor, fleet),
    };
  },
});
