import type { Expression } from '../../hcl/tree.js';
import { Budget } from './budget.js';
import { Tracer } from './tracer.js';
import { Unknown, type Evaluated } from './value.js';

/** What all the expressions of one root module share. */
export interface Runtime {
  readonly budget: Budget;
  readonly tracer: Tracer;
  /** The text of a file in the repository, by its path from the root module. */
  readonly readFile?: (path: string) => string | undefined;
  /** The same file, parsed as a template. */
  readonly readTemplate?: (path: string) => Expression | undefined;
}

/** Where an expression stands. */
export interface Names {
  readonly runtime: Runtime;
  /** The value of a bare name, such as `var` or `each`. */
  readonly get: (name: string) => Evaluated;
  /** Set within try(): hears of each operation that may fail once an unknown operand is known. */
  readonly onDoubt?: (unknown: Unknown) => void;
}

export function newRuntime(): Runtime {
  return { budget: new Budget(), tracer: new Tracer() };
}

/** For an expression that may refer to nothing, such as a default or a line of a var file. */
export function noNames(runtime = newRuntime()): Names {
  return { runtime, get: (name) => new Unknown(name) };
}

export function withName(outer: Names, name: string | null, value: Evaluated): Names {
  if (name === null) return outer;
  const { runtime, get, onDoubt } = outer;
  return { runtime, onDoubt, get: (asked) => (asked === name ? value : get(asked)) };
}
