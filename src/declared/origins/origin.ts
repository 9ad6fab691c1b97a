import { argumentOf } from '../../hcl/tree.js';
import type { Attribute } from '../../kinds/kind.js';
import { positionOf, type Origin, type Position } from '../../model/block.js';
import type { Resource } from '../../model/resource.js';
import type { Field } from '../../model/values.js';
import { fieldAttributes } from '../../state/attributes.js';
import type { ModuleScope } from '../evaluate/scope.js';
import type { Unknown } from '../evaluate/value.js';
import type { Instance } from '../instance.js';
import { follow, type Trail } from './follow.js';
import { instanceFrame, leadTo, nestedBlocks, type Frame, type NestedBlock } from './frame.js';
import { downloadOf, whyNotEditableAt } from './not-editable.js';
import { misspellingIn } from './misspelling.js';
import { piecesOf } from './pieces.js';
import { sitesOf } from './sites.js';

/** Where a person would edit an instance, and each of its fields. */
export function originsOf(
  instance: Instance,
  unknown?: ReadonlyMap<Field, Unknown>,
): Pick<Resource, 'origin' | 'origins' | 'download'> {
  const { scope, step, body, block, kind } = instance;
  const frame = instanceFrame(scope, body, step.key, () => scope.instances(step.name));
  const own = { body: { ...body, end: block.end, position: block }, frame };
  const origin = block.downloaded ? (itemOf(frame) ?? callOf(scope)) : positionOf(block);
  const origins = fieldAttributes(kind).flatMap(([field, attribute]) => {
    const found =
      !attribute.derivation &&
      toOrigin(trailOf(own, attribute.terraform), scope, origin, unknown?.get(field));
    return found ? [[field, found] as const] : [];
  });
  return {
    origins: Object.fromEntries(origins),
    ...(origin && { origin }),
    ...(block.downloaded && { download: downloadOf(scope) }),
  };
}

function trailOf(
  { body, frame }: Pick<NestedBlock, 'body' | 'frame'>,
  [name = '', ...rest]: Attribute['terraform'],
): Trail & { readonly isOmitted?: true } {
  const [nested, second] = nestedBlocks(body, frame).filter(({ type }) => type === name);
  const argument = argumentOf(body, name);
  if (nested && !second && rest.length > 0) return trailOf(nested, rest);
  if (argument && rest.length === 0) return follow({ isOptional: true, ...leadTo(argument, frame) });
  const canAdd = !nested && rest.length === 0 && !frame.scope.module.downloaded;
  return {
    end: null,
    isOmitted: true,
    openings: canAdd ? [{ site: { end: body.end, key: name, ...positionOf(body.position) }, frame }] : [],
  };
}

function toOrigin(
  trail: ReturnType<typeof trailOf>,
  scope: ModuleScope,
  otherwise: Position | undefined,
  unknown: Unknown | undefined,
): Origin | undefined {
  const { end, openings } = trail;
  const sites = sitesOf(trail);
  const pieces = end && piecesOf(end);
  const unknownPiece = unknown && pieces?.find(({ text, position }) => text === '' && position);
  const computedAt = unknownPiece?.position ?? (end?.file ? { file: end.file, line: end.line } : undefined);
  const inPiece = pieces?.flatMap((piece) => piece.sites)[0];
  const { misspelling, position = sites[0] ?? computedAt ?? inPiece ?? otherwise } =
    misspellingIn(openings, scope) ?? {};
  const isDownloaded = !(sites[0] ?? computedAt ?? inPiece) && (end?.frame.scope.module.downloaded ?? true);
  const isFixed = trail.isOmitted ?? (end?.expression.type === 'literal' && !end.isFallback);
  return (
    position && {
      file: position.file,
      line: position.line,
      ...(misspelling && { misspelling }),
      sites,
      ...(pieces && { pieces }),
      isDownloaded,
      ...(isDownloaded && isFixed && scope.module.downloaded && { lacksInput: true }),
      ...((unknown ?? sites.length === 0) && { whyNotEditable: whyNotEditableAt(end, unknown) }),
    }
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
