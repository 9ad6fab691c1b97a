import { formatPosition, type Position } from '../../model/block.js';
import { cached } from '../../model/collections.js';
import type { Subject } from '../../model/subject.js';
import type { Field } from '../../model/values.js';
import type { StackConfig } from './config.js';
import { argumentOf, declarationOf, type Declaration } from './declarations.js';
import { matcher } from './match.js';
import type { Program } from './program.js';
import { secretAt } from './yaml-values.js';
import { untraced, type Traced } from './traced.js';

export interface Located {
  readonly value: Traced;
  /** The program was not followed to the value, which is only the most likely one. */
  readonly isMatched?: boolean;
}

export type Locate = (subject: Subject, field: Field) => Located;

/** Finds where the fields of one stack's `subjects` are written: by the program where that can be followed, else by their values. */
export function locator(
  program: Program,
  config: StackConfig,
  subjects: readonly Subject[],
  top: Position,
): Locate {
  const declarations = program.declarations(config);
  const match = matcher(config, subjects);
  const known = new Map<Subject, Declaration | undefined>();
  return (subject, field) => {
    const declaration = cached(known, subject, () => declarationOf(subject, declarations));
    const traced = declaration && argumentOf(declaration, subject, field);
    const at = traced?.at ?? subject.programPosition ?? top;
    if (subject.secret?.includes(field)) return { value: secretAt(at) };
    if (traced && !(traced.type === 'untraced' && traced.isComputed)) return { value: traced };
    if (program.trouble) return { value: program.trouble };
    const matched = program.hint?.(subject, field, config) ?? match(subject, field);
    if (matched) return { value: matched, isMatched: true };
    const reason = `was not found in the stack's configuration, nor as a literal that can be edited. Change it in the program, at ${formatPosition(at)}.`;
    return { value: traced ?? config.rest ?? untraced(at, reason) };
  };
}
