// The candidate edits for a change. The drafter later tests whether a candidate does what is wanted, and no more.
import {
  formatPosition,
  positionOf,
  type Block,
  type Piece,
  type Position,
  type EditSite,
} from '../../model/block.js';
import type { HandEdit } from '../../model/plan.js';
import type { Declared, Resource } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import type { Field, FieldChange, FieldValues, Value } from '../../model/values.js';
import { attributeName } from '../../state/attributes.js';
import { REFUSALS } from '../refusals.js';
import { toWrite, type DraftRequest } from '../request.js';
import { splitAlike } from '../split.js';

/** What one resource's configuration should say. A request is met in full or not at all. */
export interface EditRequest {
  readonly subject: Subject;
  readonly changes: readonly FieldChange[];
  /** Fields to add to the block's `ignore_changes`. */
  readonly ignore?: readonly Field[];
  /** The resource must no longer be declared. */
  readonly removes?: DraftRequest['removes'];
}

export interface SiteWrite {
  readonly site: EditSite;
  /** `undefined` removes the argument or key. */
  readonly value: Value | undefined;
  /** The old text, where only a piece of the value is written. */
  readonly piece?: string;
}

/** The ways to write one value, or one piece of a template, the best first. */
export type WriteChoices = readonly SiteWrite[];

/** Why the block must not be edited. */
export function readOnlyReason({ override, isOtherEncoding, ...block }: Block): string | undefined {
  if (override)
    return `${formatPosition(block)}: The override at ${formatPosition(override)} changes this block. Make the change by hand, in the file that sets the argument.`;
  return isOtherEncoding && `${formatPosition(block)}: ${REFUSALS['not-utf-8']}`;
}

/** `call` is the place in the user's own files that brings the module in. */
export function inDownload({ download = '' }: Resource, call: Position, fault: string): string {
  return `${formatPosition(call)}: The downloaded module ${download} ${fault}. The next init would overwrite an edit of its copy, so change the module at its source.`;
}

/** Where a value is set. For a value that no file holds, as from a `--var`, this is the argument that reads the value. */
function placeOfValue({ block, origins }: Resource, field: Field): Position | undefined {
  const origin = origins?.[field];
  const isAtBlock = block && origin?.whyNotEditable && formatPosition(origin) === formatPosition(block);
  return isAtBlock ? (block.attributes[field] ?? origin) : origin;
}

export function handEditOf(resource: Resource, change: FieldChange): HandEdit {
  const [choices, place] = [choicesFor(resource, change), placeOfValue(resource, change.field)];
  const best = 'refusal' in choices ? [] : choices.flatMap(([write]) => write ?? []);
  const pieces = best.flatMap(({ site, value, piece }) =>
    piece === undefined ? [] : { position: positionOf(site), from: piece, to: String(value) },
  );
  const { site } = best[0] ?? {};
  const position = site ?? place;
  return {
    ...(position && { position: positionOf(position) }),
    ...(pieces.length > 0 ? { pieces } : site?.key !== undefined && { key: site.key }),
  };
}

/** The choices for each value to write, empty if the configuration is right already. Or why a person must make the change. */
export function choicesFor(resource: Resource, change: FieldChange): WriteChoices[] | { refusal: string } {
  const { block, kind, origins } = resource;
  const { field, from } = change;
  const [name, value] = [attributeName('terraform', kind, field), toWrite(resource, change)];
  const declaration = (resource.declared as Declared<FieldValues>)[field];
  const origin = origins?.[field];
  if (!block) return { refusal: REFUSALS.undeclared };
  if (declaration === 'omitted' ? value === null : declaration && (declaration.value ?? -1) === value)
    return [];
  const place = placeOfValue(resource, field) ?? block;
  if (!origin || (origin.isDownloaded && block.downloaded)) {
    const fault = origin?.lacksInput ? `has no input for ${name}` : `works out ${name} itself`;
    return { refusal: inDownload(resource, place, fault) };
  }
  const readOnly = readOnlyReason(block);
  if (readOnly) return { refusal: readOnly };
  const computed = {
    refusal: `${formatPosition(place)}: ${name} ${origin.whyNotEditable ?? 'has no known value. Make the change by hand.'}`,
  };
  if (!declaration || (origin.sites.length === 0 && !origin.pieces)) return computed;
  if (declaration !== 'omitted' && declaration.value !== from)
    return {
      refusal: `${formatPosition(origin)}: ${name} no longer has the value that was judged. Check it, and make the change by hand.`,
    };
  const inPieces =
    origin.pieces && typeof value === 'string' ? choicesInPieces(origin.pieces, value) : undefined;
  if (inPieces?.every((choices) => choices.length > 0)) return inPieces;
  if (origin.sites.length === 0)
    return inPieces || typeof value !== 'string'
      ? computed
      : {
          refusal: `${formatPosition(origin)}: ${name} is put together from pieces, and "${value}" does not split into them in just one way. Make the change by hand.`,
        };

  // A key cannot be removed where the module needs it, or has a default for it.
  const writesIn = (site: EditSite): SiteWrite[] => [
    ...(value === null && site.isOptional ? [{ site, value: undefined }] : []),
    { site, value },
  ];
  return [origin.sites.flatMap(writesIn)];
}

function choicesInPieces(pieces: readonly Piece[], value: string): WriteChoices[] | undefined {
  const texts = splitAlike(
    pieces.map(({ text }) => text),
    value,
  );
  return (
    texts &&
    pieces.flatMap(({ text: before, isNumber, sites }, index) => {
      const text = texts[index] ?? before;
      const written = isNumber && /^\d+$/.test(text) ? Number(text) : text;
      return text === before ? [] : [sites.map((site) => ({ site, value: written, piece: before }))];
    })
  );
}

/** Why the changes, or additions to `ignore_changes`, cannot be written. Gives only the reasons that need no trial edit. */
export function refusalOf(
  resource: Resource,
  changes: readonly FieldChange[],
  ignore: readonly Field[] = [],
): string | undefined {
  const { block } = resource;
  const ignores = ignore.length > 0;
  if (ignores && !block) return REFUSALS.undeclared;
  if (ignores && block?.downloaded)
    return inDownload(
      resource,
      resource.origin ?? block,
      'holds the block, and no input can set ignore_changes',
    );
  const readOnly = ignores && block && readOnlyReason(block);
  if (readOnly) return readOnly;
  return changes.map((change) => choicesFor(resource, change)).find((choices) => 'refusal' in choices)
    ?.refusal;
}
