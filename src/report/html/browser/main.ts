// The page's script. Without it, the report still shows every finding and step, and its first page of charts.
import { restoreChoices } from './choices.js';
import { all, one } from './dom.js';
import { enableExpandAll, enableFilters } from './lists.js';
import { enableSchedule, offerEveryZone } from './schedule.js';

const COPIED_FOR = 2000;

/** Where the browser refuses the clipboard, the command is left selected. */
async function copyCommand(button: HTMLElement): Promise<void> {
  const command = one(button.parentElement ?? document, 'pre', HTMLElement);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = 'Copied';
  } catch {
    getSelection()?.selectAllChildren(command);
    button.textContent = 'Selected';
  }
  setTimeout(() => (button.textContent = 'Copy'), COPIED_FOR);
}

function onClick({ target }: MouseEvent): void {
  if (!(target instanceof Element)) return;
  if (target instanceof HTMLButtonElement && target.matches('.copy')) void copyCommand(target);
  // A link opens the row that it leads to, even one that a filter or the paging hides.
  const anchor = target.closest('a[href^="#"]')?.getAttribute('href');
  const row = anchor ? document.querySelector(anchor)?.closest('details') : null;
  if (!row) return;
  Object.assign(row, { open: true, hidden: false });
  row.classList.remove('later');
}

/** `/` goes to the search of the section that has the focus, else to that of the findings. */
function onKey(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, target } = event;
  if (key !== '/' || ctrlKey || metaKey || !(target instanceof Element) || target.matches('input, select'))
    return;
  const searches = (root: ParentNode): HTMLInputElement[] =>
    all(root, 'form:not([hidden]) [type=search]', HTMLInputElement);
  const search = searches(target.closest('section') ?? document).at(-1) ?? searches(document).at(-1);
  if (!search) return;
  event.preventDefault();
  search.focus();
}

/** A closed disclosure prints nothing of its content. A chart's long listings print only if they are open. */
function enablePrinting(): void {
  let opened: HTMLDetailsElement[] = [];
  window.addEventListener('beforeprint', () => {
    opened = all(document, 'details:not([open], [hidden], .listing)', HTMLDetailsElement);
    for (const details of opened) details.open = true;
  });
  window.addEventListener('afterprint', () => {
    for (const details of opened) details.open = false;
  });
}

const schedule = document.querySelector('#schedule');
document.documentElement.classList.add('has-script');
document.addEventListener('click', onClick);
document.addEventListener('keydown', onKey);
document.addEventListener('submit', (event) => {
  event.preventDefault();
});
enablePrinting();
if (schedule) offerEveryZone(schedule);
restoreChoices();
all(document, '.filtered', HTMLElement).forEach(enableFilters);
all(document, '.expand', HTMLButtonElement).forEach(enableExpandAll);
if (schedule) enableSchedule(schedule);
