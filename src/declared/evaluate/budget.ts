import { OVER_BUDGET } from './interruptions.js';

/** Each limit is far above real use, and together they keep an evaluation within seconds and a 512 MB heap. */
export const LIMITS = {
  /** The items and characters in one value. */
  size: 2_000_000,
  /** The work for one root module: a step for each part of an expression, and more for what it builds. */
  steps: 20_000_000,
  /** How deeply expressions may nest, counting references through locals, variables and outputs. */
  depth: 500,
} as const;

/** Costs in steps, roughly in proportion to memory or time. */
export const COSTS = { collection: 24, member: 4, round: 10, interruption: 50 } as const;

export type Limit = keyof typeof LIMITS;

/** Keeps a configuration from taking unbounded time or memory. */
export class Budget {
  /** The limits that have left some value unknown. */
  readonly exceeded = new Set<Limit>();
  private steps = 0;
  private depth = 0;

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > LIMITS.steps) this.refuse('steps');
  }

  /** Called before building a value that can be far larger than its operands. */
  allow(size: number): void {
    if (size > LIMITS.size) this.refuse('size');
  }

  nested<T>(compute: () => T): T {
    this.spend(1);
    if (this.depth >= LIMITS.depth) this.refuse('depth');
    this.depth += 1;
    try {
      return compute();
    } catch (error) {
      // A value can be nested deeper than any expression, and the stack may end before the limit does.
      if (error instanceof RangeError) this.refuse('depth');
      throw error;
    } finally {
      this.depth -= 1;
    }
  }

  private refuse(limit: Limit): never {
    this.exceeded.add(limit);
    throw OVER_BUDGET;
  }
}
