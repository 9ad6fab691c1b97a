// Every file is read through `Files`, so that an edit can be tried by loading again with other text in its place.
import type { Assignment, Module, RootValues } from '../module.js';
import { parseHcl } from '../syntax/hcl.js';
import { parseJsonValues } from '../syntax/json.js';
import { loadParser } from '../syntax/parser.js';
import type { Argument } from '../syntax/tree.js';
import type { Files } from './files.js';

/** How far below the root module to look for files such as `env/prod.tfvars`. */
const SEARCH_DEPTH = 3;

export interface RootFolder {
  readonly dir: string;
  readonly absolute: string;
  readonly names: readonly string[];
  /** A Terragrunt unit in another folder sets its variables. */
  readonly hasInputs: boolean;
}

export async function readRootValues(root: Module, folder: RootFolder, files: Files): Promise<RootValues> {
  const { dir, names } = folder;
  const assigned = new Map<string, Assignment>();
  const unknown = { assigned, doubtful: new Set(root.variables.keys()) };
  // Terragrunt's inputs and arguments can come from any file that its own includes.
  if (
    root.variables.size === 0 ||
    root.runsRemotely ||
    folder.hasInputs ||
    names.some((name) => /^terragrunt\.hcl(\.json)?$/.test(name))
  ) {
    return unknown;
  }

  const automatic = [
    ...names.filter((name) => /^terraform\.tfvars(\.json)?$/.test(name)),
    ...names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name)),
  ];
  const doubtful = new Set<string>();
  for (const name of new Set([...automatic, ...(await findValueFiles(folder.absolute))])) {
    const assignments = await readAssignments(dir, name, files);
    if (!assignments) return unknown;
    for (const { name: variable, expression, position } of assignments) {
      if (automatic.includes(name)) assigned.set(variable, { expression, position, by: 'var-file' });
      else doubtful.add(variable);
    }
  }
  return { assigned, doubtful };
}

async function findValueFiles(cwd: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  return glob('**/*.tfvars{,.json}', { cwd, deep: SEARCH_DEPTH, ignore: ['**/node_modules/**'] });
}

async function readAssignments(
  dir: string,
  name: string,
  files: Files,
): Promise<readonly Argument[] | undefined> {
  const source = await files.read(dir, name);
  if (!source) return undefined;
  const withTree = await loadParser();
  const parse = name.endsWith('.json') ? parseJsonValues : parseHcl;
  return files.parse(source, () => parse(source, () => false, withTree))?.arguments;
}
