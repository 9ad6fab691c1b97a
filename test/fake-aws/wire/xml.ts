/** In a list, each item gets a `member` element, or with `flat` repeats the list's own element. */
export function toXml(name: string, value: unknown, lists: 'member' | 'flat'): string {
  if (value == null) return '';
  if (Array.isArray(value)) {
    const items = value.map((item) => toXml(lists === 'flat' ? name : 'member', item, lists)).join('');
    return lists === 'flat' ? items : `<${name}>${items}</${name}>`;
  }
  if (value instanceof Date) return toXml(name, value.toISOString(), lists);
  const content =
    typeof value === 'object'
      ? Object.entries(value)
          .map(([member, child]) => toXml(member, child, lists))
          .join('')
      : String(value).replace(/[&<>"\r\n]/g, (char) => `&#${char.charCodeAt(0)};`);
  // A name may carry attributes.
  return `<${name}>${content}</${name.split(' ')[0]}>`;
}
