// The roots and units that may read a YAML or JSON file, as far as locals, defaults, var files and inputs show.
import { basename, dirname } from 'node:path';
import { blocksOf, expressionOf, type Expression } from '../../hcl/tree.js';
import { cached, unique } from '../../model/collections.js';
import { readFiles, type MergedFiles } from '../../stores/terraform/declarations.js';
import { dataPathsIn, inBlock } from './data-paths.js';
import { calledBy, isRoot, isVarFile, withAll, type Checkout, type ConfiguredFolder } from './folders.js';
import {
  GAP,
  mayLeadTo,
  NAME_GAP,
  NO_NAMES,
  patternsOf,
  type PatternScope,
  type KeyPath,
} from './path-patterns.js';

/** Stops the recursion of a local that refers to a member of itself. */
const MAX_STEPS = 10;

/** What var files, or flags, may give to a root's variable. */
type Given = (variable: string, steps: KeyPath) => string[];

/** One root or unit, with the modules that it calls. */
class RootModules {
  private readonly folders: readonly ConfiguredFolder[];
  /** The folders that a relative path starts from. Terragrunt copies a unit's files into its module. */
  private readonly homes: readonly string[];
  private readonly scopes = new Map<ConfiguredFolder, PatternScope>();

  constructor(
    private readonly root: ConfiguredFolder,
    private readonly given: Given,
  ) {
    this.folders = withAll('callees', [root]);
    this.homes = [root.dir, ...(root.unit?.modules ?? [])];
  }

  mayRead(file: string): boolean {
    return this.folders.some((folder) => {
      const { dir, files, unparsed, code, unit } = folder;
      if ((files.includes(file) && dir !== dirname(file)) || unparsed.includes(basename(file))) return true;
      return unique([...dataPathsIn(code, this.scopeOf(folder)), ...(unit?.dataPaths() ?? [])]).some((path) =>
        unique([dir, ...this.homes]).some((base) => mayLeadTo(path, base, file)),
      );
    });
  }

  private scopeOf(folder: ConfiguredFolder): PatternScope {
    const known = new Map<string, string[]>();
    return cached(this.scopes, folder, (): PatternScope => ({
      named: (name, steps) => {
        const key = [name, ...steps.map(String)].join('.');
        return cached(known, key, () => {
          // A circular reference finds this placeholder, which ends the cycle.
          known.set(key, [GAP]);
          return steps.length > MAX_STEPS ? [GAP] : unique(this.named(folder, name, steps));
        });
      },
    }));
  }

  private named(folder: ConfiguredFolder, name: string, [member, ...steps]: KeyPath): string[] {
    if (typeof member !== 'string') return [GAP];
    const within = (values: readonly Expression[]): string[] =>
      values.flatMap((value) => patternsOf(value, this.scopeOf(folder), steps));
    switch (name) {
      case 'path':
        return member === 'module' && !this.homes.includes(folder.dir) ? [folder.dir] : [...this.homes];
      case 'terraform':
        return [NAME_GAP];
      case 'local': {
        const values = blocksOf(folder.code, 'locals').flatMap((block) => expressionOf(block, member) ?? []);
        return values.length > 0 ? within(values) : [GAP];
      }
      case 'var': {
        const defaults = blocksOf(folder.code, 'variable')
          .filter(({ labels }) => labels[0] === member)
          .flatMap((block) => expressionOf(block, 'default') ?? []);
        const patterns = [...this.passedTo(folder, member, steps), ...within(defaults)];
        // An `optional()` in the variable's type may supply a member that none of the values has.
        const mayBeElsewhere = defaults.length === 0 || typeof steps.at(-1) === 'string';
        return patterns.length === 0 && mayBeElsewhere ? [GAP] : patterns;
      }
      default:
        return [GAP];
    }
  }

  private passedTo(folder: ConfiguredFolder, variable: string, steps: KeyPath): string[] {
    if (this.homes.includes(folder.dir))
      return [...this.given(variable, steps), ...(this.root.unit?.input(variable, steps) ?? [])];
    return folder.callers
      .filter((caller) => this.folders.includes(caller))
      .flatMap((caller) => {
        const calls = blocksOf(caller.code, 'module').filter(
          (block) => calledBy(block, caller.dir) === folder.dir,
        );
        if (calls.length === 0) return [GAP];
        return calls.flatMap((call) => {
          const value = expressionOf(call, variable);
          return value ? patternsOf(value, inBlock(this.scopeOf(caller), call), steps) : [];
        });
      });
  }
}

/** A broken var file may give any value to a variable that it mentions. */
function givenBy(varFiles: readonly MergedFiles[]): Given {
  return (variable, steps) =>
    varFiles.flatMap(({ arguments: given, broken }) => [
      ...given.flatMap(({ name, expression }) =>
        name === variable ? patternsOf(expression, NO_NAMES, steps) : [],
      ),
      ...(broken.some((text) => text.includes(variable)) ? [GAP] : []),
    ]);
}

export async function dataReadersOf(
  file: string,
  { folders, looseVarFiles }: Checkout,
): Promise<ConfiguredFolder[]> {
  const loose = await readFiles('', looseVarFiles);
  const readers: ConfiguredFolder[] = [];
  for (const root of folders.filter(isRoot)) {
    const own = await readFiles('', root.files.filter(isVarFile));
    const isNamed = dataPathsIn(own, NO_NAMES).some((path) => mayLeadTo(path, root.dir, file));
    if (isNamed || new RootModules(root, givenBy([own, loose])).mayRead(file)) readers.push(root);
  }
  return readers;
}

/** The roots that may read the file when flags or the environment give their variables any value. */
export function dataReadersWithAnyVariables(file: string, { folders }: Checkout): ConfiguredFolder[] {
  return folders.filter((root) => isRoot(root) && new RootModules(root, () => [GAP]).mayRead(file));
}
