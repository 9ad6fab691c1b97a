import type { EditBlockStep, EditValueStep, HandEdit, ValuePath } from './plan.js';
import type { PreviewProof, Proof } from './proof.js';
import type { FieldChange } from './values.js';

type Described = 'rules' | 'notes';

export interface DraftedStep<R> {
  readonly file: string;
  readonly step: Omit<EditBlockStep, Described> | Omit<EditValueStep, Described>;
  /** The edit requests that this step fulfils. */
  readonly requests: readonly R[];
  /** Notes about the edit itself, in addition to the notes of its requests. */
  readonly notes?: readonly string[];
  /** The proofs of one file's steps differ only in `wanted`. */
  readonly proof?: Proof;
  readonly previews?: PreviewProof;
}

/**
 * Edit requests that share a literal or a block, and so succeed or fail together. A request
 * that the source already satisfies gets no step.
 */
export type EditGroup<R> = {
  readonly requests: readonly R[];
  /** How a person would make each change, as far as drafting found that. */
  readonly byHand?: ReadonlyMap<FieldChange, HandEdit>;
} & (
  | {
      readonly steps: readonly DraftedStep<R>[];
      /** The changes that the Pulumi project's files already have, though the stack does not show them. */
      readonly met?: ReadonlySet<FieldChange>;
      /** Steps that change no text. They only make a Pulumi preview confirm the `met` changes. */
      readonly checks?: readonly DraftedStep<R>[];
    }
  | { readonly refusal: string }
);

/** Identifies a step within its file, even after the file's lines have moved or its text has changed. */
export function stepId({ address, path }: { readonly address: string; readonly path?: ValuePath }): string {
  return path ? JSON.stringify(path) : address;
}

/** The names on the way to a value, without the `#2` and the `<alternate>` that only tell a program's values apart. */
export function namesIn(path: ValuePath): string[] {
  return path
    .flatMap((step) => (typeof step === 'string' ? step.replace(/#\d+$/, '') : []))
    .filter((name) => !/^<\w+>$/.test(name));
}
