/* global document, window */

/**
 * Runs in the browser: the report holds this function's source text, so it can use nothing outside itself.
 * It is JavaScript so that the DOM's types stay out of the rest of the program. Without it, the report
 * shows every finding.
 */
export function enhance() {
  // A closed disclosure prints nothing of its content.
  let openedForPrint = [];
  window.addEventListener('beforeprint', () => {
    openedForPrint = [...document.querySelectorAll('details:not([open], [hidden])')];
    for (const details of openedForPrint) details.open = true;
  });
  window.addEventListener('afterprint', () => {
    for (const details of openedForPrint) details.open = false;
  });

  const form = document.querySelector('#filters');
  if (!form) return;
  const selects = [...form.querySelectorAll('select')];
  const search = form.querySelector('input');
  const tally = document.querySelector('#tally');
  const more = document.querySelector('#more');
  const findings = [...document.querySelectorAll('.finding')].map((element) => ({
    element,
    text: element.firstElementChild.textContent.toLowerCase(),
  }));
  const figure = (amount) => amount.toLocaleString('en-US');
  const page = Number(more.dataset.page);
  let limit = page;

  function refresh() {
    const chosen = selects.filter(({ value }) => value !== '');
    const words = search.value.toLowerCase().split(/\s+/);
    const matching = [];
    for (const { element, text } of findings) {
      element.hidden = !(
        chosen.every(({ name, value }) => element.dataset[name] === value) &&
        words.every((word) => text.includes(word))
      );
      element.classList.toggle('later', matching.length >= limit);
      if (!element.hidden) matching.push(element);
    }
    tally.textContent = `${figure(matching.length)} of ${figure(findings.length)} ${findings.length === 1 ? 'finding' : 'findings'}`;
    more.hidden = matching.length <= limit;
    more.textContent = `Show more (${figure(matching.length - limit)} left)`;
    return matching;
  }

  function restart() {
    limit = page;
    refresh();
  }

  form.addEventListener('input', restart);
  form.addEventListener('submit', (event) => event.preventDefault());
  // The controls are cleared only after this event.
  form.addEventListener('reset', () => setTimeout(restart));
  more.addEventListener('click', () => {
    const firstNew = limit;
    limit += page;
    refresh()[firstNew].firstElementChild.focus();
  });
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.ctrlKey || event.metaKey || form.contains(event.target)) return;
    event.preventDefault();
    search.focus();
  });

  form.hidden = false;
  refresh();
}
