// A unit's edits to a Pulumi program. Only a preview can check them, so they are written first, and reverted if it fails.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { withCuts } from '../journal/excerpts.js';
import { owedIn } from '../look/unit.js';
import { SchedfixError } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import { isPreviewed, type Entry, type PreviewedEntry } from '../model/plan.js';
import type { Wanted } from '../model/proof.js';
import { refusalsIn, Refused } from '../model/refused.js';
import { editsIn } from '../planner/rollback/files.js';
import { editFiles, reversedEntry, type EditedFile } from '../sources/edit.js';
import { writeEdited } from './configuration-entry.js';
import type { UnitOutcomes } from './outcomes.js';
import type { ProofBasis } from './pulumi/proof.js';
import type { OpenRun, Task } from './run.js';
import { writeFileSafely } from './write-file.js';

interface Edit {
  readonly task: Task;
  readonly entry: PreviewedEntry;
  readonly file: EditedFile;
}

function readNow({ task, file }: Edit): Promise<Buffer> {
  return readFile(resolve(task.run.env.cwd, file.source));
}

/**
 * Who put values into the file that no preview has proved:
 * - `killed-run`: an earlier process of this run, which wrote them and never ended their proof.
 * - `person`: someone who made a part of the edit by hand, or changed a value that the edit sets.
 */
function unprovedBy({ task: { run, source }, entry, file }: Edit): 'killed-run' | 'person' | 'nobody' {
  const { status, writes = [], isUnproved = false } = run.progress.get(source) ?? {};
  if (file.lost.length > 0) return 'person';
  // A rollback need not preview an edit that the user reverted by hand.
  if (run.goal === 'rolled-back') return isUnproved && status === 'rolling-back' ? 'killed-run' : 'nobody';
  if (isUnproved) return 'killed-run';
  const hasRunWritten = status === 'applied' || writes.length > 0;
  return file.made.length < entry.steps.length && !hasRunWritten ? 'person' : 'nobody';
}

/** Whether a rollback only restores a file's original bytes, or removes an edit that no preview ever proved. */
function onlyRestores({ task, entry, file }: Edit): boolean {
  const [last] = entry.reversals ?? [];
  if (!last) return false;
  const isExact = last.hash === sha256(new TextDecoder().decode(file.original));
  return isExact || task.run.progress.get(task.source)?.isUnproved === true;
}

/** The baseline for the preview. A person's edit is never reverted to get a baseline, since that could lose the edit. */
function baselineOf(edit: Edit): ProofBasis {
  if (unprovedBy(edit) !== 'nobody') return 'last-update';
  return edit.file.made.length === 0 || onlyRestores(edit) ? 'none' : 'preview';
}

/** Undoes the `writes` that the file has. A file that was saved since keeps its other changes. */
async function undo({ source, run }: Task, writes: Parameters<typeof reversedEntry>[1]): Promise<void> {
  const [file] = await editFiles([reversedEntry(source, writes, undefined)], run.env, []);
  if (file?.made.length) await writeFileSafely(source, resolve(run.env.cwd, source), file.content);
}

/** Reverts an edit that a killed run left unproved, since the proof begins with a preview of the unedited file. */
async function startOver(edit: Edit): Promise<Edit> {
  const { task, entry, file } = edit;
  const { run, source } = task;
  const { writes = [], lastEdit } = run.progress.get(source) ?? {};
  if (!lastEdit || unprovedBy(edit) !== 'killed-run') return edit;
  const isApplying = run.goal === 'applied';
  await undo(task, isApplying ? await withCuts(run.folder, run.id, editsIn(writes, source)) : [lastEdit]);
  await run.retract({ type: isApplying ? 'rolled-back' : 'withdrawn', source });
  const [afresh = file] = await editFiles([entry], run.env, []);
  return { ...edit, file: afresh };
}

