// Most scalable targets have no scheduled action, and no rule asks about those. An offline scan of bare states only counts them.
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { isTerraformFile, isTerragruntFile } from '../hcl/file-names.js';
import { ACTION_KINDS, actionSpec, isAction, isParent, parentSpec, SPECS } from '../kinds/index.js';
import { hasIdentity, nameKey, parentOf, placeKey } from '../kinds/keys.js';
import { parentBehind } from '../kinds/resized.js';
import type { Kind } from '../model/resource.js';
import type { State } from '../model/state.js';
import type { FoundState } from '../stores/discover/found.js';
import type { ScanOptions } from './options.js';

/** Each kind of group or target that matters only through its actions, with the types of those actions. */
const SCHEDULED_BY = ACTION_KINDS.flatMap((kind) => {
  const parent = actionSpec(kind).parent?.kind;
  return parent && !parentSpec(parent).isJudgedAlone
    ? { parent, types: [SPECS[kind].terraform, SPECS[kind].pulumi] }
    : [];
});

/** The kinds that a state's bytes hold no action for. A wrong guess, as for compressed bytes, only costs a second reading. */
export function idleKindsIn(bytes: Buffer): Kind[] {
  return SCHEDULED_BY.flatMap(({ parent, types }) =>
    types.some((type) => bytes.includes(type)) ? [] : parent,
  );
}

/** AWS is asked about every target, a configuration may add actions to any, and `--address` may name one. */
export function maySkipIdle(
  states: readonly FoundState[],
  { offline, addresses, tfPlan }: ScanOptions,
  cwd: string,
): boolean {
  const isBare = ({ location, configDir, isPiped }: FoundState): boolean => {
    if (location.type !== 'file' || isPiped) return false;
    try {
      return (
        configDir === null ||
        !readdirSync(resolve(cwd, configDir)).some((name) => isTerraformFile(name) || isTerragruntFile(name))
      );
    } catch {
      return false;
    }
  };
  return offline === true && !addresses?.length && tfPlan === undefined && states.every(isBare);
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
