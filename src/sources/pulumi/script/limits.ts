// Bounds the work on a program. Conditions are often unknown, so a recursion that ends when it runs need not end when it is traced.
import type { Node } from '@babel/types';

const [MAX_STEPS, MAX_DEPTH, MAX_RECURSIONS] = [300_000, 250, 50];

export class Limits {
  #steps = 0;
  #depth = 0;
  readonly #running = new Set<Node>();
  readonly #recursions = new Map<Node, number>();

  /** Throws once the whole trace has used up its steps. */
  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw new RangeError('Too many steps');
  }

  /** Copying a member takes far less time than tracing an expression. */
  copy(members: number): void {
    this.#spend(members / 20);
  }

  step(): void {
    this.#spend(1);
  }

  /** `undefined` where expressions nest too deeply. */
  nested<T>(trace: () => T): T | undefined {
    this.step();
    if (this.#depth >= MAX_DEPTH) return undefined;
    this.#depth++;
    const result = trace();
    this.#depth--;
    return result;
  }

  /** `undefined` once a function or class has recursed too often. Each callee has its own count, so the others are still traced. */
  called<T>(callee: Node, trace: () => T): T | undefined {
    if (this.#running.has(callee)) {
      const count = this.#recursions.get(callee) ?? 0;
      this.#recursions.set(callee, count + 1);
      return count < MAX_RECURSIONS ? trace() : undefined;
    }
    this.#running.add(callee);
    const result = trace();
    this.#running.delete(callee);
    return result;
  }
}
