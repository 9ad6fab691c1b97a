// What else may use the files that an edit changes: roots, workspaces and var files that the scan did not cover.
import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { LoadOptions } from '../../declared/configuration.js';
import type { Surroundings } from './drafter.js';
import type { Root } from './trial.js';
import { Files } from '../../declared/load/files.js';
import { automaticVarFiles, findVarFiles, readVarFile } from '../../declared/load/var-files.js';
import { isConfiguration, isTerraformFile, isTerragruntFile } from '../../hcl/file-names.js';
import { mayDeclare } from '../../hcl/skim.js';
import { blocksOf, expressionOf, expressionsIn, sketchOf } from '../../hcl/tree.js';
import { cached, unique } from '../../model/collections.js';
import { OTHER_WORKSPACE } from '../../model/coverage.js';
import { isWithin } from '../../model/paths.js';
import { compareText } from '../../model/text.js';
import { walk } from '../../stores/discover/walk.js';
import { readFiles, sourcesIn, type Declarations } from '../../stores/terraform/declarations.js';
import type { ScanOptions } from '../../scan/options.js';
import type { Survey } from '../../scan/survey.js';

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

export async function surroundingsOf(survey: Survey, options: ScanOptions): Promise<Surroundings> {
  const [cwd, signal] = [resolve(options.cwd ?? '.'), options.signal];
  const dirOf = (dir: string): Promise<string> => real(resolve(cwd, dir));
  const dirsOf = (some: readonly Root[]): Promise<string[]> =>
    Promise.all(
      some.flatMap(({ loading }) => [loading.dir, loading.options.unit?.dir ?? loading.dir]).map(dirOf),
    );
  const roots = survey.states.flatMap(({ source, loading, subjects }) =>
    loading ? { source, isScanned: true, loading, subjects } : [],
  );
  const scanned = new Set(await dirsOf(roots));
  const repositories = new Map<string, Promise<ConfiguredFolder[]>>();
  const strangers = new Map<string, Promise<string | undefined>>();

  async function strangerTo(
    file: string,
    variable: string,
    readers: readonly Root[],
  ): Promise<string | undefined> {
    const homes = await dirsOf(readers);
    const repository = repositoryOf(file, homes);
    const all = await cached(repositories, repository, () => configuredFolders(repository, signal));
    const isBesideRoot = homes.some((home) => isWithin(home, file));
    const holders = all
      .filter(({ files }) => files.includes(file))
      .flatMap((folder) => rootsAbove(folder, all));
    // A scanned root that holds the file and did not read it has not been evaluated with it either.
    const stranger =
      holders.find(({ dir }) => !homes.includes(dir)) ??
      mayBeGiven(file, variable, all, isBesideRoot).find(({ dir }) => !scanned.has(dir));
    return stranger && (relative(await real(cwd), stranger.dir) || '.');
  }

  return {
    cwd,
    signal,
    roots,
    variantsOf: (root) => variantsOf(root, survey, options),
    strangerTo: (file, { path }, readers) =>
      cached(strangers, `${file} ${String(path[0])}`, () => strangerTo(file, String(path[0]), readers)),
  };
}

// The other ways in which a root's folder is applied: workspaces and var files that the scan did not cover.

type Scanned = Survey['states'][number];

/** The var files near a root, each with the variables that it sets. */
type VarFiles = ReadonlyMap<string, readonly string[]>;

const NEVER_APPLIED = /example|sample|template/i;

function folderOf({ dir, options }: Root['loading']): string {
  return resolve(options.cwd, options.unit?.dir ?? dir);
}

function namedFiles({ given }: LoadOptions): string[] {
  return given?.flags?.flatMap((flag) => ('file' in flag ? flag.file : [])) ?? [];
}

async function varFilesNear({ dir, options }: Root['loading']): Promise<VarFiles> {
  const files = new Files((path) => resolve(options.cwd, path));
  const named = namedFiles(options);
  const found = options.unit
    ? []
    : (await findVarFiles(resolve(options.cwd, dir))).map((name) => join(dir, name));
  for (const folder of unique(named.map((file) => dirname(file)))) {
    const names = files.list(folder).filter((name) => /\.tfvars(\.json)?$/.test(name));
    found.push(
      ...names.filter((name) => !automaticVarFiles(names).includes(name)).map((name) => join(folder, name)),
    );
  }
  const byRealName = new Map(
    [...found.filter((file) => !NEVER_APPLIED.test(basename(file))), ...named].map((file) => [
      resolve(options.cwd, file),
      file,
    ]),
  );
  const variables = new Map<string, string[]>();
  for (const file of byRealName.values())
    variables.set(file, (await readVarFile(file, files))?.arguments.map(({ name }) => name) ?? []);
  return variables;
}

