import type { EditBlockStep, EditValueStep, HandEdit, ValuePath } from './plan.js';
import type { PreviewProof, Proof } from './proof.js';
import type { FieldChange } from './values.js';

type Described = 'rules' | 'notes';

export interface DraftedStep<R> {
  readonly file: string;
  readonly step: Omit<EditBlockStep, Described> | Omit<EditValueStep, Described>;
  /** The requests that it serves. */
  readonly requests: readonly R[];
  /** What the edit itself calls for, beside the notes of its requests. */
  readonly notes?: readonly string[];
  /** The steps of one file differ only in `wanted`. */
  readonly proof?: Proof;
  readonly previews?: PreviewProof;
}

/** Requests that share a literal or a block, and so are met together or not at all. One that is met already has no step. */
export type EditGroup<R> = {
  readonly requests: readonly R[];
  /** How a person would make each change, as far as drafting found that. */
  readonly byHand?: ReadonlyMap<FieldChange, HandEdit>;
} & (
  | {
      readonly steps: readonly DraftedStep<R>[];
      /** The changes that a Pulumi project has already, which its stack does not show. */
      readonly met?: ReadonlySet<FieldChange>;
      /** Steps that change no text, and have a preview prove the `met` changes. */
      readonly checks?: readonly DraftedStep<R>[];
    }
  | { readonly refusal: string }
);

/** Names a step within its file, whatever lines and text it has by now. */
export function stepId({ address, path }: { readonly address: string; readonly path?: ValuePath }): string {
  return path ? JSON.stringify(path) : address;
}

/** The names on the way to a value, without the `#2` and the `<alternate>` that only tell a program's values apart. */
export function namesIn(path: ValuePath): string[] {
  return path
    .flatMap((step) => (typeof step === 'string' ? step.replace(/#\d+$/, '') : []))
    .filter((name) => !/^<\w+>$/.test(name));
}
