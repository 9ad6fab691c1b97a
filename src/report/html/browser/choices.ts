// Keeps the reader's choices in the history entry, so that Back and a reload bring them back. A browser would
// refill the controls itself, but at no fixed time and with no event, so the forms turn that off.

function controls(): (HTMLInputElement | HTMLSelectElement)[] {
  return [...document.querySelectorAll<HTMLInputElement | HTMLSelectElement>('form input, form select')];
}

export function saveChoices(): void {
  history.replaceState(Object.fromEntries(controls().map(({ id, value }) => [id, value])), '');
}

export function restoreChoices(): void {
  const saved = history.state as Partial<Record<string, string>> | null;
  for (const control of controls()) {
    const first = control.value;
    control.value = saved?.[control.id] ?? first;
    // A report that was written again may no longer offer the option.
    if (control.value === '') control.value = control instanceof HTMLSelectElement ? first : '';
  }
  // A link to a section starts a new entry.
  window.addEventListener('hashchange', saveChoices);
}
