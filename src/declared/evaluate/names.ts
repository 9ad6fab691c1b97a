import type { Expression } from '../../hcl/tree.js';
import { Budget } from './budget.js';
import { Tracer } from './tracer.js';
import { Unknown, type Evaluated } from './value.js';

/** Paths lead from the root module to a file in the repository. */
export interface FileReaders {
  readonly readFile?: (path: string) => string | undefined;
  /** Called with text that could not be decoded, so that a notice can name the file. */
  readonly onUndecoded?: (text: string, line: number, trouble: string) => void;
  /** What `fileset()` gives for a folder. */
  readonly listFiles?: (dir: string, pattern: string) => readonly string[] | undefined;
  /** The file as `templatefile()` reads it. */
  readonly readTemplate?: (path: string) => Expression | undefined;
  /** The values of one of the user's own YAML or JSON files, each with its position. */
  readonly readData?: (path: string, isTemplate: boolean) => Expression | undefined;
}

/** What all the expressions of one root module share. */
export interface Runtime extends FileReaders {
  readonly budget: Budget;
  readonly tracer: Tracer;
}

/** The names that an expression can refer to. */
export interface Names {
  readonly runtime: Runtime;
  /** The value of a bare name, such as `var` or `each`. */
  readonly get: (name: string) => Evaluated;
  /** Set within try(): called for each operation that may fail once an unknown operand is known. */
  readonly onDoubt?: (unknown: Unknown) => void;
}

export function newRuntime(): Runtime {
  return { budget: new Budget(), tracer: new Tracer() };
}

/** For an expression that can have no references, such as a default or a line of a var file. */
export function noNames(runtime = newRuntime()): Names {
  return { runtime, get: (name) => new Unknown(name) };
}

export function withName(outer: Names, name: string | null, value: Evaluated): Names {
  if (name === null) return outer;
  const { runtime, get, onDoubt } = outer;
  return { runtime, onDoubt, get: (asked) => (asked === name ? value : get(asked)) };
}
