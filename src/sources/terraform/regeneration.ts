// A stack's units are generated copies. An edit of their source reaches them only at the next `terragrunt stack generate`.
import { resolve } from 'node:path';
import { Files, type Trial } from '../../declared/load/files.js';
import { readUnit } from '../../declared/load/terragrunt.js';
import { nearby, UnitReader } from '../../declared/load/terragrunt/reading.js';
import { toJson } from '../../declared/load/terragrunt/rendered.js';
import { isSourceOf, partAt, topOf } from '../../declared/load/terragrunt/stack.js';
import { unknownIn } from '../../declared/evaluate/value.js';
import { loadParser } from '../../hcl/parser.js';
import { generateCommand } from '../../hcl/terragrunt-stack.js';
import { cached, unique } from '../../model/collections.js';
import type { DraftedStep, EditGroup } from '../../model/edits.js';
import { overProcessEnv, type Env } from '../../model/env.js';
import { SchedfixError } from '../../model/errors.js';
import type { Proof } from '../../model/proof.js';
import type { StoreContext } from '../../stores/store.js';
import { renderUnit } from '../../stores/terraform/run.js';

/** The roots whose values an edit changes, each as its unit's folder if it has one. */
function changedFolders({ roots, wanted }: Proof): string[] {
  const changed = new Set(wanted.map(({ source }) => source));
  return roots.filter(({ source }) => changed.has(source)).map(({ unit, dir }) => unit ?? dir);
}

/** A note for each stack whose generated units an edit of `file` leaves out of date. */
export async function notesOnStacks(file: string, proof: Proof, cwd: string): Promise<string[]> {
  const withTree = await loadParser();
  const stacks = changedFolders(proof).flatMap((folder) => {
    const reading = new UnitReader(resolve(cwd, folder), cwd, withTree);
    const part = partAt(reading.unit, reading);
    return part && isSourceOf(part, resolve(cwd, file), reading) ? nearby(topOf(part), cwd) : [];
  });
  return unique(stacks).map(
    (stack) =>
      `After this edit, run "${generateCommand(stack)}". Until then, an apply in a generated unit sends the former value.`,
  );
}

export function withStackNotes<R>(groups: readonly EditGroup<R>[], cwd: string): Promise<EditGroup<R>[]> {
  const known = new Map<string, Promise<string[]>>();
  const withNotes = async (drafted: DraftedStep<R>): Promise<DraftedStep<R>> => {
    const { file, proof, notes = [] } = drafted;
    if (!proof) return drafted;
    const key = JSON.stringify([file, changedFolders(proof)]);
    const added = await cached(known, key, () => notesOnStacks(file, proof, cwd));
    return added.length > 0 ? { ...drafted, notes: [...notes, ...added] } : drafted;
  };
  return Promise.all(
    groups.map(async (group) =>
      'steps' in group ? { ...group, steps: await Promise.all(group.steps.map(withNotes)) } : group,
    ),
  );
}

/**
 * For a Terragrunt stack's unit whose generated files are stale: the `TF_VAR_*` variables that make the unit plan as if
 * regenerated, and the command to regenerate. Terragrunt leaves alone any such variable that is set already. Throws if an
 * input was removed or is unknown, which no variable can express. `edits` are the source edits that are not written yet.
 */
export async function asRegenerated(
  dir: string,
  stores: StoreContext,
  edits?: Trial,
): Promise<{ env: Env; command: string } | undefined> {
  const { cwd } = stores;
  const reading = new UnitReader(resolve(cwd, dir), cwd, await loadParser());
  if (!partAt(reading.unit, reading)) return undefined;
  // A context caches rendered units, perhaps from before the edit, so a copy of the context is passed.
  const unit = { dir, rendered: await renderUnit(dir, { ...stores }) };
  const { stack, inputs } = await readUnit(unit, dir, cwd, new Files((path) => resolve(cwd, path), edits));
  if (!stack?.staleInputs.length) return undefined;

  const command = generateCommand(stack.dir);
  const variables = stack.staleInputs.map((name): [string, string | undefined] => {
    const value = inputs.get(name)?.value ?? null;
    if (value === null || unknownIn(value))
      throw new SchedfixError(
        'verification-failed',
        `${dir} keeps the former value of the input ${name} until "${command}" is run after the edit. Verify only then, by applying the plan again.`,
      );
    const variable = `TF_VAR_${name}`;
    // Terraform reads a collection as HCL, in which `${` starts an interpolation.
    const text =
      typeof value === 'string' ? value : JSON.stringify(toJson(value)).replace(/[$%](?=\{)/g, '$&$&');
    return [variable, overProcessEnv(stores.env)[variable] ?? text];
  });
  return { env: { ...stores.env, ...Object.fromEntries(variables) }, command };
}
