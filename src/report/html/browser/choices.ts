// Keeps the reader's choices in the history entry, so that Back and a reload bring them back. A browser would
// refill the controls itself, but at no fixed time and with no event, so the forms turn that off.

function controls(): (HTMLInputElement | HTMLSelectElement)[] {
  return [...document.querySelectorAll<HTMLInputElement | HTMLSelectElement>('form input, form select')];
}

/** An option is remembered by name, since its number can change when the report is generated again. */
function nameOf(option: HTMLOptionElement | undefined): string {
  return option?.dataset.name ?? option?.value ?? '';
}

export function saveChoices(): void {
  const choices = controls().map((control) => [
    control.id,
    control instanceof HTMLSelectElement ? nameOf(control.selectedOptions[0]) : control.value,
  ]);
  history.replaceState(Object.fromEntries(choices), '');
}

export function restoreChoices(): void {
  const saved = history.state as Partial<Record<string, string>> | null;
  for (const control of controls()) {
    const choice = saved?.[control.id];
    if (choice === undefined) continue;
    if (control instanceof HTMLInputElement) control.value = choice;
    else
      control.value =
        [...control.options].find((option) => nameOf(option) === choice)?.value ?? control.value;
  }
  // A link to a section starts a new entry.
  window.addEventListener('hashchange', saveChoices);
}
