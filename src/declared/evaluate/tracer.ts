export interface Traced<T> {
  readonly value: T;
  /** The root variables that the value rests on. */
  readonly variables: ReadonlySet<string>;
}

/** Far beyond any real chain of references, and well within the stack. */
const MAX_DEPTH = 200;

/** Follows which root variables each value rests on, since the command line may have overridden any of them. */
export class Tracer {
  private current = new Set<string>();
  private depth = 0;

  note(variable: string): void {
    this.current.add(variable);
  }

  trace<T>(compute: () => T): Traced<T> {
    const outer = this.current;
    const variables = (this.current = new Set());
    this.depth += 1;
    try {
      return { value: compute(), variables };
    } finally {
      this.depth -= 1;
      this.current = outer;
    }
  }

  /** Computes each key's value once. A value that depends on itself is unknown. */
  memoize<T>(compute: (key: string) => T | undefined): (key: string) => T | undefined {
    const results = new Map<string, Traced<T | undefined> | 'pending'>();
    return (key) => {
      let result = results.get(key);
      if (result === 'pending' || this.depth > MAX_DEPTH) return undefined;
      if (!result) {
        results.set(key, 'pending');
        result = this.trace(() => compute(key));
        results.set(key, result);
      }
      for (const variable of result.variables) this.note(variable);
      return result.value;
    };
  }
}
