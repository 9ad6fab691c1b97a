import type { Address } from './address.js';
import { repetitionOf } from './evaluate/repetition.js';
import type { Module, Move } from './module.js';

/** Terraform refuses a cycle of moves. Here it only has to end. */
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

function applyMove({ from, to }: Move, address: Address): Address | undefined {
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
