// What else may use the files that an edit changes: roots and units that the scan did not cover.
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isDataFile, isTerraformFile } from '../../hcl/file-names.js';
import { blocksOf } from '../../hcl/tree.js';
import type { Position } from '../../model/block.js';
import { cached, unique } from '../../model/collections.js';
import { isWithin } from '../../model/paths.js';
import type { ValuePath } from '../../model/plan.js';
import type { ProofRoot } from '../../model/proof.js';
import { compareText } from '../../model/text.js';
import { walk } from '../../stores/discover/walk.js';
import { readFiles, sourcesIn } from '../../stores/terraform/declarations.js';
import { dataPathsIn, mayLeadTo } from './data-paths.js';
import type { Unit } from './terragrunt-units.js';

/** A folder of Terraform or Terragrunt files, by its real path. */
interface ConfiguredFolder {
  readonly dir: string;
  readonly variables: readonly string[];
  readonly unit: Unit | undefined;
  /** The real paths of its files, some of which may be links. */
  readonly files: readonly string[];
  readonly calls: readonly string[];
  /** The literal end of each computed source, such as `/modules//app` after `${get_repo_root()}`. */
  readonly callEnds: readonly string[];
  /** Code that is broken or generated, in which a mention must count as a use. */
  readonly unparsed: string;
  readonly dataPaths: readonly string[];
}

const isVarFile = (name: string): boolean => /\.tfvars(\.json)?$/.test(name);
const real = (path: string): Promise<string> => realpath(path).catch(() => path);

/** The Git checkout, or without one the nearest folder that holds the file and its roots. */
function repositoryOf(file: string, roots: readonly string[]): string {
  const above = [dirname(file)];
  for (let dir = dirname(file); dir !== dirname(dir);) above.push((dir = dirname(dir)));
  const common = above.find((dir) => roots.every((root) => isWithin(dir, root)));
  return above.find((dir) => existsSync(join(dir, '.git'))) ?? common ?? dirname(file);
}

async function configuredFolders(
  repository: string,
  cwd: string,
  signal: AbortSignal | undefined,
): Promise<ConfiguredFolder[]> {
  const listed = await walk(repository, { signal, onUnreadable: () => undefined });
  const units = listed.some(({ files }) => files.some((name) => /^terragrunt\./.test(name)))
    ? await (await import('./terragrunt-units.js')).unitsIn(listed, cwd, signal)
    : new Map<string, Unit>();
  const namesIn = new Map(listed.map(({ path, files }) => [path, files]));
  const roots = listed.filter(({ files }) => files.some(isTerraformFile)).map(({ path }) => path);

  const folders: ConfiguredFolder[] = [];
  for (const path of unique([...roots, ...units.keys()]).sort(compareText)) {
    const [files, unit] = [namesIn.get(path) ?? [], units.get(path)];
    const terraform = await readFiles(path, files.filter(isTerraformFile));
    const sources = sourcesIn(terraform);
    const called = sources.flatMap((source) =>
      source.type === 'literal' ? resolve(path, String(source.value).replaceAll('\\', '/')) : [],
    );
    folders.push({
      dir: await real(path),
      variables: blocksOf(terraform, 'variable').flatMap(({ labels }) => labels),
      unit,
      files: await Promise.all(files.map((name) => real(join(path, name)))),
      calls: await Promise.all([...called, ...(unit?.modules ?? [])].map(real)),
      callEnds: sources.flatMap((source) => {
        const end = source.type === 'template' ? source.parts.at(-1) : undefined;
        return end?.type === 'literal' ? String(end.value) : [];
      }),
      unparsed: [...terraform.broken, unit?.unparsed ?? ''].join('\n'),
      dataPaths: [terraform, await readFiles(path, files.filter(isVarFile), /ya?ml|json/i)].flatMap(
        dataPathsIn,
      ),
    });
  }
  return folders;
}

function calls({ calls: called, callEnds, unparsed }: ConfiguredFolder, dir: string): boolean {
  return (
    called.includes(dir) ||
    callEnds.some((end) => join(dir, sep).endsWith(join(sep, end, sep))) ||
    unparsed.includes(`/${basename(dir)}"`)
  );
}

function callersOf(folder: ConfiguredFolder, all: readonly ConfiguredFolder[]): ConfiguredFolder[] {
  return all.filter((caller) => caller !== folder && calls(caller, folder.dir));
}

/** The folders, and all that call them, also through other modules. */
function withCallers(
  folders: readonly ConfiguredFolder[],
  all: readonly ConfiguredFolder[],
): ConfiguredFolder[] {
  const reached = new Set(folders);
  for (const next of reached) for (const caller of callersOf(next, all)) reached.add(caller);
  return [...reached];
}

