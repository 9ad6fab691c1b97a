// A unit's edits under Pulumi. A program has to run to prove them, so they are made first, and taken back if the proof fails.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { environmentFor } from '../environment/open.js';
import { owedIn } from '../look/unit.js';
import { groupBy, unique } from '../model/collections.js';
import { stepId } from '../model/edits.js';
import { SchedfixError } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import { isPreviewed, wantedBy, type Entry, type PreviewedEntry } from '../model/plan.js';
import type { PreviewProof, Wanted } from '../model/proof.js';
import { refusalsIn, Refused } from '../model/refused.js';
import { listOf } from '../model/text.js';
import { editsIn } from '../planner/rollback/files.js';
import { editFiles, reversedEntry, type EditedFile } from '../sources/edit.js';
import { writeEdited } from './configuration-entry.js';
import type { UnitOutcomes } from './outcomes.js';
import type { ResourceOp } from './pulumi/automation.js';
import { previewStack } from './pulumi/preview-stack.js';
import { asDeployed, disproof } from './pulumi/proof.js';
import type { Task } from './run.js';
import { writeFileSafely } from './write-file.js';

interface Edit {
  readonly task: Task;
  readonly entry: PreviewedEntry;
  readonly file: EditedFile;
}
type Edits = readonly [Edit, ...Edit[]];
type Stack = PreviewProof['stacks'][number];

function readNow({ task, file }: Edit): Promise<Buffer> {
  return readFile(resolve(task.run.env.cwd, file.source));
}

/** Whether the file has a step's values from someone else. A rollback has nothing to prove of what it leaves alone. */
function isByOthers({ task: { run, source }, entry, file }: Edit): boolean {
  const { status, writes = [], isUnproved = false } = run.progress.get(source) ?? {};
  if (file.lost.length > 0) return true;
  if (file.made.length === entry.steps.length) return false;
  if (run.goal === 'rolled-back') return isUnproved && status === 'rolling-back';
  return isUnproved || (status !== 'applied' && writes.length === 0);
}

/** A rollback needs no preview to give a file its first bytes back, or to take out an edit that was never proved. */
function needsProof(edit: Edit): boolean {
  const { task, entry, file } = edit;
  if (isByOthers(edit)) return true;
  const [last] = entry.reversals ?? [];
  const isExact = last?.hash === sha256(new TextDecoder().decode(file.original));
  const wasUnproved = last !== undefined && task.run.progress.get(task.source)?.isUnproved === true;
  return file.made.length > 0 && !isExact && !wasUnproved;
}

/** Undoes the `writes` that the file has. One that was saved since keeps its other changes. */
async function undo({ source, run }: Task, writes: Parameters<typeof reversedEntry>[1]): Promise<void> {
  const [file] = await editFiles([reversedEntry(source, writes, undefined)], run.env, []);
  if (file?.made.length) await writeFileSafely(source, resolve(run.env.cwd, source), file.content);
}

/** An edit that a kill left unproved is taken out again, since its proof begins with a preview without it. */
async function startOver(edit: Edit): Promise<Edit> {
  const { task, entry, file } = edit;
  const { run, source } = task;
  const progress = run.progress.get(source);
  if (run.goal !== 'applied' || !progress?.isUnproved || file.lost.length > 0) return edit;
  await undo(task, editsIn(progress.writes, source));
  await run.journal.record({ type: 'rolled-back', source });
  task.isStartedOver = true;
  const [afresh = file] = await editFiles([entry], run.env, []);
  return { ...edit, file: afresh };
}

async function takeBack(edit: Edit): Promise<void> {
  const { task, file } = edit;
  if (!task.hasWritten) return;
  if (file.content.equals(await readNow(edit)))
    await writeFileSafely(file.source, resolve(task.run.env.cwd, file.source), file.original);
  else await undo(task, [{ steps: file.made }]);
  await task.withdraw();
  task.changes.length = 0;
  task.notes.push('Its edit was taken back.');
}

/** Such as `Pulumi.dev.yaml:4 and index.ts:12`. */
function placesOf(edits: readonly Edit[], id?: string): string {
  const places = edits.flatMap(({ entry: { source, steps } }) =>
    steps.filter((step) => (id ?? stepId(step)) === stepId(step)).map(({ line }) => `${source}:${line}`),
  );
  return listOf(unique(places));
}

