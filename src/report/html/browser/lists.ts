import { saveChoices } from './choices.js';
import { all, figure, one } from './dom.js';

/** A row's summary, without the sizes, which change with the chosen time. */
function searchedText(row: HTMLElement): string {
  const parts = all(one(row, 'summary', HTMLElement), '.headline, .badge', HTMLElement);
  return parts.map(({ textContent }) => textContent.toLowerCase()).join(' ');
}

/** Filters, searches and pages a list that `list.ts` wrote. */
export function enableFilters(root: HTMLElement): void {
  const form = one(root, 'form', HTMLFormElement);
  const search = one(form, 'input', HTMLInputElement);
  const tally = one(root, '.tally', HTMLElement);
  const more = one(root, ':scope > .more', HTMLButtonElement);
  const facets = all(form, 'select', HTMLSelectElement).map((select) => ({
    select,
    options: [...select.options].slice(1).map((option) => ({ option, label: option.text })),
  }));
  const items = all(root, '.list > details', HTMLDetailsElement).map((element) => ({
    element,
    text: searchedText(element),
    values: facets.map(({ select }) => element.dataset[select.name]?.split(' ') ?? []),
  }));
  const total = tally.textContent;
  const page = Number(root.dataset.page);
  let limit = page;

  function refresh(): HTMLElement[] {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = items.filter(({ text }) => words.every((word) => text.includes(word)));
    const chosen = facets.map(({ select }) => select.value);
    const passing = (ignoredFacet?: number): typeof items =>
      found.filter(({ values }) =>
        chosen.every(
          (value, facet) => facet === ignoredFacet || value === '' || values[facet]?.includes(value),
        ),
      );

    // An option counts what choosing it would show.
    facets.forEach(({ options }, facet) => {
      const amounts = new Map<string, number>();
      for (const value of passing(facet).flatMap(({ values }) => values[facet] ?? []))
        amounts.set(value, (amounts.get(value) ?? 0) + 1);
      for (const { option, label } of options)
        option.text = `${label} (${figure(amounts.get(option.value) ?? 0)})`;
    });

    const matching = passing().map(({ element }) => element);
    const places = new Map(matching.map((element, index) => [element, index]));
    for (const { element } of items) {
      element.hidden = !places.has(element);
      element.classList.toggle('later', (places.get(element) ?? 0) >= limit);
    }
    tally.textContent = matching.length === items.length ? total : `${figure(matching.length)} of ${total}`;
    more.hidden = matching.length <= limit;
    more.textContent = `Show more (${figure(matching.length - limit)} left)`;
    return matching;
  }

  function restart(): void {
    limit = page;
    refresh();
    saveChoices();
  }

  form.addEventListener('input', restart);
  // The controls are cleared only after this event.
  form.addEventListener('reset', () => setTimeout(restart));
  more.addEventListener('click', () => {
    const firstNew = limit;
    limit += page;
    refresh()[firstNew]?.querySelector('summary')?.focus();
  });
  refresh();
}

/** Lets a button open every row of the lists beside it, and close them again. */
export function enableExpandAll(button: HTMLButtonElement): void {
  const root = button.closest('.expandable') ?? document;
  const rows = all(root, '.list > details', HTMLDetailsElement);
  const isExpanded = (): boolean => rows.every(({ open }) => open);
  const relabel = (): void => {
    button.textContent = isExpanded() ? 'Collapse all' : 'Expand all';
  };
  button.addEventListener('click', () => {
    const open = !isExpanded();
    for (const row of rows) row.open = open;
    relabel();
  });
  // One click can toggle thousands of rows, and the label needs only one look at them.
  let pending: number | undefined;
  const onToggle = (): void => {
    clearTimeout(pending);
    pending = window.setTimeout(relabel);
  };
  root.addEventListener('toggle', onToggle, { capture: true });
  relabel();
}
