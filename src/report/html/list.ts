// A long list of disclosures with its filters, search and paging. `browser/lists.ts` brings it to life.
import { groupBy } from '../../model/collections.js';
import { compareText, count } from '../../model/text.js';
import { markup, type Content, type Markup } from './markup.js';

export interface Facet<T> {
  readonly label: string;
  readonly valuesOf: (item: T) => readonly string[];
  /** The order of its options. By default it is alphabetical. */
  readonly order?: readonly string[];
}

export interface List<T> {
  /** The class of each item, and the start of each control's id. */
  readonly name: string;
  readonly nouns: readonly [one: string, many: string];
  readonly items: readonly T[];
  /** How many items are shown at a time. The rest are hidden from the start, so that no browser lays them out. */
  readonly page: number;
  /** How many items start out open. */
  readonly open: number;
  readonly facets: Readonly<Record<string, Facet<T>>>;
  /** What the search box says that it finds. It looks in an item's summary, hidden text included. */
  readonly hint: string;
  readonly summary: (item: T) => Content;
  readonly body: (item: T, index: number) => Content;
}

export const EXPAND_ALL = markup`<button type="button" class="expand scripted">Expand all</button>`;

/** The id of a list's row. */
export function anchorOf(name: string, index: number): string {
  return `${name}-${index + 1}`;
}

export function filteredList<T>(list: List<T>): Markup {
  const { name, nouns, items, page, open, hint, summary, body } = list;
  const facets = Object.entries(list.facets).flatMap(([key, facet]) => facetParts(name, key, facet, items));
  const rows = items.map(
    (item, index) =>
      markup`<details id="${anchorOf(name, index)}" class="${name}${index >= page && ' later'}"${facets.map(({ attribute }) => attribute(item))}${index < open && ' open'}><summary>${summary(item)}</summary>${body(item, index)}</details>`,
  );
  return markup`<div class="filtered expandable" data-page="${page}">
    <form class="controls scripted" role="search" aria-label="Filter ${nouns[1]}" autocomplete="off"${items.length < 2 && ' hidden'}>
      <div class="wide"><label for="${name}-text">Search</label><input id="${name}-text" type="search" placeholder="${hint}"></div>
      ${facets.map(({ control }) => control)}
      <button type="reset">Clear</button>
    </form>
    <div class="list-head"><p class="tally quiet" role="status">${count(items.length, ...nouns)}</p>${items.length > 1 && EXPAND_ALL}</div>
    <div class="card list">${rows}</div>
    <button class="more scripted" type="button" hidden>Show more</button>
  </div>`;
}

/** A filter's control and row attribute. A filter that could hide no item is left out. */
function facetParts<T>(
  name: string,
  key: string,
  { label, valuesOf, order }: Facet<T>,
  items: readonly T[],
): { control: Markup; attribute: (item: T) => Markup } | [] {
  const uses = groupBy(items.flatMap(valuesOf), (value) => value);
  if ([...uses.values()].every(({ length }) => length === items.length)) return [];
  const values = order?.filter((value) => uses.has(value)) ?? [...uses.keys()].sort(compareText);
  // Options are numbered, so that a row can list its own in one attribute, whatever their text.
  const numbers = new Map(values.map((value, index) => [value, index]));
  const options = values.map(
    (value, index) => markup`<option value="${index}" data-name="${value}">${value}</option>`,
  );
  return {
    control: markup`<div><label for="${name}-${key}">${label}</label>
      <select id="${name}-${key}" name="${key}"><option value="">All</option>${options}</select></div>`,
    attribute: (item) =>
      markup` data-${key}="${valuesOf(item)
        .map((value) => numbers.get(value))
        .join(' ')}"`,
  };
}
