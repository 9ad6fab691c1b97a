import { basename } from 'node:path';
import { SchedfixError, toProblem, type Problem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { Notice } from '../model/results.js';
import type { State } from '../model/state.js';
import { looksLikeState, readState } from '../state/read.js';
import type { FoundState } from '../stores/discover/found.js';
import { isTerraformStateName } from '../stores/discover/names.js';
import { openStore } from '../stores/open.js';
import type { StoreContext } from '../stores/store.js';
import { isTerraformFile } from '../stores/terraform/configuration.js';

export interface Reduced {
  readonly state: State;
  readonly hash: string;
  readonly notices: readonly Notice[];
}

/** `null` for a file that a search met, and that is no state. */
export type Reduction = Reduced | { readonly error: Problem } | null;

const PASSED_OVER: readonly State['format'][] = ['empty', 'terraform-show', 'terraform-plan'];

function refusal({ source }: FoundState, { code, message }: Problem): Problem {
  const isConfiguration = code === 'not-a-state' && isTerraformFile(basename(source));
  const reason = isConfiguration ? 'It is configuration, and no state. Name its folder instead.' : message;
  return { code, message: `${source === '-' ? 'Standard input' : source}: ${reason}` };
}

/** Reads one state, and keeps only its few relevant resources, so that a fleet's bytes never pile up. */
export async function reduce(found: FoundState, pin: boolean, context: StoreContext): Promise<Reduction> {
  let bytes: Buffer | undefined;
  try {
    const snapshot = await openStore(found.location, context).read();
    bytes = snapshot.bytes;
    const state = readState(bytes);
    // A command that failed leaves an empty pipe or file, which must not pass for a clean state.
    const mayBeEmpty = found.mayBeEmpty ?? (!found.isPiped && isTerraformStateName(found.source));
    if (state.format === 'empty' && !mayBeEmpty)
      throw new SchedfixError(
        'no-states',
        `It is empty. Check the command that ${found.isPiped ? 'feeds' : 'wrote'} it.`,
      );
    if (found.tentative && PASSED_OVER.includes(state.format)) return null;
    return { state, hash: pin ? sha256(bytes) : '', notices: snapshot.notices ?? [] };
  } catch (error) {
    context.signal?.throwIfAborted();
    if (!bytes) return { error: toProblem(error) };
    if (found.tentative && !looksLikeState(bytes)) return null;
    return { error: refusal(found, toProblem(error)) };
  }
}
