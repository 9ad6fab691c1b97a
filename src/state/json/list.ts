// Takes items out of a JSON list and puts them back, in that list's own layout.
import type { Splice } from '../encoding.js';
import type { JsonNode } from './node.js';

/** Where an item stood, and the white space and punctuation of its list. */
export interface ListPlace {
  /** The key of the nearest earlier item that stayed in the list, or `null` if there was none. */
  readonly after: string | null;
  readonly opening: string;
  readonly comma: string;
  readonly closing: string;
}

export interface PlacedText {
  readonly text: string;
  readonly place: ListPlace;
}

const NOTHING = Buffer.alloc(0);

export class JsonList {
  readonly items: readonly JsonNode[];

  /** `keyOf` gives a list item a name by which it is found again once the JSON document has been rewritten. */
  constructor(
    readonly node: JsonNode,
    readonly keyOf: (item: JsonNode) => string,
  ) {
    this.items = [...node.items()];
  }

  placeOf(item: JsonNode, removed: ReadonlySet<JsonNode>): ListPlace {
    const { node, items } = this;
    const between = (start: number, end: number): string =>
      node.bytes().toString('latin1', start - node.start, end - node.start);
    const [first = item, second] = items;
    const opening = between(node.start + 1, first.start);
    const earlier = items.findLast((other) => other.start < item.start && !removed.has(other));
    return {
      after: earlier ? this.keyOf(earlier) : null,
      opening,
      comma: second ? between(first.end, second.start) : `,${opening}`,
      closing: between((items.at(-1) ?? item).end, node.end - 1),
    };
  }

  without(removed: ReadonlySet<JsonNode>): Splice[] {
    const { node, items } = this;
    const lastKept = items.findLastIndex((item) => !removed.has(item));
    if (lastKept === -1) return [{ start: node.start + 1, end: node.end - 1, bytes: NOTHING }];
    return items.flatMap((item, index) => {
      if (!removed.has(item)) return [];
      const [previous = item, next = item] = [items[index - 1], items[index + 1]];
      return index < lastKept
        ? { start: item.start, end: next.start, bytes: NOTHING }
        : { start: previous.end, end: item.end, bytes: NOTHING };
    });
  }

  /** An item whose earlier neighbour has gone since goes last. */
  with(added: readonly PlacedText[]): Splice[] {
    const { node, items } = this;
    const [first, last] = [items[0], items.at(-1)];
    if (!first || !last)
      return [{ start: node.start + 1, end: node.end - 1, bytes: Buffer.from(listContent(added)) }];
    const byKey = new Map(items.map((item) => [this.keyOf(item), item]));
    return added.map(({ text, place: { after, comma } }) => {
      const at = after === null ? first.start : (byKey.get(after) ?? last).end;
      return { start: at, end: at, bytes: Buffer.from(after === null ? text + comma : comma + text) };
    });
  }
}

/** What stands between the brackets of a list of these items alone. */
export function listContent(items: readonly PlacedText[]): string {
  const { opening = '', comma = '', closing = '' } = items[0]?.place ?? {};
  return opening + items.map(({ text }) => text).join(comma) + closing;
}
