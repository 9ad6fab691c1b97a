// Makes and undoes planned edits in memory, and proves them against the files as they are now. It writes nothing.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Environment } from '../environment/open.js';
import { namesIn, stepId } from '../model/edits.js';
import {
  wantedBy,
  type ConfigurationEntry,
  type EditStep,
  type Reversal,
  type Withheld,
} from '../model/plan.js';
import { Refused } from '../model/refused.js';
import type { FieldChange } from '../model/values.js';
import type { VarFlag } from '../model/variables.js';
import { realPath } from '../stores/discover/found.js';
import { fileError, isMissing } from '../stores/refusals.js';
import { makeSteps, withShiftedLines } from './make-steps.js';
import { openSource, syntaxErrorIn } from './open.js';

export interface EditedFile {
  readonly source: string;
  readonly original: Buffer;
  readonly content: Buffer;
  /** The steps that were applied. If a block has changed since the plan, its step holds the block's current text. */
  readonly made: readonly EditStep[];
  /** The planned edits for which the file has neither the old text nor the new. Only a proof can show that the file has the new values anyway. */
  readonly lost: readonly EditStep[];
  readonly reversal?: Reversal;
  readonly withheld?: Withheld;
  /** What the user must do once the file is written. */
  readonly notes?: readonly string[];
}

function read(cwd: string, source: string): Buffer | undefined {
  try {
    return readFileSync(resolve(cwd, source));
  } catch (cause) {
    if (isMissing(cause)) return undefined;
    throw fileError(source, 'read', cause);
  }
}

function changed(source: string, cause: string): Refused {
  const message = `${cause}, so the configuration was left alone.`;
  return new Refused([{ source, code: 'configuration-changed', message }]);
}

function invalid(source: string, mistake: string): Refused {
  return new Refused([{ source, code: 'invalid-configuration', message: `${mistake} Nothing was edited.` }]);
}

function editedSince(source: string, step: EditStep): string {
  const what = step.type === 'edit-block' ? `The block of ${step.address}` : namesIn(step.path).join('.');
  return `${what} in ${source} has been edited since`;
}

/**
 * One result for each entry of a unit, in order. The writer runs an entry's `previews`. An entry with
 * neither `proof` nor `previews` is checked by its text alone.
 */
export async function editFiles(
  entries: readonly ConfigurationEntry[],
  env: Environment,
  vars: readonly VarFlag[],
): Promise<EditedFile[]> {
  const files = [];
  for (const entry of entries) {
    const { source, proof, previews } = entry;
    const original = read(env.cwd, source);
    if (!original) throw changed(source, `${source} has been moved or deleted since`);
    const mistake = await syntaxErrorIn(source, original);
    if (mistake) throw invalid(source, mistake);
    const draft = await makeSteps(entry, original);
    if (draft.lost[0] && !proof && !previews) throw changed(source, editedSince(source, draft.lost[0]));
    const notes =
      proof && (await (await import('./terraform/regeneration.js')).notesOnStacks(source, proof, env.cwd));
    files.push({ ...draft, source, original, proof, notes });
  }

  const provable = files.flatMap(({ proof, ...file }) => (proof ? { ...file, proof } : []));
  const failure =
    provable.length > 0 && (await (await import('./terraform/prove.js')).prove(provable, env, vars));
  if (failure) {
    const { file, reason, missed, mistake } = failure;
    if (mistake) throw invalid(file.source, mistake);
    const lost = file.lost.find((step) => stepId(step) === missed?.step);
    throw changed(
      file.source,
      lost
        ? editedSince(file.source, lost)
        : `The configuration has changed since, and the edit of ${file.source} ${reason}`,
    );
  }
  return files.map(({ source, original, content, made, lost, reversal, withheld, notes }) => ({
    source,
    original,
    content,
    made,
    lost,
    notes,
    ...(reversal && { reversal }),
    ...(withheld && { withheld }),
  }));
}

/** The text that each Terraform or Terragrunt file will have, by its name and by its real path. Nothing is proved. */
export async function textsAfter(
  entries: readonly ConfigurationEntry[],
  cwd: string,
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const entry of entries.filter(({ proof }) => proof)) {
    const original = read(cwd, entry.source);
    if (!original) continue;
    const text = new TextDecoder().decode((await makeSteps(entry, original)).content);
    texts.set(entry.source, text).set(realPath(cwd, entry.source), text);
  }
  return texts;
}

function swapped(changes: readonly FieldChange[]): FieldChange[] {
  return changes.map(({ field, from, to }) => ({ field, from: to, to: from }));
}

/** The entry that undoes a run's writes to one file. A file that nobody else has touched gets its bytes back. */
export function reversedEntry(
  source: string,
  writes: readonly {
    readonly steps: readonly EditStep[];
    readonly reversal?: Reversal;
    readonly withheld?: Withheld;
  }[],
  planned: ConfigurationEntry | undefined,
): ConfigurationEntry {
  // A step that was announced twice is undone once.
  const written = new Map(writes.flatMap(({ steps }) => steps).map((step) => [stepId(step), step]));
  const lines = new Map<EditStep, number>(withShiftedLines([...written.values()]));
  const { unit, proof, previews } = planned ?? {};
  const kept = writes.flatMap(({ withheld }) => withheld ?? []);
  const withheld = (): Withheld => ({
    texts: Object.fromEntries(kept.flatMap(({ texts }) => Object.entries(texts))),
    replacements: Object.fromEntries(kept.flatMap(({ replacements }) => Object.entries(replacements))),
  });
  const wanted = wantedBy(planned)
    .filter(({ step }) => step !== undefined && written.has(step))
    .map(({ changes, ignore, isDeclared, ...rest }) => ({
      ...rest,
      changes: swapped(changes),
      heed: ignore,
      ...(isDeclared !== undefined && { isDeclared: !isDeclared }),
    }));
  return {
    type: 'configuration',
    ...(unit !== undefined && { unit }),
    source,
    steps: Array.from(written.values(), (step) => ({
      ...step,
      line: lines.get(step) ?? step.line,
      before: step.after,
      after: step.before,
      changes: swapped(step.changes),
    })),
    reversals: writes.flatMap(({ reversal }) => reversal ?? []).reverse(),
    ...(kept.length > 0 && { withheld }),
    ...(proof && { proof: { ...proof, wanted } }),
    ...(previews && { previews: { ...previews, wanted } }),
  };
}

/** For each step, whether the file has its new values, its old ones, or neither. It evaluates nothing. */
export async function stepsMadeIn(
  entry: ConfigurationEntry,
  cwd: string,
): Promise<('made' | 'unmade' | 'changed')[]> {
  const content = read(cwd, entry.source);
  if (!content) return entry.steps.map(() => 'changed');
  const { made, lost } = await makeSteps(entry, content);
  const unmade = new Set(made.map(stepId));
  const file = lost.length > 0 && entry.proof ? await openSource(entry.source, content) : undefined;
  // A block that has gained a comment matches neither text, but may still have the edited values.
  const isUndoable = (step: EditStep): boolean =>
    step.type === 'edit-block' &&
    file?.rebased?.({ ...step, before: step.after, after: step.before }) !== undefined;
  return entry.steps.map((step) =>
    unmade.has(stepId(step)) ? 'unmade' : !lost.includes(step) || isUndoable(step) ? 'made' : 'changed',
  );
}
