import { join, resolve } from 'node:path';
import type { UnreadPath } from '../model/coverage.js';
import type { TerraformTool } from '../model/location.js';
import type { Notice } from '../model/results.js';
import { configurationFiles, isTerragruntFile, isTofuFile } from '../hcl/file-names.js';
import { toolShownAt } from '../hcl/tool.js';
import type { FileReaders } from './evaluate/names.js';
import { Files, type Trial } from './load/files.js';
import { lockedProviderVersion } from './load/installed.js';
import { Repository } from './load/repository.js';
import type { GivenValues, Guesses } from './load/root-values.js';
import type { UnitOptions } from './load/terragrunt.js';
import { repeatsIn, type Assignment, type Module, type RootValues } from './module.js';

const LOCK_FILE = '.terraform.lock.hcl';

const ASSUMED_TOFU: Notice = {
  message:
    'Its .tofu files were read in place of any .tf files of the same name, as OpenTofu would. If Terraform runs it, commit its .terraform.lock.hcl, or scan terraform:DIR.',
};

const ASSUMED_TERRAFORM: Notice = {
  message:
    'Its .tofu files were not read, since its state names the registry of Terraform. To settle which tool runs it, commit its .terraform.lock.hcl, or scan terraform:DIR or tofu:DIR.',
};

/** All that decides what is loaded. An edit is tried by loading again with the same options. */
export interface LoadOptions {
  readonly cwd: string;
  readonly workspace?: string;
  readonly given?: GivenValues;
  /** The Terragrunt unit that runs the root. A folder with a `terragrunt.hcl` is its own unit. */
  readonly unit?: UnitOptions;
  /** The tool that is known to run the root, which decides whether `.tofu` files count. */
  readonly tool?: TerraformTool;
  /** The tool that wrote the root's state. The root's files may show a switch of tool since then. */
  readonly lastTool?: TerraformTool;
  /** Only the state says that `tool` is Terraform. OpenTofu may have taken over, or use providers from the same registry. */
  readonly doubtsTool?: boolean;
}

/** How a configuration was loaded, and from which files. */
export interface Loading {
  readonly dir: string;
  readonly options: LoadOptions;
  /** A file that `file()` reads is added, by its real path, once evaluation asks for that file. */
  readonly files: ReadonlySet<string>;
  /** Set for a Terragrunt unit whose module only Terragrunt could name. Such a unit may run any module. */
  readonly hasUnknownSource?: true;
}

/** A Terraform root module and all that it calls, parsed but not evaluated. */
export interface Configuration {
  /** `null` where no file could affect a schedule, or the files cannot be trusted. */
  readonly root: Module | null;
  /** The variable values, without any guesses. */
  readonly values: RootValues;
  readonly guesses: Guesses;
  /** The inputs in a Terragrunt unit's own file, including those for which the root has no variable. */
  readonly inputs: ReadonlyMap<string, Assignment>;
  /** The value of `terraform.workspace`, which is unknown unless it is given. */
  readonly workspace: string | undefined;
  readonly providerVersion: string | undefined;
  readonly readers: FileReaders;
  readonly notices: Notice[];
  /** What Terraform refuses in the files that were parsed, as sentences: syntax errors, and names that are declared twice. */
  readonly mistakes: string[];
  /** The modules, files and resources that could hold scheduled actions, and were not read. */
  readonly unread: readonly UnreadPath[];
  /** The `.tf` files that were read, but that a `.tofu` file would replace if OpenTofu runs the root. */
  readonly shadowed: ReadonlySet<string>;
  readonly loading: Loading;
}

