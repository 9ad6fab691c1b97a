import { withoutKeys } from '../state/formats/address.js';
import { parseAddress, type Address } from './address.js';
import type { Configuration } from './configuration.js';
import { repetitionOf, repetitionOfKey } from './evaluate/repetition.js';
import type { Module } from './module.js';

/** Terraform moves an instance by itself when its block gains or loses `count`. */
function mayMoveByItself(module: Module | null | undefined, [step, ...rest]: Address): boolean {
  if (!module || !step) return false;
  const call = module.calls.get(step.name);
  const body = (call ?? module.resources.get(step.name))?.body;
  return !!body && (repetitionOf(body) !== repetitionOfKey(step.key) || mayMoveByItself(call?.module, rest));
}

/** Whether all that could declare an address was read, so that not finding it there means that it was removed. */
export function wouldShow({ root, unread }: Configuration, address: string): boolean {
  const block = withoutKeys(address);
  const isHidden = unread.some(({ name }) => name === undefined || block.startsWith(`${name}.`));
  return !isHidden && !mayMoveByItself(root, parseAddress(address));
}
