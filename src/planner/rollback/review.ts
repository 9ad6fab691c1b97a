// What a rollback would do now: its plan, put through the checks that the writer makes before its first write.
import pLimit from 'p-limit';
import { changesByEntries } from '../../change/change.js';
import { effectsOfChanges } from '../../change/effects.js';
import type { Touched, Undoable } from '../../journal/undoable.js';
import type { LookContext } from '../../look/context.js';
import { lookAtAws, lookAtFiles } from '../../look/unit.js';
import { unique } from '../../model/collections.js';
import type { Effect } from '../../model/effect.js';
import { withSharers } from '../../model/edits.js';
import { toInstant } from '../../model/instant.js';
import { isPreviewed, type Entry } from '../../model/plan.js';
import { refusalsIn } from '../../model/refused.js';
import type { Change, RollbackPreview, RunResult } from '../../model/results.js';
import { compareText } from '../../model/text.js';
import { reportedChanges } from '../../steps/reported.js';
import { planUndo, type UnitUndo } from './unit.js';

interface Review extends Pick<UnitUndo, 'entries' | 'refusals' | 'notes'> {
  readonly effects: readonly Effect[];
}

async function review(
  context: LookContext,
  undoable: Undoable,
  unit: Undoable['units'][number],
): Promise<Review> {
  try {
    const undo = await planUndo(context, undoable, unit);
    const { files, notes } = await lookAtFiles(context, undo);
    const { refusals, forecastOf } = await lookAtAws(context, undo);
    const entries = undo.entries
      .map((entry) =>
        entry.type === 'state'
          ? entry
          : {
              type: entry.type,
              unit: entry.unit,
              source: entry.source,
              steps: withSharers({ ...entry, steps: files.get(entry.source)?.made ?? [] }).steps,
            },
      )
      .filter(({ steps }) => steps.length > 0);
    const unproved = undo.entries
      .filter((entry) => isPreviewed(entry) && files.get(entry.source)?.lost.length)
      .map(({ source }) => ({
        source,
        message: `A value that the run edited in ${source} has been edited since. The rollback is refused unless a preview shows the old values.`,
      }));
    const now = toInstant(Date.now());
    const effects = effectsOfChanges(
      changesByEntries(entries, now),
      now,
      forecastOf,
      context.options.effectDays,
    );
    return {
      entries,
      refusals: [...undo.refusals, ...refusals],
      notes: [...undo.notes, ...notes, ...unproved],
      effects,
    };
  } catch (cause) {
    context.options.signal?.throwIfAborted();
    return { entries: [], refusals: refusalsIn(cause, unit[0].source), notes: [], effects: [] };
  }
}

function changesOf({ source, steps }: Entry): Change[] {
  return steps.flatMap((step) => reportedChanges(source, step));
}

export async function reviewUndo(
  context: LookContext,
  undoable: Undoable,
): Promise<Omit<RollbackPreview, Exclude<keyof RunResult, 'run'>>> {
  const {
    run: { run },
    units,
  } = undoable;
  const reviews = await pLimit(context.env.concurrency).map(units, (unit) => review(context, undoable, unit));
  const entries = reviews.flatMap((one) => one.entries).sort((a, b) => compareText(a.source, b.source));
  const toMend = context.unfinished.flatMap((one) => (one.run === run ? one.write.source : []));
  const isPending = ({ source, progress }: Touched): boolean =>
    progress.status !== 'rolled-back' || toMend.includes(source);
  return {
    run,
    pendingSources: unique([...units.flat().filter(isPending), ...entries].map(({ source }) => source)).sort(
      compareText,
    ),
    pendingChanges: entries.flatMap(changesOf),
    plan: {
      format: 'schedfix-plan',
      version: 3,
      origin: { type: 'rollback', run },
      createdAt: new Date().toISOString(),
      entries,
      heldBack: [],
    },
    refusals: reviews.flatMap(({ refusals }) => refusals),
    effects: reviews.flatMap(({ effects }) => effects),
    effectDays: context.options.effectDays,
    notices: reviews.flatMap(({ notes }) => notes.map(({ message }) => ({ message }))),
  };
}
