// A migration's changes to actions that share a group, a target or a source edit go into the plan together or not at all.
import { holdTogether, type Obstacle } from '../change/hold-back.js';
import { positionOf } from '../model/block.js';
import { connected, groupBy, unique } from '../model/collections.js';
import type { EditGroup } from '../model/edits.js';
import type { Entry, HeldBack, PendingEdit } from '../model/plan.js';
import type { ScannedState } from '../model/scanned.js';
import type { Action } from '../model/subject.js';
import { compareText } from '../model/text.js';
import { touches } from '../model/values.js';
import { stateEntries } from '../plan/assemble.js';
import { planConfiguration } from '../plan/configuration-entries.js';
import { isFree, type Intent } from '../change/intent.js';
import type { PlanContext } from '../plan/context.js';
import { judgeIntents } from '../plan/objections.js';
import { withObstacles } from '../plan/obstacles.js';
import { attributeName } from '../state/attributes.js';
import { guessObstacle, type GuessNamer } from './guessed.js';
import type { Intents } from './intents.js';
import type { Proposal } from './proposal.js';

export interface MigrationContext extends PlanContext {
  readonly allowsUnedited: boolean;
  readonly flagsNamingGuess: GuessNamer;
}

export interface Assembled {
  readonly entries: Entry[];
  readonly heldBack: HeldBack[];
  readonly pendingEdits: PendingEdit[];
  /** The proposals that nothing holds back. */
  readonly accepted: Proposal[];
  /** The name of the unit that each source is in, be it planned or held back. */
  readonly unitOf: (source: string) => string;
}

interface CandidateUnit extends Intents {
  readonly edit: EditGroup<Intent> | undefined;
}

/** Whether the plan itself changes an action in its state, and in AWS if it is there. */
function isWritten({ action, changes, end }: Proposal, { via }: Pick<PlanContext, 'via'>): boolean {
  return via !== 'source' && (end?.isRemoved ? action.stored !== null : changes.length > 0);
}

/** Under `--via pulumi`, refuses a change that no update would make: Pulumi sends only the values that the program states. */
function pulumiObstacles(
  { proposal: { action, changes }, source }: Intents,
  { via }: MigrationContext,
): Obstacle[] {
  if (via !== 'pulumi' || action.tool !== 'pulumi') return [];
  const unsent = changes.find(({ field, to }) => to === null || !touches(source?.changes ?? [], field));
  if (!unsent) return [];
  const name = attributeName(action.tool, action.kind, unsent.field);
  return [{ reason: `No update by Pulumi would make this change to ${name}.`, flag: '--via aws' }];
}

function undoing({ tool }: Action): string {
  return `next ${tool === 'pulumi' ? 'update' : 'apply'} would undo it`;
}

function whyUnedited(action: Action, refusal: string, via: MigrationContext['via']): string {
  if (via === 'source') return `Its source cannot be edited. ${refusal}`;
  const harm =
    via === 'pulumi' && action.tool === 'pulumi'
      ? 'Pulumi deploys what the source says, and that cannot be edited.'
      : `The ${undoing(action)}, since its source cannot be edited.`;
  return `${harm} ${refusal}`;
}

/** No flag lifts this refusal: `--allow unedited-source` permits a write to AWS, and AWS has the change already. */
function whyOwed(action: Action, refusal: string): string {
  return `AWS has the change, and the ${undoing(action)}, since its source cannot be edited. ${refusal}`;
}

/** Checking a Pulumi edit runs the program, so `--allow unedited-source` without `--write-config` leaves edits to the user. */
function unlessLeft(
  edit: CandidateUnit['edit'],
  { action, owed, changes }: Proposal,
  context: MigrationContext,
): CandidateUnit['edit'] {
  const isLeft =
    action.tool === 'pulumi' &&
    context.allowsUnedited &&
    !context.writeConfig &&
    owed.length === 0 &&
    changes.length > 0;
  if (!isLeft || !edit || 'refusal' in edit || edit.steps.length === 0) return edit;
  return { requests: edit.requests, byHand: edit.byHand, refusal: 'It is left to you.' };
}

