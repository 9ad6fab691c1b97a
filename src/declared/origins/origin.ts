import type { Attribute } from '../../kinds/kind.js';
import type { Origin, Position, Slot } from '../../model/block.js';
import type { Resource } from '../../model/resource.js';
import { fieldAttributes } from '../../state/attributes.js';
import type { ModuleScope } from '../evaluate/scope.js';
import type { Instance } from '../instance.js';
import { argumentOf, withDescendants, type Expression } from '../../hcl/tree.js';
import { follow, isUnsetLiteral, slotOf, type Trail } from './follow.js';
import { instanceFrame, leadTo, nestedBlocks, type Frame, type NestedBlock } from './frame.js';
import { misspellingIn } from './misspelling.js';

/** Where a person would edit an instance, and each of its fields. */
export function originsOf(instance: Instance): Pick<Resource, 'origin' | 'origins'> {
  const { scope, step, body, block, kind } = instance;
  const frame = instanceFrame(scope, body, step.key, () => scope.instances(step.name));
  const own = { body: { ...body, end: block.end, position: block }, frame };
  const origin = block.downloaded ? (itemOf(frame) ?? callOf(scope)) : positionOf(block);
  const origins = fieldAttributes(kind).flatMap(([field, attribute]) => {
    const found = toOrigin(trailOf(own, attribute.terraform), scope, origin);
    return found ? [[field, found] as const] : [];
  });
  return { ...(origin && { origin }), origins: Object.fromEntries(origins) };
}

function trailOf(
  { body, frame }: Pick<NestedBlock, 'body' | 'frame'>,
  [name = '', ...rest]: Attribute['terraform'],
): Trail {
  const [nested, second] = nestedBlocks(body, frame).filter(({ type }) => type === name);
  const argument = argumentOf(body, name);
  if (nested && !second && rest.length > 0) return trailOf(nested, rest);
  if (argument && rest.length === 0) return follow({ ...leadTo(argument, frame), isOptional: true });
  const canAdd = !nested && rest.length === 0 && !frame.scope.module.downloaded;
  return { end: null, openings: canAdd ? [{ ...positionOf(body.position), end: body.end, key: name }] : [] };
}

/** A literal is edited where it stands, unless it only stands in for a key that could be given. */
function toOrigin(
  { end, openings }: Trail,
  scope: ModuleScope,
  otherwise: Position | undefined,
): Origin | undefined {
  const literal = end && slotOf(end);
  // A key that is added on the way would leave the file's own value standing, and no longer read.
  const [first] = end && readsFile(end.expression) ? [] : openings;
  const opening = first?.beside ? { ...positionOf(first), end: first.end, key: first.key } : first;
  const standsIn = end !== null && (end.isFallback === true || isUnsetLiteral(end));
  const choices = standsIn ? [opening, literal] : [literal, opening];
  const slots = choices.filter((slot): slot is Slot => Boolean(slot));
  const computedAt = end?.file ? { file: end.file, line: end.line } : undefined;
  const { misspelling, position = slots[0] ?? computedAt ?? otherwise } =
    misspellingIn(openings, scope) ?? {};
  return (
    position && {
      ...positionOf(position),
      ...(misspelling && { misspelling }),
      slots,
      isDownloaded: slots.length === 0 && !computedAt && (end?.frame.scope.module.downloaded ?? true),
    }
  );
}

const FILE_FUNCTIONS = ['file', 'templatefile', 'csvdecode', 'jsondecode', 'yamldecode'];

function readsFile(expression: Expression): boolean {
  return withDescendants([expression]).some(
    (part) => part.type === 'call' && FILE_FUNCTIONS.includes(part.name),
  );
}

/** The item of `for_each` that makes an instance. */
function itemOf({ bound }: Frame): Position | undefined {
  const item = bound.get('each')?.(['value']);
  const end = item && follow(item).end;
  return end?.file ? { file: end.file, line: end.line } : undefined;
}

/** The innermost module call in the user's own files, or the inputs of a Terragrunt unit. */
function callOf({ caller, environment }: ModuleScope): Position | undefined {
  if (!caller)
    return (
      [...environment.values.assigned.values()].findLast(({ position }) => position)?.position ?? undefined
    );
  const { module } = caller.scope;
  return module.downloaded ? callOf(caller.scope) : module.calls.get(caller.step.name)?.position;
}

function positionOf({ file, line }: Position): Position {
  return { file, line };
}
