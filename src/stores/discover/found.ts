import { readdirSync, realpathSync, type BigIntStats } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { isConfiguration } from '../../hcl/file-names.js';
import type { UnreadPath } from '../../model/coverage.js';
import { SchedfixError, toProblem, type Problem } from '../../model/errors.js';
import type { Location } from '../../model/location.js';
import { isWithin } from '../../model/paths.js';
import { shellCommand } from '../../model/text.js';

export interface FoundState {
  /** A target that names exactly this state. */
  readonly source: string;
  readonly location: Location;
  readonly configDir: string | null;
  /** Only the backend of a folder among the targets gave it `configDir`. */
  readonly isTiedByBackend?: true;
  readonly workspace?: string;
  readonly varFiles?: readonly string[];
  /** A search met it, and its name does not prove it a state. */
  readonly tentative: boolean;
  /** Its bytes are another command's output, as with `-` or `<(...)`. */
  readonly isPiped?: boolean;
  /** Terraform is known to keep a state there, so that no bytes mean no resources, whatever its name. */
  readonly mayBeEmpty?: boolean;
  /** An object's size, if a listing gave it. */
  readonly listedBytes?: number;
}

export interface FoundError {
  readonly source: string;
  readonly error: Problem;
  /** The root whose state it is, where that is known. */
  readonly configDir?: string;
  readonly varFiles?: readonly string[];
}

export type Found = FoundState | FoundError;

/** What one target gave, with what it takes to reconcile it with the other targets. */
export interface Candidate {
  readonly found: Found;
  /** Equal for two names of one state. The source, if absent. */
  readonly identity?: string;
  /** Of two names for one state, the higher is kept. */
  readonly rank?: number;
  /** Targets that reach the state that this error points to. If one was given, all is well. */
  readonly reachedBy?: readonly string[];
  /** Var files from the settings, which are for the state only if it turns out to have a configuration. */
  readonly offeredVarFiles?: readonly string[];
}

/** A state or a folder that one target leaves out, and that another may reach. */
export interface Unread {
  readonly entry: UnreadPath;
  /** That of the state which is left out. Without one, any state of the folder will do. */
  readonly identity?: string;
  /** The name of a Pulumi project, under which its checkpoints may have been found. */
  readonly project?: string;
}

export interface Search {
  readonly candidates: readonly Candidate[];
  readonly unread?: readonly Unread[];
  /** The absolute paths of the folders with configuration, which may call one another as modules. */
  readonly callers?: readonly string[];
  /** What to say if none of the candidates turns out to count. */
  readonly ifNothing?: () => Promise<Candidate>;
}

export function scanCommand(...words: string[]): string {
  return shellCommand(['schedfix', 'scan', ...words]);
}

export function failure(source: string, error: unknown, configDir?: string): Candidate {
  return { found: { source, error: toProblem(error), configDir } };
}

/** The folder in which a state's tool is run. Terragrunt units that share a module are different roots. */
export function rootOf(found: Found): string | undefined {
  const isUnit =
    'location' in found && found.location.type === 'terraform-cli' && found.location.tool === 'terragrunt';
  return isUnit ? found.location.dir : (found.configDir ?? undefined);
}

export function hasConfiguration(dir: string): boolean {
  try {
    return readdirSync(dir).some(isConfiguration);
  } catch {
    return false;
  }
}

/** The same for every path to one file or folder. */
export function realPath(cwd: string, path: string): string {
  try {
    return realpathSync.native(resolve(cwd, path));
  } catch {
    return resolve(cwd, path);
  }
}

/** `better` is the target that does reach the states. */
export function nothingFound(source: string, better?: string): SchedfixError {
  const advice =
    better === undefined
      ? 'Name a state file, a folder that holds one, or a remote target such as s3://BUCKET/KEY, terragrunt:DIR or pulumi:DIR.'
      : `Its state is kept elsewhere. Run: ${scanCommand(better)}`;
  return new SchedfixError(
    'no-states',
    `No state or Terraform configuration was found in ${source === '.' ? 'this folder' : source}. ${advice}`,
  );
}

/** With forward slashes, and relative to the working folder if it is under it. */
export function displayPath(cwd: string, path: string): string {
  const absolute = resolve(cwd, path);
  return (isWithin(cwd, absolute) ? relative(cwd, absolute) || '.' : absolute).replaceAll(sep, '/');
}

/** The same for every path to one file. Some network file systems give every file the inode 0. */
export function fileIdentity({ dev, ino }: BigIntStats, path: string): string {
  return ino === 0n ? path : `inode ${dev} ${ino}`;
}
