// Migrants that share a group, a target or an edit go into the plan together or not at all.
import { connected, groupBy, unique } from '../model/collections.js';
import type { EditGroup } from '../model/edits.js';
import type { Entry, HeldBack, PendingEdit } from '../model/plan.js';
import type { ScannedState } from '../model/scanned.js';
import type { Action } from '../model/subject.js';
import { compareText } from '../model/text.js';
import { touches } from '../model/values.js';
import { assemble } from '../plan/assemble.js';
import { planConfiguration } from '../plan/configuration-entries.js';
import { holdBack, type Intent, type Obstacle, type PlanContext } from '../plan/intent.js';
import { attributeName } from '../state/attributes.js';
import type { Intents } from './intents.js';

export interface MigrationContext extends PlanContext {
  readonly allowsUnedited: boolean;
  /** For each state whose inputs were guessed, the flags that name them. */
  readonly guesses: ReadonlyMap<string, readonly string[]>;
}

export interface Assembled {
  readonly entries: Entry[];
  readonly heldBack: HeldBack<'migration'>[];
  readonly pendingEdits: PendingEdit[];
  /** The name of the unit that each source is in, be it planned or held back. */
  readonly unitOf: (source: string) => string;
}

interface Candidate extends Intents {
  readonly edit: EditGroup<Intent> | undefined;
  readonly obstacles: readonly Obstacle[];
}

/** An update sends only the values that its program states. */
function toPulumi({ migrant: { action, changes }, source }: Intents, { via }: MigrationContext): Obstacle[] {
  if (via !== 'pulumi' || action.tool !== 'pulumi') return [];
  const unsent = changes.find(({ field, to }) => to === null || !touches(source?.changes ?? [], field));
  if (!unsent) return [];
  const name = attributeName(action.tool, action.kind, unsent.field);
  return [{ reason: `No update by Pulumi would make this change to ${name}.`, flag: '--via aws' }];
}

function whyUnedited({ tool }: Action, refusal: string, via: MigrationContext['via']): string {
  if (tool !== 'pulumi') return `The next apply would undo it, since its source cannot be edited. ${refusal}`;
  return via === 'pulumi'
    ? 'Pulumi deploys what the program says, so you must edit that first.'
    : 'The next update would undo it, unless you edit the program.';
}

function toSource(
  action: Action,
  edit: Candidate['edit'],
  { writeConfig, allowsUnedited, guesses, via }: MigrationContext,
): Obstacle[] {
  if (!edit) return [];
  if ('refusal' in edit) {
    const flags = guesses.get(action.source) ?? [];
    if (flags.length > 0 && !allowsUnedited)
      return [
        {
          reason: 'Its inputs are only guessed, and a guess justifies no edit.',
          flag: [...flags, '--write-config'].join(' '),
        },
      ];
    const reason = whyUnedited(action, edit.refusal, via);
    return allowsUnedited ? [] : [{ reason, flag: '--allow unedited-source' }];
  }
  const reason = 'Its configuration must change too, or the next apply would undo it.';
  return writeConfig || edit.steps.length === 0 ? [] : [{ reason, flag: '--write-config' }];
}

function toCandidates(
  all: readonly Intents[],
  states: readonly ScannedState[],
  context: MigrationContext,
): Candidate[] {
  const editOf = new Map(context.edits.flatMap((edit) => edit.requests.map((request) => [request, edit])));
  // The planner is asked first what it has against each write by itself.
  const writes = all.filter(({ migrant }) => migrant.end).map(({ aws }) => aws);
  const refused = groupBy(
    assemble(writes, states, { ...context, edits: [] }).heldBack,
    ({ source, address }) => `${source} ${address}`,
  );
  return all.map((intents) => {
    const { migrant, source } = intents;
    const edit = source ? editOf.get(source) : undefined;
    const byPlanner = refused.get(`${migrant.action.source} ${migrant.action.address}`) ?? [];
    return {
      ...intents,
      edit,
      obstacles: [
        ...migrant.obstacles,
        ...byPlanner,
        ...toPulumi(intents, context),
        ...toSource(migrant.action, edit, context),
      ],
    };
  });
}

/** Each action's own reasons, or else the action that it waits for. The flags are those that release them all. */
function holdTogether(together: readonly Candidate[], context: MigrationContext): HeldBack<'migration'>[] {
  const flags = together.flatMap(({ obstacles }) => obstacles.map(({ flag }) => flag));
  const flag = flags.includes(null) ? null : unique(flags).join(' ');
  const culprit = together.find(({ obstacles }) => obstacles.length > 0)?.migrant.action;
  const reason = `It shares a group, a target or an edit with ${String(culprit?.address)} in ${String(culprit?.source)}, which is held back.`;
  const writes = together.map(({ aws, obstacles }) => ({
    ...holdBack(aws, obstacles.length > 0 ? obstacles : [{ reason, flag }]),
    flag,
  }));
  // A team that changes AWS only through its pipeline takes the edits from here.
  const edits = unique(
    together.flatMap(({ edit }) => (edit && 'steps' in edit && flag !== null ? edit : [])),
  );
  const previews = context.writeConfig
    ? []
    : planConfiguration([], edits, context).heldBack.filter(({ edit, valueEdits }) => edit ?? valueEdits);
  return [...writes, ...previews.map((preview) => ({ ...preview, flag }))].map((held) => ({
    ...held,
    rule: 'migration',
  }));
}

function pendingEditsOf({ migrant: { action }, source, edit }: Candidate): PendingEdit[] {
  if (!source || !edit || !('refusal' in edit)) return [];
  return source.changes.map((change) => {
    const position = action.programPosition ?? action.origins?.[change.field] ?? action.origin;
    return {
      source: action.source,
      address: action.address,
      argument: attributeName(action.tool, action.kind, change.field),
      ...change,
      ...(position && { position: { file: position.file, line: position.line } }),
    };
  });
}

function sourcesOf({ migrant, edit }: Candidate): string[] {
  return [migrant.action.source, ...(edit && 'steps' in edit ? edit.steps.map(({ file }) => file) : [])];
}

export function assembleUnits(
  all: readonly Intents[],
  states: readonly ScannedState[],
  context: MigrationContext,
): Assembled {
  const candidates = toCandidates(all, states, context);
  const ties = ({ migrant, edit }: Candidate): unknown[] =>
    edit && 'steps' in edit ? [migrant.forecast, edit] : [migrant.forecast];
  const held = connected(candidates, ties).filter((together) =>
    together.some(({ obstacles }) => obstacles.length > 0),
  );
  const isHeld = new Set(held.flat());
  const free = candidates.filter((candidate) => !isHeld.has(candidate));

  const unitNames = new Map<string, string>();
  for (const unit of connected(candidates, (candidate) => [...ties(candidate), ...sourcesOf(candidate)])) {
    const [name = ''] = unit.map(({ migrant }) => migrant.action.source).sort(compareText);
    for (const source of unit.flatMap(sourcesOf)) unitNames.set(source, name);
  }
  const unitOf = (source: string): string => unitNames.get(source) ?? source;

  const edits = unique(free.flatMap(({ edit }) => (edit && 'steps' in edit ? edit : [])));
  const { entries } = assemble(
    free.flatMap(({ aws, state }) => [aws, state]),
    states,
    { ...context, edits },
  );
  return {
    entries: entries.map((entry) => ({ ...entry, unit: unitOf(entry.source) })),
    heldBack: held.flatMap((together) => holdTogether(together, context)),
    pendingEdits: free.flatMap(pendingEditsOf),
    unitOf,
  };
}
