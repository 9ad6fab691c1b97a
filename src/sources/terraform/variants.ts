// The other ways in which a root's folder is applied: workspaces and var files that the scan did not cover.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { LoadOptions } from '../../declared/configuration.js';
import { isSensitive } from '../../declared/evaluate/variable.js';
import { guessesFor } from '../../declared/guess.js';
import { Files } from '../../declared/load/files.js';
import { automaticVarFiles, findVarFiles, readVarFile } from '../../declared/load/var-files.js';
import { unique } from '../../model/collections.js';
import type { FolderCoverage } from '../../model/proof.js';
import type { ScanForEdits } from '../request.js';
import { loadWhole } from './load-whole.js';
import type { Root } from './root.js';

/** The var files near a root, each with the variables that it sets. */
type VarFiles = ReadonlyMap<string, readonly string[]>;

const NEVER_APPLIED = /example|sample|template/i;

export function folderOf({ dir, options }: Root['loading']): string {
  return resolve(options.cwd, options.unit?.dir ?? dir);
}

export function namedFiles({ given }: LoadOptions): string[] {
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

/**
 * The candidate that `file` is an alternative to, as `prod.tfvars` is to `dev.tfvars`: it shares the most variables with `file`.
 */
function alternativeTo(file: string, candidates: readonly string[], all: VarFiles): string | undefined {
  const shared = (other: string): number =>
    all.get(other)?.filter((name) => all.get(file)?.includes(name)).length ?? 0;
  const alternatives = candidates.filter((other) => other !== file && shared(other) > 0);
  return alternatives.sort((left, right) => shared(left) - shared(right)).at(-1);
}

/** Of the var files that are no alternative to another, those that may be applied alone: not backend settings, nor only secrets. */
async function standaloneVarFiles(
  { loading, stored }: Root,
  files: readonly string[],
  all: VarFiles,
): Promise<string[]> {
  const configuration = files.length > 0 ? (await loadWhole(loading)).configuration : null;
  if (!configuration) return [];
  const isPlain = (name: string): boolean => {
    const variable = configuration.root?.variables.get(name);
    return variable !== undefined && !isSensitive(variable);
  };
  // If only this file explains the names in the state, the scanned run uses it, and it is no separate run.
  const [guess] = guessesFor(configuration, stored);
  const isOwn = (file: string): boolean =>
    file === guess?.varFile && (all.get(file) ?? []).some((name) => guess.values.settled.has(name));
  return files.filter((file) => all.get(file)?.some(isPlain) && !isOwn(file));
}

/** Adds the workspaces that a bucket or a path shows beside the root's state, and that are not among its folder's scanned `peers`. */
export async function withWorkspaces(
  root: Root,
  peers: ScanForEdits['states'],
  scanFleet: ScanForEdits,
): Promise<Root> {
  const { coverage, loading } = root;
  const found = coverage && peers[0] && (await scanFleet.workspacesAround(peers[0], loading.dir));
  if (!coverage || !found) return root;
  const { states, unlisted } = found;
  const others = states.filter(({ source }) => !peers.some((peer) => peer.source === source));
  // A copied state does not name its workspace, so copies are taken to cover all workspaces if there are enough of them.
  const areCopied = others.length === states.length && states.length <= peers.length;
  const otherWorkspaces = unique([
    ...coverage.otherWorkspaces,
    ...(areCopied ? [] : others.map(({ name }) => name)),
  ]);
  return {
    ...root,
    coverage: {
      ...coverage,
      otherWorkspaces,
      mayHaveOthers: coverage.mayHaveOthers && states.length === 0,
      ...(unlisted && { unlisted }),
    },
  };
}

/** The workspaces that were not scanned. `[undefined]` means that there may be some, but their names are not known. */
async function otherWorkspaces(folder: string, coverage: FolderCoverage): Promise<(string | undefined)[]> {
  const home = join(folder, 'terraform.tfstate.d');
  const local = (existsSync(home) ? await readdir(home).catch(() => []) : []).filter((name) =>
    existsSync(join(home, name, 'terraform.tfstate')),
  );
  if (local.length > 0 && existsSync(join(folder, 'terraform.tfstate'))) local.push('default');
  const all = unique([...local, ...coverage.otherWorkspaces]);
  if (coverage.unlisted !== undefined || (all.length === 0 && coverage.mayHaveOthers)) return [undefined];
  return all.filter((name) => !coverage.workspaces.includes(name));
}

/** One root for each workspace or var file in `root`'s folder that the scan did not cover. Only the folder's first root has variants. */
export async function variantsOf(root: Root): Promise<Root[]> {
  const { loading, coverage } = root;
  if (!coverage) return [];
  const { options } = loading;
  const variant = (
    name: string,
    workspace: string | undefined,
    files: readonly string[],
    isComplete: boolean,
    hint = '',
  ): Root => {
    const given = { flags: files.map((file) => ({ file })), namesVarFiles: isComplete };
    return {
      source: `${name} of ${loading.dir}${hint}`,
      isScanned: false,
      stored: [],
      loading: { ...loading, options: { ...options, workspace, given } },
    };
  };
  const all = await varFilesNear(loading);
  const own = namedFiles(options);
  const unused = [...all.keys()].filter(
    (file) => !coverage.varFiles.some((other) => resolve(options.cwd, other) === resolve(options.cwd, file)),
  );

  const alternatives = unused.filter((file) => alternativeTo(file, own.length > 0 ? own : unused, all));
  const runs = [
    ...alternatives,
    ...(await standaloneVarFiles(
      root,
      unused.filter((file) => !alternatives.includes(file)),
      all,
    )),
  ];
  // With no var file named, assume one state for each file. A single file needs two states: one with it and one
  // without. A root with no state was already checked with every file, unless a `--var` picked one run.
  const wasTriedWithEach = !coverage.hasState && !options.given?.flags?.length && !root.lacking?.length;
  const areCovered = own.length === 0 && (Math.max(runs.length, 2) <= coverage.states || wasTriedWithEach);
  const byFile = (areCovered ? [] : runs).map((file) => {
    const replaced = alternativeTo(file, own, all);
    const files = replaced ? own.map((other) => (other === replaced ? file : other)) : [file];
    const hint = replaced ? '' : " (pass it with --var-file if it is this state's)";
    return variant(`the var file ${file}`, undefined, files, true, hint);
  });

  // A var file that is named after this workspace, or that has an alternative, is not passed to other workspaces.
  const isOwn = (file: string): boolean =>
    file.split(/[^\w-]/).includes(options.workspace ?? '/') ||
    [...all.keys()].some((other) => !own.includes(other) && alternativeTo(other, own, all) === file);
  const byWorkspace = (await otherWorkspaces(folderOf(loading), coverage)).map((name) =>
    variant(
      name === undefined
        ? `another workspace${coverage.unlisted ? ` (${coverage.unlisted})` : ''}`
        : `the workspace "${name}"`,
      name,
      own.filter((file) => !isOwn(file)),
      false,
    ),
  );
  return [...byWorkspace, ...byFile];
}
