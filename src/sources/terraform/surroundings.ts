// What else may use the files that an edit changes: roots and units that the scan did not cover.
import { basename, relative } from 'node:path';
import { isDataFile, isTerraformFile } from '../../hcl/file-names.js';
import { blocksOf } from '../../hcl/tree.js';
import { formatPosition, type Position } from '../../model/block.js';
import { cached, unique } from '../../model/collections.js';
import { isWithin } from '../../model/paths.js';
import type { ValuePath } from '../../model/plan.js';
import type { ProofRoot } from '../../model/proof.js';
import { realPath } from '../../stores/discover/found.js';
import { repositoryOf } from '../repository.js';
import { dataReadersOf, dataReadersWithAnyVariables } from './data-readers.js';
import { isRoot, readCheckout, withAll, type Checkout, type ConfiguredFolder } from './folders.js';

/** The roots that might be given this var file, though they do not load it by default. */
function mayBeGiven(
  file: string,
  variable: string,
  all: readonly ConfiguredFolder[],
  isBesideRoot: boolean,
): ConfiguredFolder[] {
  if (isTerraformFile(basename(file)) || /\.(hcl|ya?ml)$/.test(file)) return [];
  // A var file outside the roots' folders can be passed to any root that declares the variable.
  const declares = ({ code, unparsed }: ConfiguredFolder): boolean =>
    blocksOf(code, 'variable').some(({ labels }) => labels[0] === variable) ||
    unparsed.includes(`"${variable}"`);
  return [
    ...all.filter(({ unit }) => unit?.strings.includes(basename(file))),
    ...all.filter((folder) => !isBesideRoot && declares(folder) && isRoot(folder)),
  ];
}

type Suspect = Pick<ConfiguredFolder, 'dir' | 'unit'>;

/** What may read a value, beyond the roots that an edit of that value is tried in. */
export interface Suspects {
  readonly certainReaders: readonly Suspect[];
  readonly readersUnlessScanned: readonly Suspect[];
  readonly computedPath: Position | undefined;
}

/** What holds an edit back. `cause` is worded to follow `name`, and `remedy` is a sentence. */
export function untriedReader(
  { certainReaders, readersUnlessScanned, computedPath }: Suspects,
  isScanned: (dir: string) => boolean,
): { name: string; cause: string; remedy: string } | undefined {
  if (computedPath) {
    const cause = 'computes the path of a file to read';
    return { name: formatPosition(computedPath), cause, remedy: 'Make the change by hand.' };
  }
  const reader = certainReaders[0] ?? readersUnlessScanned.find(({ dir }) => !isScanned(dir));
  if (!reader) return undefined;
  const unready = reader.unit?.unready;
  return {
    name: reader.dir,
    cause: unready?.cause ?? 'was not scanned',
    remedy: `${unready ? `${unready.remedy} and scan` : 'Scan'} both, or make the change by hand.`,
  };
}

type RootFolders = Pick<ProofRoot, 'dir' | 'unit'>;

/** Folders are spelled from `cwd`, with links resolved. */
export class Surroundings {
  private readonly checkouts = new Map<string, Promise<Checkout>>();
  private readonly dataReaders = new Map<string, Promise<ConfiguredFolder[]>>();
  private readonly tops = new Map<string, string>();
  private readonly realPaths = new Map<string, string>();

  constructor(
    readonly cwd: string,
    readonly signal: AbortSignal | undefined,
  ) {}

  realPathOf(path: string): string {
    return cached(this.realPaths, path, () => realPath(this.cwd, path));
  }

  foldersOf(roots: readonly RootFolders[]): string[] {
    return this.realFoldersOf(roots).map((dir) => this.spelled(dir));
  }

  /** The roots' folders that could read a YAML or JSON file, given the right variable values. */
  async foldersAbleToRead(file: string, readers: readonly RootFolders[]): Promise<string[]> {
    const checkout = await this.checkoutAt(repositoryOf(file, this.realFoldersOf(readers)));
    return dataReadersWithAnyVariables(file, checkout).map(({ dir }) => this.spelled(dir));
  }

  async suspectsOf(file: string, path: ValuePath, readers: readonly RootFolders[]): Promise<Suspects> {
    const homes = this.realFoldersOf(readers);
    const top = cached(this.tops, JSON.stringify([file, homes]), () => repositoryOf(file, homes));
    const checkout = await this.checkoutAt(top);
    const { folders: all, units, holders } = checkout;
    const isBesideRoot = homes.some((home) => isWithin(home, file));
    const apart = (folders: readonly ConfiguredFolder[]): Suspect[] =>
      folders
        .filter(({ dir }) => !homes.includes(dir))
        .map(({ dir, unit }) => ({ dir: this.spelled(dir), unit }));
    // Terraform loads no `.hcl`, YAML or plain JSON file by itself, wherever that file lies.
    const modules = withAll(
      'callers',
      file.endsWith('.hcl') || isDataFile(file) ? [] : (holders.get(file) ?? []),
    );
    const dataReaders = isDataFile(file)
      ? await cached(this.dataReaders, `${top} ${file}`, () => dataReadersOf(file, checkout))
      : [];
    return {
      certainReaders: apart([
        ...modules.filter(isRoot),
        ...units.filter(({ unit }) => unit?.uses(file, path)),
      ]),
      readersUnlessScanned: apart([
        ...mayBeGiven(file, String(path[0]), all, isBesideRoot),
        ...units.filter(({ unit }) => modules.some(({ dir }) => unit?.mayRun(dir))),
        ...dataReaders,
      ]),
      computedPath: units.flatMap(({ unit }) => unit?.computedPathTo(file) ?? [])[0],
    };
  }

  private checkoutAt(top: string): Promise<Checkout> {
    return cached(this.checkouts, top, () => readCheckout(top, this.cwd, this.signal));
  }

  private realFoldersOf(roots: readonly RootFolders[]): string[] {
    return unique(roots.flatMap(({ dir, unit }) => [dir, unit ?? dir])).map((dir) => this.realPathOf(dir));
  }

  private spelled(dir: string): string {
    return relative(this.realPathOf('.'), dir) || '.';
  }
}
