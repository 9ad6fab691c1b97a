// What else may use the files that an edit changes: roots and units that the scan did not cover.
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isConfiguration, isTerraformFile, isTerragruntFile } from '../../hcl/file-names.js';
import { mayDeclare } from '../../hcl/skim.js';
import { blocksOf, expressionOf, expressionsIn, sketchOf } from '../../hcl/tree.js';
import { cached, unique } from '../../model/collections.js';
import { isWithin } from '../../model/paths.js';
import type { ValuePath } from '../../model/plan.js';
import type { ProofRoot } from '../../model/proof.js';
import { compareText } from '../../model/text.js';
import { walk } from '../../stores/discover/walk.js';
import { readFiles, sourcesIn, type Declarations } from '../../stores/terraform/declarations.js';

/** A folder of Terraform or Terragrunt files, by its real path. */
interface ConfiguredFolder {
  readonly dir: string;
  readonly variables: readonly string[];
  /** The strings of a unit's own file, and of the files which it names. */
  readonly terragrunt: string | undefined;
  /** The real paths of its files, some of which may be links. */
  readonly files: readonly string[];
  readonly calls: readonly string[];
  /** The literal end of each computed source, such as `/modules//app` after `${get_repo_root()}`. */
  readonly callEnds: readonly string[];
  /** Code that is broken or generated, in which a mention must count as a use. */
  readonly unparsed: string;
}

const real = (path: string): Promise<string> => realpath(path).catch(() => path);

/** The Git checkout, or without one the nearest folder that holds the file and its roots. */
function repositoryOf(file: string, roots: readonly string[]): string {
  const above = [dirname(file)];
  for (let dir = dirname(file); dir !== dirname(dir);) above.push((dir = dirname(dir)));
  const common = above.find((dir) => roots.every((root) => isWithin(dir, root)));
  return above.find((dir) => existsSync(join(dir, '.git'))) ?? common ?? dirname(file);
}

function stringsIn(declared: Declarations): string {
  const literals = expressionsIn(declared).flatMap((part) =>
    part.type === 'literal' ? String(part.value) : [],
  );
  return [...literals, ...declared.broken].join('\n');
}

async function configuredFolders(
  repository: string,
  signal: AbortSignal | undefined,
): Promise<ConfiguredFolder[]> {
  const listed = await walk(repository, { signal, onUnreadable: () => undefined });
  const includes: { name: string; declared: Declarations; strings: string }[] = [];
  for (const { path, files } of listed)
    for (const name of files.filter((file) => /^[^.].*\.hcl$/.test(file) && !isTerragruntFile(file))) {
      const declared = await readFiles(path, [name]);
      includes.push({ name, declared, strings: stringsIn(declared) });
    }

  const folders: ConfiguredFolder[] = [];
  for (const { path, files } of listed.sort((left, right) => compareText(left.path, right.path))) {
    if (!files.some(isConfiguration)) continue;
    const terraform = await readFiles(path, files.filter(isTerraformFile));
    const unit = await readFiles(path, files.filter(isTerragruntFile));
    const own = stringsIn(unit);
    const included = includes.filter(({ name }) => own.includes(name));
    const all = [terraform, unit, ...included.map(({ declared }) => declared)];
    const sources = all.flatMap(sourcesIn);
    const generated = all
      .flatMap((declared) => blocksOf(declared, 'generate'))
      .map((block) => sketchOf(expressionOf(block, 'contents')))
      .filter((code) => mayDeclare(code, 'module'));
    folders.push({
      dir: await real(path),
      variables: blocksOf(terraform, 'variable').flatMap(({ labels }) => labels),
      terragrunt: files.some(isTerragruntFile)
        ? [own, ...included.map(({ strings }) => strings)].join('\n')
        : undefined,
      files: await Promise.all(files.map((name) => real(join(path, name)))),
      calls: await Promise.all(
        sources.flatMap((source) =>
          source.type === 'literal' ? real(resolve(path, String(source.value).replaceAll('\\', '/'))) : [],
        ),
      ),
      callEnds: sources.flatMap((source) => {
        const end = source.type === 'template' ? source.parts.at(-1) : undefined;
        return end?.type === 'literal' ? String(end.value) : [];
      }),
      unparsed: [...all.flatMap(({ broken }) => broken), ...generated].join('\n'),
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

/** The roots that a folder belongs to: itself if nothing calls it, and those of its callers. */
function rootsAbove(folder: ConfiguredFolder, all: readonly ConfiguredFolder[]): ConfiguredFolder[] {
  const reached = new Set([folder]);
  const roots: ConfiguredFolder[] = [];
  for (const next of reached) {
    const callers = all.filter((caller) => caller !== next && calls(caller, next.dir));
    if (callers.length === 0) roots.push(next);
    for (const caller of callers) reached.add(caller);
  }
  return roots;
}

/** The roots that could be given a var file, or include a Terragrunt file, that is not among their own. */
function mayBeGiven(
  file: string,
  variable: string,
  all: readonly ConfiguredFolder[],
  isBesideRoot: boolean,
): ConfiguredFolder[] {
  if (isTerraformFile(basename(file))) return [];
  const name = isTerragruntFile(basename(file))
    ? join(basename(dirname(file)), basename(file))
    : basename(file);
  // A var file that stands apart from any root can be passed to each one that has the variable.
  const declares = ({ variables, unparsed }: ConfiguredFolder): boolean =>
    variables.includes(variable) || unparsed.includes(`"${variable}"`);
  return [
    ...all.filter(({ terragrunt }) => terragrunt?.includes(name)),
    ...(file.endsWith('.hcl')
      ? all.filter(({ dir, terragrunt }) => terragrunt !== undefined && isWithin(dirname(file), dir))
      : all.filter(
          (folder) => !isBesideRoot && declares(folder) && rootsAbove(folder, all).includes(folder),
        )),
  ];
}

/** Folders that may read a value, and are not among the roots that were seen to. */
export interface Suspects {
  /** The folders that hold the edited file, or call the module that holds that file. Even a scanned folder was not evaluated with that file. */
  readonly holders: readonly string[];
  /** The folders that could be given the file. Scanning a folder rules that out. */
  readonly others: readonly string[];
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
    const all = await cached(this.repositories, repository, () => configuredFolders(repository, this.signal));
    const isBesideRoot = homes.some((home) => isWithin(home, file));
    const apart = (folders: readonly ConfiguredFolder[]): Promise<string[]> =>
      this.spelled(folders.map(({ dir }) => dir).filter((dir) => !homes.includes(dir)));
    const holders = all.filter(({ files }) => files.includes(file));
    return {
      holders: await apart(holders.flatMap((folder) => rootsAbove(folder, all))),
      others: await apart(mayBeGiven(file, String(path[0]), all, isBesideRoot)),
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
