// A scalable target is idle if no scheduled action resizes it. No rule judges an idle target, so an offline scan of
// state files without configuration validates idle targets and keeps only their number.
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { isTerraformFile, isTerragruntFile } from '../hcl/file-names.js';
import { actionSpec, isAction, isParent, parentSpec } from '../kinds/index.js';
import { hasIdentity, nameKey, parentOf, placeKey } from '../kinds/keys.js';
import { parentBehind } from '../kinds/resized.js';
import { unique } from '../model/collections.js';
import type { State } from '../model/state.js';
import type { FoundState } from '../stores/discover/found.js';
import type { ScanOptions } from './options.js';

/** Leaves out the targets of a state that has no action for any. `idle` is their number. */
export function withoutIdle(state: State): { state: State; idle: number } {
  const scheduled = new Set(
    state.resources.filter(isAction).map(({ kind }) => actionSpec(kind).parent?.kind),
  );
  const resources = state.resources.filter(
    (one) =>
      !isParent(one) ||
      one.planned !== undefined ||
      scheduled.has(one.kind) ||
      parentSpec(one.kind).isJudgedAlone,
  );
  return { state: { ...state, resources }, idle: state.resources.length - resources.length };
}

/** AWS is asked about every target, a configuration may add actions to any, and `--address` may name one. */
export function maySkipIdle(
  states: readonly FoundState[],
  { offline, addresses, tfPlan }: ScanOptions,
  cwd: string,
): boolean {
  const lacksConfiguration = (dir: string): boolean => {
    try {
      return !readdirSync(resolve(cwd, dir)).some((name) => isTerraformFile(name) || isTerragruntFile(name));
    } catch {
      return false;
    }
  };
  return (
    offline === true &&
    !addresses?.length &&
    tfPlan === undefined &&
    states.every(({ location, isPiped }) => location.type === 'file' && !isPiped) &&
    unique(states.flatMap(({ configDir }) => configDir ?? [])).every(lacksConfiguration)
  );
}

/** Whether an action of this state may need a target that was only counted: to resize it, or to learn the account from it. */
export function needsOtherStates({ resources, prior = [] }: State): boolean {
  const actions = [...resources, ...prior].filter(isAction);
  const parents = actions.length > 0 ? resources.filter(isParent).filter(hasIdentity) : [];
  const own = new Set(parents.map((parent) => placeKey(parent.place) + nameKey(parent)));
  return actions.some((action) => {
    if (!hasIdentity(action) || action.planned || Object.values(action.place).includes(null)) return true;
    const parent = parentOf(action) ?? parentBehind(action.stored?.resizes);
    return (
      parent !== undefined &&
      !parentSpec(parent.kind).isJudgedAlone &&
      !own.has(placeKey(action.place) + nameKey(parent))
    );
  });
}
