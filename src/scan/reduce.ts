import { basename } from 'node:path';
import { isTerraformFile } from '../hcl/file-names.js';
import { SchedfixError, toProblem, type Problem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { TerraformTool } from '../model/location.js';
import type { Notice } from '../model/results.js';
import type { State } from '../model/state.js';
import { readState } from '../state/read.js';
import { looksLikeState } from '../state/resemblance.js';
import type { FoundState } from '../stores/discover/found.js';
import { isTerraformStateName } from '../stores/discover/names.js';
import { openStore } from '../stores/open.js';
import type { Store, StoreContext } from '../stores/store.js';
import { withoutIdle } from './idle-targets.js';

export interface Reduced {
  readonly state: State;
  readonly hash: string;
  /** How many scalable targets were only counted, since the state has no action for any. */
  readonly idle?: number;
  readonly writtenBy?: TerraformTool;
  readonly notices: readonly Notice[];
  /** Why a stack may not show all that is deployed: an update is running, or was cut off. */
  readonly unsettled: readonly Problem[];
}

/** `null` for a file that a search met, and that is no state. */
export type Reduction = Reduced | { readonly error: Problem } | null;

const PASSED_OVER: readonly State['format'][] = [
  'empty',
  'terraform-show',
  'terraform-plan',
  'pulumi-preview',
];

function refusal({ source }: FoundState, { code, message }: Problem): Problem {
  const isConfiguration = code === 'not-a-state' && isTerraformFile(basename(source));
  const reason = isConfiguration ? 'It is configuration, and no state. Name its folder instead.' : message;
  return { code, message: `${source === '-' ? 'Standard input' : source}: ${reason}` };
}

/** A lock that cannot be looked for is no reason to withhold what was read. */
async function lockOn(store: Store, state: State): Promise<Problem[]> {
  const problem = await store.checkIdle(state).then(() => undefined, toProblem);
  return problem?.code === 'state-locked' ? [problem] : [];
}

/** Each tool names its own registry in the address of a provider. */
function writerOf(bytes: Buffer): TerraformTool | undefined {
  const start = bytes.indexOf('provider[\\"registry.');
  if (start === -1) return undefined;
  return bytes.subarray(start, start + 32).includes('opentofu.org') ? 'tofu' : 'terraform';
}

/** `pinned` adds the state's hash, for a plan. `lean` only counts the targets that no action of the state can resize. */
export type Depth = 'pinned' | 'whole' | 'lean';

/** Reads one state, and keeps only its few relevant resources, so that a fleet's bytes never pile up. */
export async function reduce(found: FoundState, depth: Depth, context: StoreContext): Promise<Reduction> {
  let bytes: Buffer | undefined;
  try {
    const store = openStore(found.location, (await context.within?.(found.source)) ?? context);
    const snapshot = await store.read();
    bytes = snapshot.bytes;
    const [pin, state] = [depth === 'pinned', readState(bytes)];
    // A command that failed leaves an empty pipe or file, which must not pass for a clean state.
    const mayBeEmpty = found.mayBeEmpty ?? (!found.isPiped && isTerraformStateName(found.source));
    if (state.format === 'empty' && !mayBeEmpty)
      throw new SchedfixError(
        'no-states',
        `It is empty. Check the command that ${found.isPiped ? 'feeds' : 'wrote'} it.`,
      );
    // For a workspace that was never applied, `state pull` makes up a state of serial 0.
    const isUnused = found.mayBeEmpty && state.serial === 0 && state.resources.length === 0;
    if (found.tentative && (isUnused || PASSED_OVER.includes(state.format))) return null;
    const unsettled = [
      // A plan need not look for a lock, since `apply` does.
      ...(state.tool === 'pulumi' && !pin ? await lockOn(store, state) : []),
      ...(state.readOnly?.code === 'pending-operations' ? [state.readOnly] : []),
    ];
    const writtenBy = state.format === 'terraform-v4' ? writerOf(bytes) : undefined;
    return {
      ...(depth === 'lean' ? withoutIdle(state) : { state }),
      hash: pin ? sha256(bytes) : '',
      writtenBy,
      notices: snapshot.notices ?? [],
      unsettled,
    };
  } catch (error) {
    context.signal?.throwIfAborted();
    if (!bytes) return { error: toProblem(error) };
    if (found.tentative && !looksLikeState(bytes)) return null;
    return { error: refusal(found, toProblem(error)) };
  }
}