/** Reads the configuration in `dir`, or gives `null` if it has none. Positions spell files from `dir` as given. */
export async function loadConfiguration(
  dir: string,
  options: LoadOptions,
  trial?: Trial,
): Promise<Configuration | null> {
  const { cwd, workspace, given = {} } = options;
  const files = new Files((path) => resolve(cwd, path), trial);
  const ownNames = files.list(dir);
  const unitOptions = options.unit ?? (ownNames.some(isTerragruntFile) ? { dir } : undefined);
  if (!unitOptions && configurationFiles(ownNames).length === 0) return null;

  const { loadModules } = await import('./load/modules.js');
  const { readRootValues } = await import('./load/root-values.js');
  const unit =
    unitOptions && (await (await import('./load/terragrunt.js')).readUnit(unitOptions, dir, cwd, files));
  const rootDir = unit?.moduleDir ?? dir;
  const names = rootDir === dir ? ownNames : files.list(rootDir);
  // The tool is looked for only once a `.tofu` file makes it matter.
  let choice: Pick<LoadOptions, 'tool' | 'doubtsTool'> | undefined;
  const chooseTool = (): typeof choice => {
    if (configurationFiles(names, 'terraform').length === 0) return { tool: 'tofu' };
    const tool = options.tool ?? toolShownAt(resolve(cwd, unit?.dir ?? dir));
    if (tool) return { tool, doubtsTool: options.doubtsTool };
    return { tool: options.lastTool, doubtsTool: options.lastTool === 'terraform' };
  };
  const [passedOver, shadowed] = [new Set<string>(), new Set<string>()];
  const choose = (folder: string, listed: readonly string[]): string[] => {
    if (listed.some(isTofuFile)) choice ??= chooseTool();
    const chosen = configurationFiles(listed, choice?.tool);
    if (choice?.doubtsTool) {
      const ofTofu = configurationFiles(listed, 'tofu');
      for (const name of listed.filter(isTofuFile)) passedOver.add(join(folder, name));
      for (const name of chosen) if (!ofTofu.includes(name)) shadowed.add(join(folder, name));
    }
    return chosen;
  };
  const { root, unread } =
    unit?.moduleDir === null
      ? { root: null, unread: [] }
      : await loadModules(rootDir, names, cwd, files, choose, unit?.workingDir);
  const { values, guesses } = await readRootValues(root, { cwd, dir: rootDir, names, unit }, given, files);
  // Terragrunt keeps the lock file in the unit.
  const home = unit?.names.includes(LOCK_FILE) ? unit : { dir: rootDir, names };
  const lock = home.names.includes(LOCK_FILE) ? files.read(home.dir, LOCK_FILE) : null;
  const providerVersion = lock ? lockedProviderVersion(lock.text) : undefined;
  const { isOptionalVarFile } = await import('./load/var-files.js');
  const repeats = repeatsIn(root);
  return {
    // A trial includes the unit's settings, to check that the edit leaves the backend, source and generated files alone.
    root:
      root && unit
        ? {
            ...root,
            source: unit.source,
            otherBlocks: [...root.otherBlocks, ...(trial ? unit.settings() : [])],
          }
        : root,
    values,
    guesses,
    inputs: new Map([...(unit?.inputs ?? [])].filter(([, { isOwn }]) => isOwn)),
    workspace,
    providerVersion,
    readers: root
      ? (await import('./load/file-readers.js')).fileReaders(
          new Repository(rootDir, cwd, files),
          await (await import('../hcl/parser.js')).loadParser(),
        )
      : {},
    // A getter, since a syntax error in an expression is found only when that expression is evaluated.
    get notices() {
      const assumed = choice?.doubtsTool ? [ASSUMED_TERRAFORM] : choice && !choice.tool ? [ASSUMED_TOFU] : [];
      return [
        ...files.notices,
        ...files.undecoded.values(),
        ...repeats,
        ...assumed,
        ...(unit?.notices ?? []),
      ];
    },
    get mistakes() {
      const syntaxErrors = [...files.syntaxErrors].filter(([file]) => !isOptionalVarFile(file));
      return [...syntaxErrors.map(([, words]) => words), ...repeats.map(({ message }) => message)];
    },
    get unread() {
      const reason = 'a file that only OpenTofu reads';
      const ofTofu = Array.from(passedOver, (path) => ({ path, reason, command: null }));
      return [...unread, ...(unit?.unread ?? []), ...files.unread, ...ofTofu];
    },
    shadowed,
    loading: {
      dir,
      options: { ...options, tool: undefined, ...choice },
      files: files.paths,
      ...(unit?.hasUnknownSource && { hasUnknownSource: true }),
    },
  };
}
