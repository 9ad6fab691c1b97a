// Matches a resource in a stack to its declaration in the program.
import type { Position } from '../../model/block.js';
import { declaredValue, type Declared } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import type { Field, FieldValues } from '../../model/values.js';
import { attributeOf, identityAttributes } from '../../state/attributes.js';
import { kinOf } from '../kin.js';
import { memberAt, type Traced } from './traced.js';
import { parseUrn } from '../../model/urn.js';

export interface ProgramResource {
  /** Such as `aws.autoscaling.Schedule` or `aws:autoscaling:Schedule`. */
  readonly type: string;
  /** `undefined` where the name is computed. */
  readonly name: string | undefined;
  readonly args: Traced;
  readonly at: Position;
}

/** The package, the module and the class. */
function typeKey(type: string): string {
  const words = type.split(/[:./]/);
  return [words[0], words[1], words.at(-1)].join();
}

function argumentAt(args: Traced, path: readonly string[]): Traced {
  return path.reduce(
    (owner, key) =>
      memberAt(owner, key, owner.type === 'collection' ? kinOf(key, [...owner.members.keys()]) : undefined),
    args,
  );
}

export function argumentOf({ args }: ProgramResource, { kind }: Subject, field: Field): Traced {
  return argumentAt(args, attributeOf(kind, field)?.pulumi ?? [field]);
}

/** Matches by type and name, since a source position may be stale, or lie in compiled output. The position only breaks a tie. */
export function declarationOf(
  subject: Subject,
  all: readonly ProgramResource[],
): ProgramResource | undefined {
  const { address, programPosition, identity } = subject;
  const { type, name } = parseUrn(address);
  const scalarAt = (args: Traced, path: readonly string[] | undefined): unknown => {
    const found = path && argumentAt(args, path);
    return found?.type === 'literal' ? found.value : undefined;
  };
  const has = (args: Traced, path: readonly string[] | undefined, value: unknown): boolean =>
    value !== undefined && scalarAt(args, path) === value;
  const names: Partial<Record<string, string>> = identity ?? {};
  const schedule = declaredValue(subject.declared as Declared<FieldValues>, 'schedule');
  const isAtPosition = ({ at }: ProgramResource): boolean =>
    at.file === programPosition?.file && at.line === programPosition.line;
  const clues: ((declaration: ProgramResource) => boolean)[] = [
    (declaration) => declaration.name === name,
    ...identityAttributes(subject).map(
      ([member, { pulumi }]) =>
        ({ args }: ProgramResource) =>
          has(args, pulumi, names[member]),
    ),
    ({ args }) => has(args, attributeOf(subject.kind, 'schedule')?.pulumi, schedule),
    isAtPosition,
  ];
  const namesAnother = ({ args }: ProgramResource): boolean =>
    identityAttributes(subject).some(([member, { pulumi }]) => {
      const [written, deployed] = [scalarAt(args, pulumi), names[member]];
      return typeof written === 'string' && deployed !== undefined && written !== deployed;
    });
  const possible = all.filter(
    (one) =>
      typeKey(one.type) === typeKey(type) &&
      (one.name === undefined ? !namesAnother(one) : one.name === name),
  );
  const [only, other] = clues.reduce((left, clue) => (left.some(clue) ? left.filter(clue) : left), possible);
  return other ? undefined : only;
}
