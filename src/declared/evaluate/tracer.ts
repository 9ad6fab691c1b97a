import { Unknown } from './value.js';

export interface WithVariables<T> {
  readonly value: T;
  /** The root variables that the value depends on. */
  readonly variables: ReadonlySet<string>;
}

const CIRCULAR: WithVariables<Unknown> = { value: new Unknown('its own value'), variables: new Set() };

/** Tracks which root variables each value depends on, since the command line may have overridden any of them. */
export class Tracer {
  private current = new Set<string>();

  note(variable: string): void {
    this.current.add(variable);
  }

  trace<T>(compute: () => T): WithVariables<T> {
    const outer = this.current;
    const variables = (this.current = new Set());
    try {
      return { value: compute(), variables };
    } finally {
      this.current = outer;
    }
  }

  /** Computes each key's value once. A value that depends on itself is unknown. */
  memoize<T>(compute: (key: string) => T): (key: string) => T | Unknown {
    const results = new Map<string, WithVariables<T | Unknown>>();
    return (key) => {
      let result = results.get(key);
      if (!result) {
        results.set(key, CIRCULAR);
        result = this.trace(() => compute(key));
        results.set(key, result);
      }
      for (const variable of result.variables) this.note(variable);
      return result.value;
    };
  }
}