function editObstacles(
  { proposal: { action, owed }, source }: Intents,
  edit: CandidateUnit['edit'],
  { writeConfig, flagsNamingGuess, via, ...context }: MigrationContext,
): Obstacle[] {
  if (!edit) return [];
  // Only a change of value may be left to the user, because a later scan can tell that such an edit is still missing.
  const mayBeLeft = via !== 'source' && Boolean(source?.changes.length) && !source?.ignore;
  const allowsUnedited = context.allowsUnedited && mayBeLeft;
  if ('refusal' in edit) {
    const flags = flagsNamingGuess(action);
    if (flags.length > 0 && (!allowsUnedited || owed.length > 0))
      return [guessObstacle(action, via === 'source' ? flags : [...flags, '--write-config'])];
    if (owed.length > 0) return [{ reason: whyOwed(action, edit.refusal), flag: null }];
    const reason = whyUnedited(action, edit.refusal, via);
    return allowsUnedited ? [] : [{ reason, flag: mayBeLeft ? '--allow unedited-source' : null }];
  }
  const reason =
    owed.length > 0
      ? `AWS has the change and its configuration does not, so the ${undoing(action)}.`
      : `Its configuration must change too, or the ${undoing(action)}.`;
  const aside = allowsUnedited ? ' That edit can be made, so --allow unedited-source does not apply.' : '';
  return writeConfig || edit.steps.length === 0 ? [] : [{ reason: reason + aside, flag: '--write-config' }];
}

/** The proposals in write order, each with its obstacles. */
function toCandidates(
  all: readonly Intents[],
  states: readonly ScannedState[],
  context: MigrationContext,
): CandidateUnit[] {
  const editOf = new Map(context.edits.flatMap((edit) => edit.requests.map((request) => [request, edit])));
  const stateOf = new Map(states.map((state) => [state.source, state]));
  // If one action's end state is unknown, its whole group or target cannot be judged.
  const unknown = new Set(all.flatMap(({ proposal }) => (proposal.end ? [] : proposal.forecast)));
  const judged = judgeIntents(
    all.flatMap(({ proposal, aws }) =>
      unknown.has(proposal.forecast) || !isWritten(proposal, context) ? [] : aws,
    ),
    context,
  );
  const intentsFor = new Map(all.map((intents) => [intents.aws, intents]));
  const ordered = unique([...judged.keys(), ...intentsFor.keys()]).flatMap(
    (aws) => intentsFor.get(aws) ?? [],
  );
  return ordered.map((intents) => {
    const { proposal, source } = intents;
    const edit = unlessLeft(source ? editOf.get(source) : undefined, proposal, context);
    const state = stateOf.get(proposal.action.source);
    const write = judged.get(intents.aws) ?? intents.aws;
    // Report now any obstacle that would block a later pause on its day.
    const isDue =
      isWritten(proposal, context) || (context.via !== 'source' && Boolean(proposal.end?.waiting));
    const { obstacles } = state && isDue ? withObstacles(write, state, context) : write;
    const others = [...pulumiObstacles(intents, context), ...editObstacles(intents, edit, context)];
    const met = source?.changes.filter((change) => edit && 'steps' in edit && edit.met?.has(change)) ?? [];
    const declaredAlready = unique([...(write.declaredAlready ?? []), ...met.map(({ field }) => field)]);
    return { edit, ...intents, aws: { ...write, declaredAlready, obstacles: [...obstacles, ...others] } };
  });
}

function draftedEdits(some: readonly CandidateUnit[]): EditGroup<Intent>[] {
  return unique(some.flatMap(({ edit }) => (edit && 'steps' in edit ? edit : [])));
}

/** A preview checks a value that a Pulumi source only seems to have, before AWS is written. `--via pulumi` previews anyway. */
function editEntries(free: readonly CandidateUnit[], context: MigrationContext): Entry[] {
  const isChecked = context.via !== 'pulumi' && free.some(({ proposal }) => isWritten(proposal, context));
  const groups = draftedEdits(free).map((group) =>
    isChecked && 'steps' in group ? { ...group, steps: [...group.steps, ...(group.checks ?? [])] } : group,
  );
  // Safe without `--write-config`: candidates with an edit are then held back already, so only checks are left.
  return planConfiguration([], groups, { ...context, writeConfig: true }).entries;
}

