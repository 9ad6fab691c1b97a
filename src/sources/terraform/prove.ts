// Repeats the trial that a plan's edits passed when they were drafted, with the files as they are now.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Environment } from '../../environment/open.js';
import { cached, groupBy } from '../../model/collections.js';
import { SchedfixError } from '../../model/errors.js';
import type { EditStep } from '../../model/plan.js';
import type { Proof, Wanted } from '../../model/proof.js';
import type { VarFlag } from '../../model/variables.js';
import { restoredRoot, type Root } from './root.js';
import { Surroundings, untriedReader } from './surroundings.js';
import { failureIn, openTrials } from './trial.js';

interface ProvableEntry {
  readonly source: string;
  readonly content: Buffer;
  readonly made: readonly EditStep[];
  readonly proof: Proof;
}

/** Cached, so that one command walks the repository once, however many units it proves. */
const surroundings = new WeakMap<Environment, Surroundings>();

/** Why the edits do not hold, worded to follow "the edit of FILE". */
export async function prove<F extends ProvableEntry>(
  files: readonly F[],
  env: Environment,
  vars: readonly VarFlag[],
): Promise<{ file: F; reason: string; missed?: Wanted; mistake?: string } | undefined> {
  const around = cached(surroundings, env, () => new Surroundings(env.cwd, env.stores.signal));
  const readings = files.flatMap((file) => file.proof.roots.map((root) => ({ file, root })));
  const byRoot = groupBy(readings, ({ root }) => root.source);
  for (const { file, root } of readings) {
    const gone = root.inputs
      .filter((input) => 'file' in input)
      .find((input) => !existsSync(resolve(env.cwd, input.file)));
    if (gone) return { file, reason: `cannot be checked without the var file ${gone.file}` };
  }
  const roots: Root[] = [];
  const wanted = files.flatMap(({ proof }) => proof.wanted);
  for (const [source, [{ root }]] of byRoot) {
    // The state may still have an action that the edit removes. That mismatch must not cast doubt on the
    // variable that declared it.
    const going = new Set(
      wanted.flatMap((one) => (one.source === source && one.isDeclared !== undefined ? one.address : [])),
    );
    const stored = root.stored.filter(({ address }) => !going.has(address));
    roots.push(await restoredRoot({ ...root, stored }, await env.of(source), vars));
  }

  const texts = new Map<string, string>();
  const edited = files.filter(({ made }) => made.length > 0);
  for (const { source, content } of edited)
    texts.set(around.realPathOf(source), new TextDecoder().decode(content));
  const failure = await failureIn(await openTrials(roots, texts.size > 0), texts, wanted, true);
  if (failure?.lacks?.length && !failure.mistake)
    throw new SchedfixError(
      'usage',
      `The edit of ${files
        .map(({ source }) => source)
        .slice(0, 3)
        .join(
          ', ',
        )} cannot be checked without ${failure.lacks.map((name) => `--var ${name}=VALUE`).join(' ')}, since no plan holds a variable's value. Pass it again.`,
    );
  const [missed] = failure?.missed ?? [];
  const blamed = missed ? files.find(({ proof }) => proof.wanted.includes(missed)) : (edited[0] ?? files[0]);
  if (failure && blamed) {
    const where = !missed
      ? ''
      : missed.isDeclared === undefined
        ? ` to ${missed.address} in ${missed.source}`
        : ` (${missed.address} in ${missed.source})`;
    return { file: blamed, reason: failure.reason + where, missed, mistake: failure.mistake };
  }

  for (const file of edited) {
    const { source, made, proof } = file;
    for (const step of made) {
      const path = step.type === 'edit-value' ? step.path : ['resource'];
      const suspects = await around.suspectsOf(around.realPathOf(source), path, proof.roots);
      const reader = untriedReader(suspects, (dir) => proof.cleared?.includes(dir) ?? false);
      if (reader) return { file, reason: `may also change ${reader.name}, which ${reader.cause}` };
    }
  }
  return undefined;
}
