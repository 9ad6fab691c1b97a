// The errors that stop an evaluation. Each is created once: try() may catch thousands, and capturing a stack trace is slow.

/** Terraform itself would report an error here, which try() and can() catch. Thrown only where that is certain. */
export const INVALID = new Error('Terraform refuses the expression.');

/** An operand is unknown, or the case is one that is not worked out here. The result is unknown. */
export const UNDECIDED = new Error('The result is unknown.');

export const OVER_BUDGET = new Error('The evaluation is over its budget.');

export function invalid(): never {
  throw INVALID;
}

export function undecided(): never {
  throw UNDECIDED;
}

/** The result of `compute`, or of `otherwise` if `compute` throws `interruption`. */
export function recover<T>(interruption: Error, compute: () => T, otherwise: () => T): T {
  try {
    return compute();
  } catch (error) {
    if (error !== interruption) throw error;
    return otherwise();
  }
}
