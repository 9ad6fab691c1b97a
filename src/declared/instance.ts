import type { Block } from '../model/block.js';
import { cached } from '../model/collections.js';
import type { Kind } from '../model/resource.js';
import type { ResourceType } from '../state/attributes.js';
import type { Address, Key, Segment } from './address.js';
import { repetitionOf, repetitionOfKey } from './evaluate/repetition.js';
import type { ModuleScope } from './evaluate/scope.js';
import { Unknown } from './evaluate/value.js';
import { checkLimit } from './limits.js';
import type { Module } from './module.js';
import type { Body } from '../hcl/tree.js';

/** One instance of a resource block that rules judge. */
export interface Instance extends ResourceType {
  readonly block: Block;
  readonly body: Body;
  readonly scope: ModuleScope;
  readonly step: Segment;
}

/** Tests whether a module holds a wanted kind at any depth, so that other calls' `count` or `for_each` need not be evaluated. */
function holderOf(isWanted: (kind: Kind) => boolean): (module: Module | null) => boolean {
  const known = new Map<Module, boolean>();
  const holds = (module: Module | null): boolean =>
    module !== null &&
    cached(
      known,
      module,
      () =>
        [...module.resources.values()].some(({ judged }) => judged && isWanted(judged.kind)) ||
        [...module.calls.values()].some((call) => holds(call.module)),
    );
  return holds;
}

/** The instances that surely exist. An unknown `count` or `for_each` yields none. */
export function allInstances(root: ModuleScope): Instance[] {
  const found: Instance[] = [];
  const holdsJudged = holderOf(() => true);
  let moduleCount = 0;
  const visit = (scope: ModuleScope): void => {
    const stepsOf = (name: string): Segment[] => {
      const instances = scope.instances(name);
      return instances instanceof Unknown ? [] : [...instances.keys()].map((key) => ({ name, key }));
    };
    for (const [name, { body, judged }] of scope.module.resources) {
      if (!judged) continue;
      for (const step of stepsOf(name)) found.push({ body, scope, step, ...judged });
      checkLimit('resources', found.length);
    }
    for (const [name, { module }] of scope.module.calls) {
      for (const step of holdsJudged(module) ? stepsOf(name) : []) {
        checkLimit('modules', ++moduleCount);
        const child = scope.child(step);
        if (child) visit(child);
      }
    }
  };
  visit(root);
  return found;
}

/** A block whose instances are unknown. */
export interface UnknownInstances {
  /** Has no key at the steps whose instances are unknown. */
  readonly address: Address;
  /** The `count` or `for_each`, of the block itself or of a module call above it. */
  readonly argument: string;
  readonly unknown: Unknown;
}

/** The blocks of the wanted kinds that `allInstances` skips, except those that surely have no instance. */
export function unknownInstances(root: ModuleScope, isWanted: (kind: Kind) => boolean): UnknownInstances[] {
  const found: UnknownInstances[] = [];
  const holdsWanted = holderOf(isWanted);
  type Doubt = Omit<UnknownInstances, 'address'> | undefined;
  const expand = (scope: ModuleScope, name: string, body: Body): { keys: Key[]; doubt: Doubt } => {
    const instances = scope.instances(name);
    if (!(instances instanceof Unknown)) return { keys: [...instances.keys()], doubt: undefined };
    const repetition = repetitionOf(body);
    // One keyless instance stands for all of them. Its `each` and `count` are unknown.
    return {
      keys: [undefined],
      doubt: { argument: repetition === 'single' ? 'enabled' : repetition, unknown: instances },
    };
  };
  let moduleCount = 0;
  const visit = (scope: ModuleScope, above: Doubt): void => {
    for (const [name, { body, judged }] of scope.module.resources) {
      if (!judged || !isWanted(judged.kind)) continue;
      const { keys, doubt } = expand(scope, name, body);
      const cause = above ?? doubt;
      if (cause && keys.length > 0)
        found.push({ address: [...scope.address, { name, key: undefined }], ...cause });
      checkLimit('resources', found.length);
    }
    for (const [name, { body, module }] of scope.module.calls) {
      if (!holdsWanted(module)) continue;
      const { keys, doubt } = expand(scope, name, body);
      for (const key of keys) {
        checkLimit('modules', ++moduleCount);
        const child = scope.child({ name, key });
        if (child) visit(child, above ?? doubt);
      }
    }
  };
  visit(root, undefined);
  return found;
}

/**
 * The instance at an address from a state or plan. The address is trusted where `count` or `for_each`
 * is unknown. `onDropped` is called for a block that no longer has that instance.
 */
export function findInstance(
  scope: ModuleScope,
  [step, ...rest]: Address,
  onDropped?: (scope: ModuleScope, name: string) => void,
): Instance | undefined {
  const body = step && scope.bodyOf(step.name);
  if (!body || repetitionOf(body) !== repetitionOfKey(step.key)) return undefined;
  if (scope.lacks(step)) {
    onDropped?.(scope, step.name);
    return undefined;
  }
  if (rest.length > 0) {
    const child = scope.child(step);
    return child && findInstance(child, rest, onDropped);
  }
  const judged = scope.module.resources.get(step.name)?.judged;
  return judged && { body, scope, step, ...judged };
}
