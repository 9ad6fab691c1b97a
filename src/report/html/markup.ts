import { printable } from '../../model/text.js';

/** HTML that is safe to insert. Anything else that goes into a template is text, and is escaped. */
export class Markup {
  constructor(readonly html: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** A template tag. It drops the template's indentation, which would be a third of a large report. */
export function markup(parts: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return new Markup(
    parts.map((part, index) => part.replace(/\n +/g, '\n') + toHtml(contents[index])).join(''),
  );
}

function toHtml(content: Content): string {
  if (content === false || content === null || content === undefined) return '';
  if (content instanceof Markup) return content.html;
  if (typeof content === 'object') return content.map(toHtml).join('');
  return printable(String(content)).replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char);
}

/** Data for the page's script. With no `<` in it, no text can end the element. */
export function jsonScript(data: unknown): Markup {
  const json = printable(JSON.stringify(data)).replaceAll('<', '\\u003c');
  return new Markup(`<script type="application/json">${json}</script>`);
}
