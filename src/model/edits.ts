import { groupBy, unique } from './collections.js';
import {
  wantedBy,
  type ConfigurationEntry,
  type EditBlockStep,
  type EditValueStep,
  type HandEdit,
  type ValuePath,
} from './plan.js';
import type { PreviewProof, Proof } from './proof.js';
import { count, listOf } from './text.js';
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

const NAMED_SHARERS = 5;

/** A step is listed under one address, so its review needs this note where the step serves several resources. */
export function sharedEditNote(
  served: readonly { readonly source: string; readonly address: string }[],
): string[] {
  const isOneState = served.every(({ source }) => source === served[0]?.source);
  const names = unique(
    served.map(({ source, address }) => (isOneState ? address : `${address} in ${source}`)),
  ).sort();
  const more = names.length > NAMED_SHARERS ? [count(names.length - NAMED_SHARERS, 'other')] : [];
  return names.length > 1
    ? [`This edit serves ${names.length} resources: ${listOf([...names.slice(0, NAMED_SHARERS), ...more])}.`]
    : [];
}

/** For a review: gives each shared step of the entry its `sharedEditNote`. */
export function withSharers(entry: ConfigurationEntry): ConfigurationEntry {
  const served = groupBy(wantedBy(entry), ({ step }) => step);
  const steps = entry.steps.map((step) => ({
    ...step,
    notes: [...sharedEditNote(served.get(stepId(step)) ?? []), ...step.notes],
  }));
  return { ...entry, steps };
}

/** The names on the way to a value, without the `#2` and the `<alternate>` that only tell a program's values apart. */
export function namesIn(path: ValuePath): string[] {
  return path
    .flatMap((step) => (typeof step === 'string' ? step.replace(/#\d+$/, '') : []))
    .filter((name) => !/^<\w+>$/.test(name));
}
