// Turns wanted values into edits of the user's files. An edit is offered only if, in every root that
// reads the file, it changes the wanted values and nothing else.
import { connected, groupBy, unique } from '../../model/collections.js';
import type { EditGroup } from '../../model/edits.js';
import type { DraftOptions, ScanForEdits } from '../request.js';
import { handEditOf, refusalOf, type EditRequest } from './choices.js';
import { cutsFor, type Cut } from './cuts.js';
import { Drafter, filesOf } from './drafter.js';
import { loadWhole } from './load-whole.js';
import { Readers } from './readers.js';
import type { Root } from './root.js';
import { folderOf, withWorkspaces } from './variants.js';

function withHandEdits<R extends EditRequest>(group: EditGroup<R>): EditGroup<R> {
  const byHand = group.requests.flatMap(({ subject, changes }) =>
    changes.map((change) => [change, handEditOf(subject, change)] as const),
  );
  return Object.assign({}, group, { byHand: new Map(byHand) });
}

/** Gives every request back in exactly one group. It reads files, and writes none. */
export async function draftEdits<R extends EditRequest>(
  requests: readonly R[],
  scanFleet: ScanForEdits,
  options: DraftOptions,
): Promise<EditGroup<R>[]> {
  const cuts = await cutsFor(requests, scanFleet);
  const cutsOf = (request: R): readonly Cut[] => {
    const found = cuts.get(request);
    return typeof found === 'object' ? found : [];
  };
  const filesFor = (request: R): string[] => [
    ...filesOf(request),
    ...cutsOf(request).map(({ file }) => file),
  ];
  const refused = new Map(
    requests.flatMap((request) => {
      const found = cuts.get(request);
      const refusal =
        typeof found === 'string' ? found : refusalOf(request.subject, request.changes, request.ignore);
      return refusal === undefined ? [] : [[request, refusal] as const];
    }),
  );
  const groups: EditGroup<R>[] = [];
  // A file that does not parse hides its blocks and values, which then look undeclared or computed.
  const loadings = new Map(scanFleet.states.map(({ source, loading }) => [source, loading]));
  for (const [source, own] of groupBy(refused, ([{ subject }]) => subject.source)) {
    const loading = loadings.get(source);
    const mistake = loading && (await loadWhole(loading)).mistake;
    for (const [request, refusal] of own) groups.push({ requests: [request], refusal: mistake ?? refusal });
  }
  const open = requests.filter((request) => !refused.has(request));
  if (open.length === 0) return groups.map(withHandEdits);

  const readers = await Readers.find(unique(open.flatMap(filesFor)), scanFleet, options);
  const rootsOf = (request: R): Root[] =>
    filesFor(request).flatMap((file) => readers.of(readers.realPathOf(file)));
  const statesByFolder = groupBy(scanFleet.states, ({ loading }) => loading && folderOf(loading));
  // Batches share no roots, so that a fleet's configurations need not all be in memory at once.
  for (const batch of connected(open, rootsOf)) {
    const roots = await Promise.all(
      unique(batch.flatMap(rootsOf)).map((root) =>
        withWorkspaces(root, statesByFolder.get(folderOf(root.loading)) ?? [], scanFleet),
      ),
    );
    groups.push(...(await new Drafter(batch, cutsOf, roots, readers, options.signal).draft()));
  }
  return groups.map(withHandEdits);
}
