// From a run to the plan that undoes it. The journal says what was written, and fresh reads say what is still in place.
import type { Touched, Undoable } from '../../journal/undoable.js';
import { judgeEntries, observe } from '../../look/aws.js';
import type { LookContext } from '../../look/context.js';
import type { Note, UnitPlan } from '../../look/unit.js';
import { toProblem } from '../../model/errors.js';
import { isMigration, removesAction, type Entry } from '../../model/plan.js';
import type { Refusal } from '../../model/results.js';
import { notesOnUnedited, notesOnUnwritten } from '../left-alone.js';
import { editsIn, editsLeft, reverseFile } from './files.js';
import { completedByOthers, exposedPauses, madeAgain } from './others.js';
import { reverseState, type Reversed } from './state.js';

/** The plan that undoes one unit. It has no entries if the whole unit is refused. */
export interface UnitUndo extends UnitPlan {
  readonly refusals: readonly Refusal[];
  readonly notes: readonly Note[];
}

async function reverse(context: LookContext, undoable: Undoable, touched: Touched): Promise<Reversed> {
  const { source, progress, planned } = touched;
  const edits = editsIn(progress.writes, source);
  if (edits.length === 0 && (progress.status === 'rolled-back' || planned?.type === 'configuration'))
    return { entry: null, refusals: [], notes: [] };
  const reversed: Promise<Reversed> =
    edits.length > 0
      ? reverseFile(context, undoable.run, touched, edits).then((entry) => ({
          entry,
          refusals: [],
          notes: [],
        }))
      : reverseState(context, undoable, touched);
  return reversed.catch((error: unknown) => {
    context.options.signal?.throwIfAborted();
    return { entry: null, refusals: [{ source, ...toProblem(error) }], notes: [] };
  });
}

function without(entry: Entry, refusals: readonly Refusal[]): Entry {
  const refused = new Set(
    refusals.flatMap(({ source, address }) => (source === entry.source ? address : [])),
  );
  return entry.type === 'state'
    ? { ...entry, steps: entry.steps.filter((step) => !('address' in step && refused.has(step.address))) }
    : entry;
}

/**
 * The unit of a migration or of a removal is undone whole or not at all. In any other repair, a resource that is refused is left out, and the
 * others go on.
 */
export async function planUndo(
  context: LookContext,
  undoable: Undoable,
  unit: readonly Touched[],
): Promise<UnitUndo> {
  const { run, plan } = undoable;
  const nothing = {
    run: run.run,
    origin: 'rollback',
    entries: [],
    done: [],
    refusals: [],
    notes: [],
  } as const;
  if (unit.every(({ progress }) => progress.status === 'rolled-back')) {
    const refusals = isMigration(plan) ? await madeAgain(context, run, unit) : [];
    return {
      ...nothing,
      refusals,
      entries: refusals.length > 0 ? [] : await editsLeft(context, undoable, unit),
    };
  }

  const reversed: (Reversed & Touched)[] = [];
  for (const touched of unit) reversed.push({ ...touched, ...(await reverse(context, undoable, touched)) });
  const all = reversed.flatMap(({ entry }) => entry ?? []);
  const refusals = reversed.flatMap((one) => one.refusals);
  for (const entry of all) refusals.push(...(await exposedPauses(context, run, entry)));
  if (isMigration(plan) && all.some(({ steps }) => steps.length > 0))
    refusals.push(...(await completedByOthers(unit, plan, context.env)));
  const isWhole =
    isMigration(plan) ||
    unit.some(({ planned }) => planned && removesAction(planned)) ||
    refusals.some(({ address }) => address === undefined);
  if (isWhole && refusals.length > 0) return { ...nothing, refusals };

  const free = all.map((entry) => without(entry, refusals));
  if (!isWhole)
    refusals.push(...judgeEntries(context, free, await observe(context.env, free), true).refusals);
  const notes = reversed.flatMap((one) =>
    [...notesOnUnwritten(one), ...one.notes].map((message) => ({
      source: one.source,
      message,
    })),
  );
  if (isMigration(plan)) notes.push(...(await notesOnUnedited(context, run, unit, plan)));
  return { ...nothing, entries: free.map((entry) => without(entry, refusals)), refusals, notes };
}