async function takeBack(edit: Edit): Promise<void> {
  const { task, file } = edit;
  if (!task.hasWritten) return;
  if (file.content.equals(await readNow(edit)))
    await writeFileSafely(file.source, resolve(task.run.env.cwd, file.source), file.original);
  else await undo(task, [{ steps: file.made, withheld: file.withheld ?? edit.entry.withheld?.() }]);
  await task.withdraw();
  task.changes.length = 0;
  task.notes.push('Its edit was taken back.');
}

async function checkNotSaved(edit: Edit): Promise<void> {
  if (edit.file.content.equals(await readNow(edit))) return;
  throw new SchedfixError(
    'configuration-changed',
    `${edit.file.source} was saved by someone else during the preview. Try again.`,
  );
}

/** The edits of one unit that previews prove. */
export class PreviewedEdits {
  readonly #outcomes: UnitOutcomes;
  readonly #others: readonly Entry[];
  #edits: readonly Edit[];

  /** `files` lacks the edits that `--allow unedited-source` leaves to the user. */
  constructor(outcomes: UnitOutcomes, entries: readonly Entry[], files: ReadonlyMap<string, EditedFile>) {
    this.#outcomes = outcomes;
    this.#others = entries.filter((entry) => !isPreviewed(entry));
    this.#edits = entries.filter(isPreviewed).flatMap((entry) => {
      const file = files.get(entry.source);
      return file ? { task: outcomes.task(entry.source), entry, file } : [];
    });
  }

  /** Whether there is an edit to make or to prove. */
  get isDue(): boolean {
    return this.#edits.some((edit) => edit.file.made.length > 0 || unprovedBy(edit) !== 'nobody');
  }

  /** The values that the edits should give a stack's resources. */
  givenTo(stack: string): Wanted[] {
    return this.#edits.flatMap(({ entry }) => entry.previews.wanted).filter(({ source }) => source === stack);
  }

  /** Makes and proves the edits, then runs `rest`. If `rest` fails before its first write, the edits are reverted. */
  async makeBefore(rest: () => Promise<void>): Promise<void> {
    try {
      const [first] = this.#edits;
      if (first && this.isDue)
        await this.#outcomes
          .within(first.file.source, ({ run }) => this.#make(run))
          .catch((cause: unknown) => this.#goWithout(first.task, cause));
      await rest();
    } catch (cause) {
      // The user must hear of the first failure. An edit that cannot be taken back shows as a half-done unit.
      if (this.#others.every(({ source }) => !this.#outcomes.task(source).hasWritten))
        for (const edit of this.#edits) await takeBack(edit).catch(() => undefined);
      throw cause;
    }
  }

  async #make(run: OpenRun): Promise<void> {
    const edits: Edit[] = [];
    for (const { task } of this.#edits) task.checkNotBusy();
    for (const edit of this.#edits) edits.push(await startOver(edit));
    this.#edits = edits;
    const write = async (): Promise<void> => {
      for (const { task, file } of edits)
        if (file.made.length > 0) await this.#outcomes.within(file.source, () => writeEdited(task, file));
    };
    const provable = edits.map((edit) => ({
      entry: edit.entry,
      made: edit.file.made,
      baseline: baselineOf(edit),
    }));
    if (provable.some(({ baseline }) => baseline !== 'none')) {
      await (await import('./pulumi/proof.js')).prove(run, provable, write);
      for (const edit of edits) await checkNotSaved(edit);
    } else await write();
    for (const { file } of edits) await run.journal.record({ type: 'proved', source: file.source });
  }

  /** Under `--allow unedited-source`, a unit whose edits fail their proof goes on without them. */
  async #goWithout({ run, source, notes }: Task, cause: unknown): Promise<void> {
    const [refusal] = refusalsIn(cause, source);
    if (run.signal?.aborted || refusal.code === 'state-locked') throw cause;
    const message = `${refusal.message} To make the edit by hand, add --allow unedited-source.`;
    if (!run.options.allow?.includes('unedited-source')) throw new Refused([{ ...refusal, message }]);
    notes.push(refusal.message);
    for (const edit of this.#edits) {
      await takeBack(edit);
      edit.task.notes.push(...owedIn(edit.entry).map(({ message }) => message));
    }
    this.#edits = [];
  }
}
