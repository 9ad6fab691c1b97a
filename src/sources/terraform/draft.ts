// From wanted values to edits of the user's files. An edit is offered only once every root that reads the file has
// been evaluated with it, and exactly the wanted values have differed.
import { resolve } from 'node:path';
import { cached, connected, groupBy, unique } from '../../model/collections.js';
import { OTHER_WORKSPACE } from '../../model/coverage.js';
import type { EditGroup } from '../../model/edits.js';
import type { DraftOptions, Surveyed } from '../request.js';
import { refusalOf, type EditRequest } from './choices.js';
import { Drafter, filesOf, type Scanned } from './drafter.js';
import { loadWhole } from './load-whole.js';
import { portable, type Root } from './root.js';
import { Surroundings, type Suspects } from './surroundings.js';
import { realPathOf } from './trial.js';
import { folderOf, namedFiles } from './variants.js';

/** Each scanned root, with the files that it read. */
function rootsIn(
  { states, result }: Surveyed,
  options: DraftOptions,
  cwd: string,
): Map<Root, readonly string[]> {
  const loaded = states.flatMap(({ loading, ...state }) => (loading ? { ...state, loading } : []));
  const folders = groupBy(loaded, ({ loading }) => folderOf(loading));
  const passedOver = groupBy(
    result.coverage.unread.filter(({ reason }) => reason === OTHER_WORKSPACE),
    ({ path }) => resolve(cwd, path),
  );
  return new Map(
    loaded.map(({ source, location, loading, subjects }) => {
      const peers = folders.get(folderOf(loading)) ?? [];
      const hasState = location.type !== 'configuration';
      const isNamed = (loading.options.workspace ?? 'default') !== 'default';
      const root: Root = {
        source,
        isScanned: true,
        loading,
        stored: subjects.filter((subject) => subject.stored ?? subject.planned),
        tfPlan: options.tfPlan ?? (location.type === 'file' ? location.path : undefined),
        ...(peers[0]?.source === source && {
          coverage: {
            states: peers.length,
            hasState,
            workspaces: unique(peers.flatMap((peer) => peer.loading.options.workspace ?? [])),
            varFiles: unique(peers.flatMap((peer) => namedFiles(peer.loading.options))).map((file) =>
              portable(cwd, file),
            ),
            otherWorkspaces: passedOver.get(folderOf(loading))?.flatMap(({ name }) => name ?? []) ?? [],
            mayHaveOthers: hasState && isNamed && peers.length === 1 && options.workspaces !== 'all',
          },
        }),
      };
      return [root, loading.files];
    }),
  );
}

/** Gives every request back in exactly one group. It reads files, and writes none. */
export async function draftEdits<R extends EditRequest>(
  requests: readonly R[],
  survey: Surveyed,
  options: DraftOptions,
): Promise<EditGroup<R>[]> {
  const refused = new Map(
    requests.flatMap((request) => {
      const refusal = refusalOf(request.subject, request.changes, request.ignore);
      return refusal === undefined ? [] : [[request, refusal] as const];
    }),
  );
  const groups: EditGroup<R>[] = [];
  // A file that does not parse hides its blocks and values, which then look undeclared or computed.
  const loadings = new Map(survey.states.map(({ source, loading }) => [source, loading]));
  for (const [source, own] of groupBy(refused, ([{ subject }]) => subject.source)) {
    const loading = loadings.get(source);
    const mistake = loading && (await loadWhole(loading)).mistake;
    for (const [request, refusal] of own) groups.push({ requests: [request], refusal: mistake ?? refusal });
  }
  const open = requests.filter((request) => !refused.has(request));
  if (open.length === 0) return groups;

  const around = new Surroundings(resolve(options.cwd ?? '.'), options.signal);
  const roots = rootsIn(survey, options, around.cwd);
  const realPaths = new Map<string, string>();
  for (const file of unique([...[...roots.values()].flat(), ...open.flatMap(filesOf)]))
    realPaths.set(file, await realPathOf(around.cwd, file));
  const readers = groupBy(
    [...roots].flatMap(([root, files]) => files.map((file) => ({ root, real: realPaths.get(file) }))),
    ({ real }) => real,
  );
  const readersOf = (real: string | undefined): Root[] =>
    unique(readers.get(real)?.map(({ root }) => root) ?? []);
  const rootsOf = (request: R): Root[] => filesOf(request).flatMap((file) => readersOf(realPaths.get(file)));
  const homeOf = ({ loading }: Root): { dir: string; unit?: string } => ({
    dir: loading.dir,
    unit: loading.options.unit?.dir,
  });
  const suspects = new Map<string, Promise<Suspects>>();
  const scanned: Scanned = {
    signal: options.signal,
    realPaths,
    folders: new Set(await around.foldersOf([...roots.keys()].map(homeOf))),
    readersOf,
    suspectsOf: (file, { path }) =>
      cached(suspects, `${file} ${String(path[0])}`, () =>
        around.suspectsOf(file, path, readersOf(file).map(homeOf)),
      ),
  };

  // Each batch has roots of its own, so that a fleet's configurations are never all in memory.
  for (const batch of connected(open, rootsOf))
    groups.push(...(await new Drafter(batch, unique(batch.flatMap(rootsOf)), scanned).draft()));
  return groups;
}