function readBy({ source }: Stack, edits: readonly Edit[]): Edit[] {
  return edits.filter(({ entry }) => entry.previews.stacks.some((stack) => stack.source === source));
}

function givenTo(stack: string, edits: readonly Edit[]): Wanted[] {
  return edits.flatMap(({ entry }) => wantedBy(entry)).filter(({ source }) => source === stack);
}

async function preview(stack: Stack, edits: Edits, side: 'with' | 'without'): Promise<ResourceOp[]> {
  const [{ source, location }, { run }] = [stack, edits[0].task];
  if (location.type !== 'pulumi-cli')
    throw new SchedfixError('invalid-plan', `${source} has no program to preview. Make a new plan.`);
  run.options.onEvent?.({ type: 'log', source, message: `Previewing the program ${side} the edit` });
  const purpose = `${source} could not be previewed ${side} the edit at ${placesOf(readBy(stack, edits))}.`;
  return previewStack(location, await environmentFor(run.env, source, location), purpose);
}

/** Previews each stack, lets `write` make the edits, and previews again. Throws unless just the planned properties differ. */
async function prove(edits: Edits, write: () => Promise<void>): Promise<void> {
  const named = edits.flatMap(({ entry }) => entry.previews.stacks);
  const stacks = Array.from(groupBy(named, ({ source }) => source).values(), ([stack]) => stack);
  // Taking out a person's edit, even for a moment, would lose it in a kill.
  const plain = new Map<Stack, ResourceOp[]>();
  for (const stack of stacks.filter((one) => !readBy(one, edits).some(isByOthers)))
    plain.set(stack, await preview(stack, edits, 'without'));
  await write();

  for (const stack of stacks) {
    const [own, edited] = [readBy(stack, edits), await preview(stack, edits, 'with')];
    const before = plain.get(stack);
    const made = before ? own.flatMap(({ file }) => file.made.map(stepId)) : [];
    const failure = disproof(before ?? asDeployed(edited), edited, givenTo(stack.source, own), made);
    if (!failure) continue;
    const place = placesOf(own, failure.step);
    const message = before
      ? `The edit at ${place} ${failure.reason}.`
      : `${place} has been edited since, and the program ${failure.reason}. Take that change back.`;
    throw new Refused([{ source: (own[0] ?? edits[0]).file.source, code: 'unsafe-preview', message }]);
  }
  for (const edit of edits)
    if (!edit.file.content.equals(await readNow(edit)))
      throw new SchedfixError(
        'configuration-changed',
        `${edit.file.source} was saved by someone else during the preview. Try again.`,
      );
}

export class PreviewedEdits {
  readonly #outcomes: UnitOutcomes;
  readonly #others: readonly Entry[];
  #edits: readonly Edit[];

  /** `files` lacks the edits that the user has taken upon themselves. */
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
    return this.#edits.some((edit) => edit.file.made.length > 0 || isByOthers(edit));
  }

  /** What the edits give the resources of a stack. */
  givenTo(stack: string): Wanted[] {
    return givenTo(stack, this.#edits);
  }

  /** Makes and proves the edits, and then runs `rest`. If that fails before it has written, the edits go back too. */
  async makeBefore(rest: () => Promise<void>): Promise<void> {
    try {
      const [first] = this.#edits;
      if (first && this.isDue)
        await this.#outcomes
          .within(first.file.source, () => this.#make())
          .catch((cause: unknown) => this.#goWithout(first.task, cause));
      await rest();
    } catch (cause) {
      // The user must hear of the first failure. An edit that cannot be taken back shows as a half-done unit.
      if (this.#others.every(({ source }) => !this.#outcomes.task(source).hasWritten))
        for (const edit of this.#edits) await takeBack(edit).catch(() => undefined);
      throw cause;
    }
  }

  async #make(): Promise<void> {
    const edits: Edit[] = [];
    for (const { task } of this.#edits) task.checkNotBusy();
    for (const edit of this.#edits) edits.push(await startOver(edit));
    this.#edits = edits;
    const write = async (): Promise<void> => {
      for (const { task, file } of edits)
        if (file.made.length > 0) await this.#outcomes.within(file.source, () => writeEdited(task, file));
    };
    const [first, ...others] = edits;
    await (first && edits.some(needsProof) ? prove([first, ...others], write) : write());
    for (const { task } of edits) await task.run.journal.record({ type: 'proved', source: task.source });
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
