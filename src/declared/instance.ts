import type { Block } from '../model/block.js';
import type { ResourceType } from '../state/attributes.js';
import type { Address, Step } from './address.js';
import { repetitionOf, repetitionOfKey } from './evaluate/repetition.js';
import type { Scope } from './evaluate/scope.js';
import { Unknown } from './evaluate/value.js';
import { checkLimit } from './limits.js';
import type { Body } from './syntax/tree.js';

/** One instance of a resource block that rules judge. */
export interface Instance extends ResourceType {
  readonly block: Block;
  readonly body: Body;
  readonly scope: Scope;
  readonly step: Step;
}

/** The instances that surely exist. An unknown `count` or `for_each` yields none. */
export function allInstances(root: Scope): Instance[] {
  const found: Instance[] = [];
  let moduleCount = 0;
  const visit = (scope: Scope): void => {
    const stepsOf = (name: string): Step[] => {
      const instances = scope.instances(name);
      return instances instanceof Unknown ? [] : [...instances.keys()].map((key) => ({ name, key }));
    };
    for (const [name, { body, judged }] of scope.module.resources) {
      if (!judged) continue;
      for (const step of stepsOf(name)) found.push({ ...judged, body, scope, step });
      checkLimit('resources', found.length);
    }
    for (const [name, { module }] of scope.module.calls) {
      for (const step of module ? stepsOf(name) : []) {
        checkLimit('modules', ++moduleCount);
        const child = scope.child(step);
        if (child) visit(child);
      }
    }
  };
  visit(root);
  return found;
}

/**
 * The instance at an address that a state or plan holds, which is trusted where `count` or `for_each` is unknown.
 * `onDropped` hears of a block that no longer has that instance.
 */
export function findInstance(
  scope: Scope,
  [step, ...rest]: Address,
  onDropped?: (scope: Scope, name: string) => void,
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
  return judged && { ...judged, body, scope, step };
}
