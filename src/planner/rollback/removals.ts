// The steps that bring back what a run removed from AWS and from a state.
import { readExcerpts } from '../../journal/excerpts.js';
import type { Progress } from '../../journal/history.js';
import { isAction, standsAlone } from '../../kinds/index.js';
import { refKey } from '../../kinds/keys.js';
import { liveIn, type LiveReads } from '../../look/aws.js';
import type { LookContext } from '../../look/context.js';
import type {
  CreateActionStep,
  DeleteActionStep,
  Guard,
  RestoreResourceStep,
  StateStep,
} from '../../model/plan.js';
import type { Instant } from '../../model/values.js';
import { rewriteState } from '../../state/excerpts.js';
import { differenceFrom, NOT_OVERWRITTEN, reappeared } from '../../steps/delete-action/index.js';
import { recreation } from '../../steps/delete-action/reverse.js';
import { resourcesIn, type Resources } from '../../steps/patch-state/stored.js';

interface Scene {
  readonly progress: Progress;
  readonly liveReads: LiveReads;
  readonly state: Resources | null;
  readonly now: Instant;
}

/** Throws if another action has taken the name. A Put would overwrite that action. */
export function reverseDeletion(
  step: DeleteActionStep,
  guards: readonly Guard[],
  { progress, liveReads, state, now }: Scene,
): { step?: CreateActionStep; note?: string } {
  const { address, ref, before, priorFaults, beside, backup } = step;
  const live = liveIn(liveReads, ref);
  if (live) {
    // The deletion may never have landed, an earlier rollback may have undone it, or an apply of the old source has.
    const mayBeSame = progress.status !== 'applied' || state?.has(address) === true;
    if (mayBeSame && !differenceFrom(step, live, now)) return {};
    throw reappeared(address, NOT_OVERWRITTEN);
  }
  if (!standsAlone(ref.kind) && liveReads.get(refKey(ref))?.parent.status === 'missing')
    return { note: `${address} was not created again in AWS, since what it resized is gone.` };
  const values = recreation(ref.kind, before, now);
  if (!values) return { note: `${address} has no run left, so AWS does not let it be created again.` };
  return {
    step: {
      type: 'create-action',
      address,
      rules: [],
      notes: [],
      changes: [],
      guards,
      ref,
      values,
      priorFaults,
      beside,
      backup,
    },
    note: `The runs that ${address} has missed since its removal are not made up.`,
  };
}

/** A step for each removed resource that the state lacks. Throws if the state can no longer take one. */
export async function restoreSteps(
  { folder }: LookContext,
  run: string,
  { writes }: Progress,
  bytes: Buffer,
  written: readonly StateStep[],
): Promise<RestoreResourceStep[]> {
  // Every attempt starts from the state that the plan pinned and removes the same resources, so the last backup will do.
  const backup = writes
    .flatMap((write) => (write.type === 'state-write' ? (write.excerpts ?? []) : []))
    .at(-1);
  if (backup === undefined) return [];
  const present = resourcesIn(bytes);
  const restored = (await readExcerpts(folder, run, backup)).filter(({ address }) => !present.has(address));
  const after = resourcesIn(rewriteState(bytes, { edits: [], restored }).bytes);
  const deleted = new Map(
    written.flatMap((step) => (step.type === 'delete-action' ? [[step.address, step.ref]] : [])),
  );
  return restored.flatMap(({ address }) => {
    const resource = after.get(address);
    if (!resource?.stored || !isAction(resource)) return [];
    const { kind, stored: values } = resource;
    const arnFrom = deleted.get(address);
    return {
      type: 'restore-resource',
      address,
      kind,
      rules: [],
      notes: [],
      changes: [],
      guards: [],
      values,
      backup,
      ...(arnFrom && { arnFrom }),
    };
  });
}
