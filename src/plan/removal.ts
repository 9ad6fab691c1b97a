// The steps that remove an action, and the obstacles to them.
import type { Obstacle } from '../change/hold-back.js';
import { isFree, liveRef, mergeGuards, rulesAndNotes, type Intent } from '../change/intent.js';
import { connected, groupBy, unique } from '../model/collections.js';
import type { EditGroup } from '../model/edits.js';
import { removesAction, type DeleteActionStep, type Entry, type RemoveResourceStep } from '../model/plan.js';
import type { ScannedState } from '../model/scanned.js';
import type { Action, Subject } from '../model/subject.js';
import { compareText, listOf } from '../model/text.js';
import { whyNotRemovable } from '../state/excerpts.js';
import { whyIrreversible } from '../steps/delete-action/reverse.js';
import { besideOf } from './aws-step.js';
import type { PlanContext } from './context.js';

const NOT_ASKED = 'AWS was not asked. If it still has the action, that stays there with no owner.';

/** `null` where AWS has nothing to delete. */
export function deleteStep(
  action: Action,
  intents: readonly Intent[],
  context: PlanContext,
): DeleteActionStep | null {
  if (action.live.status !== 'found') return null;
  const before = action.live.values;
  const irreversible = whyIrreversible(action.kind, before, context.now);
  const priorFaults = unique(intents.flatMap((intent) => intent.priorFaults ?? []));
  return {
    type: 'delete-action',
    address: action.address,
    ...rulesAndNotes(intents),
    changes: [],
    guards: mergeGuards(intents.flatMap(({ guards }) => guards)),
    ref: liveRef(action),
    before,
    ...besideOf(action, context),
    ...(irreversible && { irreversible }),
    ...(priorFaults.length > 0 && { priorFaults }),
  };
}

/** `null` where the state has nothing to remove. */
export function removeStep(
  action: Action,
  intents: readonly Intent[],
  { liveMode }: PlanContext,
): RemoveResourceStep | null {
  const { address, kind, stored, live } = action;
  // If AWS has nothing to delete, this step carries the deletion's notes.
  const own = intents.filter(({ target }) => target === 'state' || live.status !== 'found');
  if (!stored || own.every(({ target }) => target !== 'state')) return null;
  const { rules, notes } = rulesAndNotes(own);
  return {
    type: 'remove-resource',
    address,
    kind,
    rules,
    notes: live.status === 'unknown' ? [...notes, NOT_ASKED] : notes,
    changes: [],
    guards: [],
    before: stored,
    ...(live.status === 'missing' && liveMode === 'aws' && { missing: liveRef(action) }),
  };
}

/** Obstacles to a removal. Each blocks both the deletion in AWS and the removal from state. */
export function* removalObstacles(
  subject: Subject,
  state: ScannedState,
  { via, liveMode }: PlanContext,
): Generator<Obstacle> {
  const { tool, stored, secret, dependents, live } = subject;
  const way =
    tool === 'pulumi'
      ? 'Remove it from the program, and update.'
      : 'Remove it from the configuration, and apply.';
  if (via === 'state' || via === 'pulumi')
    yield { reason: `--via ${via} removes no action. ${way} Or let schedfix delete it.`, flag: '--via aws' };
  if (secret)
    yield {
      reason: `One of its values is a Pulumi secret, which no rollback could bring back. ${way}`,
      flag: null,
    };
  if (dependents)
    yield {
      reason: `The stack refers to it in ${listOf(dependents)}, and would be invalid without it. ${way}`,
      flag: null,
    };
  if (live.status === 'unknown' && liveMode === 'aws')
    yield { reason: 'AWS did not say whether it still has the action.', flag: null };
  const unfit = stored && whyNotRemovable(state);
  if (unfit) yield { reason: unfit, flag: null };
}

/** Why the source of an action that is to be removed would keep that action. */
function sourceObstacles(
  own: readonly Intent[],
  editOf: ReadonlyMap<Intent, EditGroup<Intent>>,
  { writeConfig }: PlanContext,
): Obstacle[] {
  const source = own.find(({ target }) => target === 'configuration');
  const edit = source && editOf.get(source);
  const harm = 'or the next apply would create it again';
  if (source && !isFree(source)) return [];
  if (!edit || 'refusal' in edit)
    return [{ reason: `It must leave its source too, ${harm}, and that edit cannot be made.`, flag: null }];
  return writeConfig || edit.steps.length === 0
    ? []
    : [{ reason: `It must leave its source too, ${harm}.`, flag: '--write-config' }];
}

/** A repair removes an action from the source, the state and AWS, or from none. Returns the intents and the remaining edits. */
export function allOrNone(
  intents: readonly Intent[],
  context: PlanContext,
): { intents: Intent[]; edits: EditGroup<Intent>[] } {
  const editOf = new Map(context.edits.flatMap((edit) => edit.requests.map((request) => [request, edit])));
  const ties = (intent: Intent): unknown[] =>
    [intent.removes && intent.subject, editOf.get(intent)].filter(Boolean);
  const held = new Map<Intent, Intent>();
  for (const together of connected(intents, ties)) {
    const removals = together.filter(({ removes }) => removes);
    const bySubject = [...groupBy(removals, ({ subject }) => subject).values()];
    const inWay = removals.flatMap(({ obstacles }) => obstacles);
    const obstacles = [...inWay, ...bySubject.flatMap((own) => sourceObstacles(own, editOf, context))];
    for (const intent of obstacles.length > 0 ? together : []) {
      const edit = editOf.get(intent);
      // An edit that is refused, or lacks only `--write-config`, is held back later with its own reason.
      if (edit && ('refusal' in edit || inWay.length === 0)) continue;
      held.set(intent, { ...intent, obstacles: [...intent.obstacles, ...obstacles] });
    }
  }
  return {
    intents: intents.map((intent) => held.get(intent) ?? intent),
    edits: context.edits.filter(({ requests }) => !requests.some((request) => held.has(request))),
  };
}

/** Joins a state and the files that an action is removed from into one unit, so that they are written and undone together. */
export function withRemovalUnits(entries: readonly Entry[], edits: readonly EditGroup<Intent>[]): Entry[] {
  const statesOf = new Map<string, string[]>();
  for (const { file, requests } of edits.flatMap((edit) => ('steps' in edit ? edit.steps : []))) {
    const states = requests.flatMap(({ removes, subject }) => (removes ? subject.source : []));
    statesOf.set(file, [...(statesOf.get(file) ?? []), ...states]);
  }
  const ties = ({ source, unit = source }: Entry): string[] => [
    source,
    unit,
    ...(statesOf.get(source) ?? []),
  ];
  const unitOf = new Map<Entry, string>();
  for (const together of connected(entries, ties).filter((some) => some.some(removesAction))) {
    const [name = ''] = together.map(({ source }) => source).sort(compareText);
    for (const entry of together) unitOf.set(entry, name);
  }
  return entries.map((entry) => (unitOf.has(entry) ? { ...entry, unit: unitOf.get(entry) } : entry));
}
