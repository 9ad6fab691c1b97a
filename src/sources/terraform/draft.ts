// From wanted values to edits of the user's files. An edit is offered only once every root that reads the file has
// been evaluated with it, and exactly the wanted values have differed.
import { connected, groupBy, unique } from '../../model/collections.js';
import { refusalOf } from './choices.js';
import { Drafter, filesOf, type EditGroup, type Surroundings } from './drafter.js';
import { realPathOf, type EditRequest, type Root } from './trial.js';

/** Gives every request back in exactly one group. It reads files, and writes none. */
export async function draftEdits<R extends EditRequest>(
  requests: readonly R[],
  around: Surroundings,
): Promise<EditGroup<R>[]> {
  const refused = new Map(
    requests.flatMap((request) => {
      const refusal = refusalOf(request.subject, request.changes, request.ignore);
      return refusal === undefined ? [] : [[request, refusal] as const];
    }),
  );
  const groups = Array.from(refused, ([request, refusal]): EditGroup<R> => ({
    requests: [request],
    refusal,
  }));
  const open = requests.filter((request) => !refused.has(request));
  if (open.length === 0) return groups;

  const realPaths = new Map<string, string>();
  for (const file of unique([
    ...around.roots.flatMap(({ loading }) => loading.files),
    ...open.flatMap(filesOf),
  ]))
    realPaths.set(file, await realPathOf(around.cwd, file));
  const readers = groupBy(
    around.roots.flatMap((root) => root.loading.files.map((file) => ({ root, real: realPaths.get(file) }))),
    ({ real }) => real,
  );
  const rootsOf = (request: R): Root[] =>
    filesOf(request).flatMap((file) => readers.get(realPaths.get(file))?.map(({ root }) => root) ?? []);

  // Each batch has roots of its own, so that a fleet's configurations are never all in memory.
  for (const batch of connected(open, rootsOf))
    groups.push(...(await new Drafter(batch, unique(batch.flatMap(rootsOf)), realPaths, around).draft()));
  return groups;
}
