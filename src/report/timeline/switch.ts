/** The size of a database or an instance, in a word. The browser's script uses it too, so this file imports nothing. */
export function switchText(size: number): string {
  return size === 0 ? 'stopped' : 'running';
}