/** The roots that could be given a var file that is not among their own. */
function mayBeGiven(
  file: string,
  variable: string,
  all: readonly ConfiguredFolder[],
  isBesideRoot: boolean,
): ConfiguredFolder[] {
  if (isTerraformFile(basename(file)) || /\.(hcl|ya?ml)$/.test(file)) return [];
  // A var file that stands apart from any root can be passed to each one that has the variable.
  const declares = ({ variables, unparsed }: ConfiguredFolder): boolean =>
    variables.includes(variable) || unparsed.includes(`"${variable}"`);
  return [
    ...all.filter(({ unit }) => unit?.strings.includes(basename(file))),
    ...all.filter((folder) => !isBesideRoot && declares(folder) && callersOf(folder, all).length === 0),
  ];
}

/** The roots whose code names a YAML or JSON file, or that hold a link to that file. */
function mayRead(file: string, all: readonly ConfiguredFolder[]): ConfiguredFolder[] {
  return all.flatMap((folder) => {
    const { dir, files, dataPaths, unparsed } = folder;
    const isNamed = (files.includes(file) && dir !== dirname(file)) || unparsed.includes(basename(file));
    if (!isNamed && dataPaths.length === 0) return [];
    return withCallers([folder], all)
      .filter((root) => callersOf(root, all).length === 0)
      .filter((root) => isNamed || dataPaths.some((path) => mayLeadTo(path, file, dir, root.dir)));
  });
}

/** Folders that may read a value, and are not among the roots that were seen to. */
export interface Suspects {
  /** The folders that hold the edited file, or call the module that holds that file. Even a scanned folder was not evaluated with that file. */
  readonly holders: readonly string[];
  /** The folders that could be given the file or name its path, or whose computed `source` could be its module. Scanning a folder rules that out. */
  readonly others: readonly string[];
  /** Where a Terragrunt unit computes the path of a file to read, which may be this file. No scan rules that out. */
  readonly computing: Position | undefined;
}

type Home = Pick<ProofRoot, 'dir' | 'unit'>;

/** Folders are spelled from `cwd`, with links resolved. */
export class Surroundings {
  private readonly repositories = new Map<string, Promise<ConfiguredFolder[]>>();

  constructor(
    readonly cwd: string,
    readonly signal: AbortSignal | undefined,
  ) {}

  async foldersOf(roots: readonly Home[]): Promise<string[]> {
    return this.spelled(await this.realFoldersOf(roots));
  }

  async suspectsOf(file: string, path: ValuePath, readers: readonly Home[]): Promise<Suspects> {
    const homes = await this.realFoldersOf(readers);
    const repository = repositoryOf(file, homes);
    const all = await cached(this.repositories, repository, () =>
      configuredFolders(repository, this.cwd, this.signal),
    );
    const isBesideRoot = homes.some((home) => isWithin(home, file));
    const apart = (folders: readonly ConfiguredFolder[]): Promise<string[]> =>
      this.spelled(folders.map(({ dir }) => dir).filter((dir) => !homes.includes(dir)));
    // Terraform loads no `.hcl`, YAML or plain JSON file by itself, wherever that file lies.
    const modules = withCallers(
      file.endsWith('.hcl') || isDataFile(file) ? [] : all.filter(({ files }) => files.includes(file)),
      all,
    );
    const roots = modules.filter((folder) => callersOf(folder, all).length === 0);
    const mayRun = all.filter(({ unit }) => modules.some(({ dir }) => unit?.mayRun(dir)));
    return {
      holders: await apart([...roots, ...all.filter(({ unit }) => unit?.uses(file, path))]),
      others: await apart([
        ...mayBeGiven(file, String(path[0]), all, isBesideRoot),
        ...mayRun,
        ...(isDataFile(file) ? mayRead(file, all) : []),
      ]),
      computing: all.flatMap(({ unit }) => unit?.computedPathTo(file) ?? [])[0],
    };
  }

  private realFoldersOf(roots: readonly Home[]): Promise<string[]> {
    const dirs = unique(roots.flatMap(({ dir, unit }) => [dir, unit ?? dir]));
    return Promise.all(dirs.map((dir) => real(resolve(this.cwd, dir))));
  }

  private async spelled(dirs: readonly string[]): Promise<string[]> {
    const cwd = await real(this.cwd);
    return dirs.map((dir) => relative(cwd, dir) || '.');
  }
}
