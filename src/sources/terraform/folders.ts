// The folders of a repository that hold Terraform or Terragrunt files, and which of them call which.
import { basename, join, sep } from 'node:path';
import { isTerraformFile } from '../../hcl/file-names.js';
import { blocksOf, literalOf, type Body, type Section } from '../../hcl/tree.js';
import { cached, groupBy, unique } from '../../model/collections.js';
import { compareText } from '../../model/text.js';
import { realPath } from '../../stores/discover/found.js';
import { walk } from '../../stores/discover/walk.js';
import { readFiles, sourcesIn } from '../../stores/terraform/declarations.js';
import { hasDataPaths } from './data-paths.js';
import type { TerragruntUnit } from './terragrunt-units.js';

/** All paths are real paths. */
export interface ConfiguredFolder {
  readonly dir: string;
  readonly unit: TerragruntUnit | undefined;
  /** A file that is a link may lie in another folder. */
  readonly files: readonly string[];
  /** The folder's variables, locals and module calls, and its other blocks that may read a YAML or JSON file. */
  readonly code: Body;
  /** Code that is broken or generated, in which a mention must count as a use. */
  readonly unparsed: string;
  readonly callers: ConfiguredFolder[];
  readonly callees: ConfiguredFolder[];
}

export interface Checkout {
  readonly folders: readonly ConfiguredFolder[];
  /** The folders that are Terragrunt units. */
  readonly units: readonly ConfiguredFolder[];
  /** For each file, the folders that hold it or a link to it. */
  readonly holders: ReadonlyMap<string, readonly ConfiguredFolder[]>;
  /** The var files outside those folders, such as `envs/prod.tfvars`. Any root may be given them. */
  readonly looseVarFiles: readonly string[];
}

export const isVarFile = (name: string): boolean => /\.tfvars(\.json)?$/.test(name);
export const isRoot = ({ callers }: ConfiguredFolder): boolean => callers.length === 0;

/** The folder that a module block in `dir` calls, if its source is a literal. */
export function calledBy(block: Section, dir: string): string | undefined {
  const source = literalOf(block, 'source');
  return typeof source === 'string' ? realPath(dir, source.replaceAll('\\', '/')) : undefined;
}

/** The folders, with all their direct and indirect callers or callees. */
export function withAll(
  way: 'callers' | 'callees',
  folders: readonly ConfiguredFolder[],
): ConfiguredFolder[] {
  const reached = new Set(folders);
  for (const folder of reached) for (const next of folder[way]) reached.add(next);
  return [...reached];
}

/** The folders that a computed source, or code that is not parsed, may call. */
function mayCall({ code, unparsed }: ConfiguredFolder, all: readonly ConfiguredFolder[]): ConfiguredFolder[] {
  const ends = sourcesIn(code).flatMap((source) => {
    const end = source.type === 'template' ? source.parts.at(-1) : undefined;
    return end?.type === 'literal' ? join(sep, String(end.value), sep) : [];
  });
  if (ends.length === 0 && unparsed.trim() === '') return [];
  return all.filter(
    ({ dir }) => ends.some((end) => join(dir, sep).endsWith(end)) || unparsed.includes(`/${basename(dir)}"`),
  );
}

function link(folders: readonly ConfiguredFolder[]): void {
  const byDir = groupBy(folders, ({ dir }): string | undefined => dir);
  for (const caller of folders) {
    const { dir, code, unit } = caller;
    const called = [
      ...blocksOf(code, 'module').map((block) => calledBy(block, dir)),
      ...(unit?.modules ?? []),
    ];
    for (const callee of unique([
      ...called.flatMap((path) => byDir.get(path) ?? []),
      ...mayCall(caller, folders),
    ]))
      if (callee !== caller) {
        caller.callees.push(callee);
        callee.callers.push(caller);
      }
  }
}

export async function readCheckout(
  top: string,
  cwd: string,
  signal: AbortSignal | undefined,
): Promise<Checkout> {
  const listed = await walk(top, { signal, onUnreadable: () => undefined });
  const units = listed.some(({ files }) => files.some((name) => /^terragrunt\./.test(name)))
    ? await (await import('./terragrunt-units.js')).unitsIn(listed, cwd, signal)
    : new Map<string, TerragruntUnit>();
  const namesIn = new Map(listed.map(({ path, files }) => [path, files]));
  const modules = listed.filter(({ files }) => files.some(isTerraformFile)).map(({ path }) => path);
  const paths = new Set([...modules, ...units.keys()].sort(compareText));

  const folders: ConfiguredFolder[] = [];
  for (const path of paths) {
    const [files, unit] = [namesIn.get(path) ?? [], units.get(path)];
    const { blocks, broken } = await readFiles(path, files.filter(isTerraformFile));
    const kept = blocks.filter(
      (block) => ['variable', 'locals', 'module'].includes(block.type) || hasDataPaths(block),
    );
    folders.push({
      dir: realPath(path, '.'),
      unit,
      files: files.map((name) => realPath(path, name)),
      code: { arguments: [], blocks: kept },
      unparsed: [...broken, unit?.unparsed ?? ''].join('\n'),
      callers: [],
      callees: [],
    });
  }
  link(folders);
  const looseVarFiles = listed
    .filter(({ path }) => !paths.has(path))
    .flatMap(({ path, files }) => files.filter(isVarFile).map((name) => join(path, name)));
  const holders = new Map<string, ConfiguredFolder[]>();
  for (const folder of folders)
    for (const file of unique(folder.files)) cached(holders, file, (): ConfiguredFolder[] => []).push(folder);
  return { folders, units: folders.filter(({ unit }) => unit), holders, looseVarFiles };
}