/** Of some var files, the one that `file` would be passed instead of: that which sets most of the same variables. */
function rivalOf(file: string, candidates: readonly string[], all: VarFiles): string | undefined {
  const shared = (other: string): number =>
    all.get(other)?.filter((name) => all.get(file)?.includes(name)).length ?? 0;
  const rivals = candidates.filter((other) => other !== file && shared(other) > 0);
  return rivals.sort((left, right) => shared(left) - shared(right)).at(-1);
}

/** `undefined` stands for those that there may be, where nobody has listed them. */
async function otherWorkspaces(
  folder: string,
  peers: readonly Scanned[],
  survey: Survey,
  options: ScanOptions,
): Promise<(string | undefined)[]> {
  const scanned = peers.map(({ loading }) => loading?.options.workspace);
  const listed = survey.result.coverage.unread.flatMap(({ path, reason, name }) =>
    reason === OTHER_WORKSPACE && resolve(options.cwd ?? '.', path) === folder ? name : [],
  );
  const home = join(folder, 'terraform.tfstate.d');
  const local = (await readdir(home).catch(() => [])).filter((name) =>
    existsSync(join(home, name, 'terraform.tfstate')),
  );
  if (local.length > 0 && existsSync(join(folder, 'terraform.tfstate'))) local.push('default');
  if (local.length + listed.length > 0)
    return unique([...local, ...listed]).filter((name) => !scanned.includes(name));

  const [only, second] = peers;
  const isOneOfSeveral =
    only?.location.type !== 'configuration' && ![undefined, 'default'].includes(scanned[0]);
  return isOneOfSeveral && !second && options.workspaces !== 'all' ? [undefined] : [];
}

/** The variants of a folder are given once, with the first of its roots. */
async function variantsOf({ source, loading }: Root, survey: Survey, scan: ScanOptions): Promise<Root[]> {
  const folder = folderOf(loading);
  const peers = survey.states.filter((state) => state.loading && folderOf(state.loading) === folder);
  if (peers[0]?.source !== source) return [];

  const { options } = loading;
  const variant = (
    name: string,
    workspace: string | undefined,
    files: readonly string[],
    isComplete: boolean,
  ): Root => {
    const given = { flags: files.map((file) => ({ file })), namesVarFiles: isComplete };
    return {
      source: `${name} of ${loading.dir}`,
      isScanned: false,
      subjects: [],
      loading: { ...loading, options: { ...options, workspace, given } },
    };
  };
  const all = await varFilesNear(loading);
  const own = namedFiles(options);
  const used = peers.flatMap((peer) => (peer.loading ? namedFiles(peer.loading.options) : []));
  const unused = [...all.keys()].filter(
    (file) => !used.some((other) => resolve(options.cwd, other) === resolve(options.cwd, file)),
  );

  // With no file named, each state has one of the rivals. A root with no state was checked with them all.
  const rivals = unused.filter((file) => rivalOf(file, own.length > 0 ? own : unused, all));
  const areCovered =
    own.length === 0 && (rivals.length <= peers.length || peers[0].location.type === 'configuration');
  const byFile = (areCovered ? [] : rivals).map((file) => {
    const replaced = rivalOf(file, own, all);
    const files = replaced ? own.map((other) => (other === replaced ? file : other)) : [file];
    return variant(`the var file ${file}`, undefined, files, true);
  });

  // A file that is named after this workspace, or has a rival, is not passed in another.
  const isOwn = (file: string): boolean =>
    file.split(/[^\w-]/).includes(options.workspace ?? '/') ||
    [...all.keys()].some((other) => !own.includes(other) && rivalOf(other, own, all) === file);
  const byWorkspace = (await otherWorkspaces(folder, peers, survey, scan)).map((name) =>
    variant(
      name === undefined ? 'another workspace' : `the workspace "${name}"`,
      name,
      own.filter((file) => !isOwn(file)),
      false,
    ),
  );
  return [...byWorkspace, ...byFile];
}
