import type { Position } from '../model/block.js';
import { withoutKeys } from '../state/formats/address.js';
import { parseAddress, type Address } from './address.js';
import type { Configuration } from './configuration.js';
import { repetitionOf, repetitionOfKey } from './evaluate/repetition.js';
import type { Module, MovedBlock } from './module.js';

/** Terraform refuses a cycle of moves. This limit only keeps such a cycle from looping for ever. */
const MAX_MOVES = 100;

/** The address that the next apply gives to a resource in state. */
export function currentAddress(root: Module, stored: Address): Address {
  let address = stored;
  for (let moves = 0; moves < MAX_MOVES; moves++) {
    const next = moveOnce(root, address);
    if (!next) break;
    address = next;
  }
  return address;
}

function moveOnce(module: Module, address: Address): Address | undefined {
  const [step, ...rest] = address;
  if (!step) return undefined;
  const child = module.calls.get(step.name)?.module;
  const inner = child && moveOnce(child, rest);
  if (inner) return [step, ...inner];

  for (const move of module.moves) {
    const moved = applyMove(move, address);
    if (moved) return moved;
  }

  // Adding or removing `count` moves a resource's first instance without a block that says so.
  const body = module.resources.get(step.name)?.body;
  const repetition = body && repetitionOf(body);
  if (repetition === 'count' && step.key === undefined) return [{ ...step, key: 0 }];
  return repetition === 'single' && step.key === 0 ? [{ ...step, key: undefined }] : undefined;
}

function applyMove({ from, to }: MovedBlock, address: Address): Address | undefined {
  const last = from.length - 1;
  // With no key on either side, a move takes every instance along.
  const whole = from.at(-1)?.key === undefined && to.at(-1)?.key === undefined;
  const matches = from.every(
    ({ name, key }, index) =>
      address[index]?.name === name && (address[index].key === key || (whole && index === last)),
  );
  if (!matches) return undefined;
  const target = to.map((step, index) =>
    whole && index === to.length - 1 ? { ...step, key: address[last]?.key } : step,
  );
  return [...target, ...address.slice(from.length)];
}

/** The `removed` block that takes a resource, or a module above it, out of the state and leaves it in AWS. */
export function handoverOf(module: Module | null | undefined, address: Address): Position | undefined {
  const [step, ...rest] = address;
  if (!module || !step) return undefined;
  const own = module.handovers.find(({ from }) =>
    from.every(({ name }, index) => address[index]?.name === name),
  );
  return own?.position ?? handoverOf(module.calls.get(step.name)?.module, rest);
}

/** Terraform moves an instance by itself when its block gains or loses `count`. */
function mayMoveByItself(module: Module | null | undefined, [step, ...rest]: Address): boolean {
  if (!module || !step) return false;
  const call = module.calls.get(step.name);
  const body = (call ?? module.resources.get(step.name))?.body;
  return !!body && (repetitionOf(body) !== repetitionOfKey(step.key) || mayMoveByItself(call?.module, rest));
}

/** Whether everything that could declare an address was read, so that a missing address was really removed. */
export function wouldShow({ root, unread }: Configuration, address: string): boolean {
  const block = withoutKeys(address);
  const isHidden = unread.some(({ name }) => name === undefined || block.startsWith(`${name}.`));
  return !isHidden && !mayMoveByItself(root, parseAddress(address));
}
