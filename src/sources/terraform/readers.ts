// Which roots read the files to be edited, from the scan and from a search of the repository.
import { resolve } from 'node:path';
import { isDataFile } from '../../hcl/file-names.js';
import { homesOf, placeOf, type EditSite } from '../../model/block.js';
import { cached, groupBy, unique } from '../../model/collections.js';
import { OTHER_WORKSPACE } from '../../model/coverage.js';
import type { ValueEdit } from '../../model/plan.js';
import type { Subject } from '../../model/subject.js';
import type { DraftOptions, ScanForEdits } from '../request.js';
import { whyGenerated } from './generated.js';
import { portable, type Root } from './root.js';
import { Surroundings, type Suspects } from './surroundings.js';
import { folderOf, namedFiles } from './variants.js';

/** Each scanned root, with the files that were read for that root. */
function rootsIn(
  { states, result }: ScanForEdits,
  options: DraftOptions,
  cwd: string,
): Map<Root, ReadonlySet<string>> {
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

function homeOf({ loading }: Root): { dir: string; unit?: string } {
  return { dir: loading.dir, unit: loading.options.unit?.dir };
}

/** Files are given by their real paths. */
export class Readers {
  private readonly rootsByFile = new Map<string, Set<Root>>();
  private readonly rootsByFolder = new Map<string, Root[]>();
  private readonly subjectsByPlace = new Map<string, Subject[]>();
  private readonly generated = new Map<string, Promise<string | undefined>>();
  private readonly suspects = new Map<string, Promise<Suspects>>();

  /** `files` are spelled as in reports. */
  static async find(
    files: readonly string[],
    scanFleet: ScanForEdits,
    options: DraftOptions,
  ): Promise<Readers> {
    const readers = new Readers(new Surroundings(resolve(options.cwd ?? '.'), options.signal));
    for (const [root, read] of rootsIn(scanFleet, options, readers.around.cwd)) readers.addRoot(root, read);
    for (const subject of scanFleet.states.flatMap(({ subjects }) => subjects))
      for (const site of Object.values(subject.origins ?? {}).flatMap(homesOf)) {
        const place = placeOf({ ...site, file: readers.realPathOf(site.file) });
        cached(readers.subjectsByPlace, place, (): Subject[] => []).push(subject);
      }
    for (const file of files) await readers.addFile(readers.realPathOf(file));
    return readers;
  }

  private constructor(private readonly around: Surroundings) {}

  realPathOf(spelling: string): string {
    return this.around.realPathOf(spelling);
  }

  /** The scanned roots that an edit of the file must be tried in. */
  of(file: string): Root[] {
    return [...(this.rootsByFile.get(file) ?? [])];
  }

  isScanned(folder: string): boolean {
    return this.rootsByFolder.get(folder)?.some(({ loading }) => !loading.hasUnknownSource) ?? false;
  }

  /** The scanned resources that take a value from the literal. */
  sharersOf(literal: EditSite): readonly Subject[] {
    const place = placeOf({ ...literal, file: this.realPathOf(literal.file) });
    return this.subjectsByPlace.get(place) ?? [];
  }

  suspectsOf(file: string, { path }: ValueEdit): Promise<Suspects> {
    // The longest path that tells readers apart is `unit.NAME.autoinclude.inputs`.
    return cached(this.suspects, `${file} ${JSON.stringify(path.slice(0, 4))}`, () =>
      this.around.suspectsOf(file, path, this.of(file).map(homeOf)),
    );
  }

  /** Why the file must not be edited, if Terragrunt generates it. */
  whyGenerated(file: string): Promise<string | undefined> {
    return cached(this.generated, file, () => whyGenerated(file, this.around.cwd));
  }

  private addRoot(root: Root, files: Iterable<string>): void {
    for (const file of files) this.addReader(this.realPathOf(file), root);
    for (const folder of this.around.foldersOf([homeOf(root)]))
      cached(this.rootsByFolder, folder, (): Root[] => []).push(root);
  }

  /** A scan reads only the data that a schedule depends on, so a root may read the file for something else. */
  private async addFile(file: string): Promise<void> {
    if (!isDataFile(file)) return;
    const homes = this.of(file).map(homeOf);
    for (const folder of [
      ...(await this.around.foldersAbleToRead(file, homes)),
      ...this.around.foldersOf(homes),
    ])
      for (const root of this.rootsByFolder.get(folder) ?? []) this.addReader(file, root);
  }

  private addReader(file: string, root: Root): void {
    cached(this.rootsByFile, file, () => new Set<Root>()).add(root);
  }
}
