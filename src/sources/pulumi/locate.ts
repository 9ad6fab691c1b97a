import { formatPosition, type Position } from '../../model/block.js';
import { cached } from '../../model/collections.js';
import type { Subject } from '../../model/subject.js';
import type { Field } from '../../model/values.js';
import type { StackConfig } from './config.js';
import { argumentOf, declarationOf, type ProgramResource } from './declarations.js';
import { matcher } from './match.js';
import type { Program } from './program.js';
import { secretAt } from './yaml-values.js';
import { untraced, type Traced } from './traced.js';

export interface Locator {
  readonly locate: (subject: Subject, field: Field) => Traced;
  readonly declarationOf: (subject: Subject) => ProgramResource | undefined;
}

/** Finds where a stack's fields are written: by tracing the program, or else by searching the configuration for their values. */
export function locator(
  program: Program,
  config: StackConfig,
  subjects: readonly Subject[],
  top: Position,
): Locator {
  const declarations = program.declarations(config);
  if ('reason' in declarations) return { locate: () => declarations, declarationOf: () => undefined };
  const match = matcher(config, subjects);
  const known = new Map<Subject, ProgramResource | undefined>();
  const declared = (subject: Subject): ProgramResource | undefined =>
    cached(known, subject, () => declarationOf(subject, declarations));
  const locate = (subject: Subject, field: Field): Traced => {
    const declaration = declared(subject);
    const traced = declaration && argumentOf(declaration, subject, field);
    const at = traced?.at ?? subject.programPosition ?? top;
    if (subject.secret?.includes(field)) return secretAt(at);
    if (traced && !(traced.type === 'untraced' && traced.isComputed)) return traced;
    if (program.trouble) return program.trouble;
    const matched = program.hint?.(subject, field, config) ?? match(subject, field);
    if (matched) return matched;
    const reason = `was not found in the stack's configuration, nor as a literal that can be edited. Change it in the program, at ${formatPosition(at)}.`;
    return traced ?? config.rest ?? untraced(at, reason);
  };
  return { locate, declarationOf: declared };
}