/** Without `--write-config`, also shows the edits that the flag would make. */
function heldBackOf(together: readonly CandidateUnit[], context: MigrationContext): HeldBack[] {
  const writes = holdTogether(together.map(({ aws }) => aws));
  const flag = writes[0]?.flag ?? null;
  if (context.writeConfig || flag === null) return writes;
  const previews = planConfiguration([], draftedEdits(together), context).heldBack;
  return [
    ...writes,
    ...previews.flatMap((held) => ((held.edit ?? held.valueEdits) ? { ...held, flag } : [])),
  ];
}

function pendingEditsOf({ proposal: { action }, source, edit }: CandidateUnit): PendingEdit[] {
  if (!source || !edit || !('refusal' in edit)) return [];
  return source.changes.map((change) => {
    const position = action.programPosition ?? action.origin;
    return {
      source: action.source,
      address: action.address,
      argument: attributeName(action.tool, action.kind, change.field),
      ...change,
      ...(position && { position: positionOf(position) }),
      ...edit.byHand?.get(change),
      ...(action.origins?.[change.field]?.lacksInput && { module: action.download }),
    };
  });
}

/** Marks the writes whose edit is left to a person, so that a later scan can tell from the journal. */
function withUnedited(entry: Entry, pending: ReadonlyMap<string, readonly PendingEdit[]>): Entry {
  if (entry.type !== 'state') return entry;
  const steps = entry.steps.map((step) => {
    if (step.type !== 'put-action') return step;
    const unedited = pending.get(`${entry.source} ${step.address}`)?.map(({ field }) => field);
    return unedited ? { ...step, unedited } : step;
  });
  return { ...entry, steps };
}

function sourcesOf({ proposal, edit }: CandidateUnit): string[] {
  const steps = edit && 'steps' in edit ? [...edit.steps, ...(edit.checks ?? [])] : [];
  return [proposal.action.source, ...steps.map(({ file }) => file)];
}

export function assembleUnits(
  all: readonly Intents[],
  states: readonly ScannedState[],
  context: MigrationContext,
): Assembled {
  const candidates = toCandidates(all, states, context);
  // An edit that only catches up with AWS changes no run, so it is not tied to the other actions of its group or target.
  const isOnlyEdit = ({ owed, objections }: Proposal): boolean => owed.length > 0 && objections.length === 0;
  const ties = ({ proposal, edit }: CandidateUnit): unknown[] => [
    isOnlyEdit(proposal) ? proposal : proposal.forecast,
    ...(edit && 'steps' in edit ? [edit] : []),
  ];
  const held = connected(candidates, ties).filter((together) => together.some(({ aws }) => !isFree(aws)));
  const isHeld = new Set(held.flat());
  const free = candidates.filter((candidate) => !isHeld.has(candidate));

  const unitNames = new Map<string, string>();
  for (const unit of connected(candidates, (candidate) => [...ties(candidate), ...sourcesOf(candidate)])) {
    const [name = ''] = unit.map(({ proposal }) => proposal.action.source).sort(compareText);
    for (const source of unit.flatMap(sourcesOf)) unitNames.set(source, name);
  }
  const unitOf = (source: string): string => unitNames.get(source) ?? source;

  const entries = [
    ...stateEntries(
      free.flatMap(({ proposal, aws, state }) => (isWritten(proposal, context) ? [aws, state] : [])),
      states,
      context,
    ),
    ...editEntries(free, context),
  ];
  const pendingEdits = free.flatMap(pendingEditsOf);
  const pending = groupBy(pendingEdits, ({ source, address }) => `${source} ${address}`);
  return {
    entries: entries.map((entry) => ({ ...withUnedited(entry, pending), unit: unitOf(entry.source) })),
    heldBack: held.flatMap((together) => heldBackOf(together, context)),
    pendingEdits,
    accepted: free.map(({ proposal }) => proposal),
    unitOf,
  };
}
