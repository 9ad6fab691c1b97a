import { paragraph, type TextStyle } from './style.js';

/** A line break inside a paragraph or a list item. */
const SOFT_BREAK = /(?<=\S)\n *(?=[^\s-])/g;

export function renderRuleList(rules: readonly { id: string; title: string }[], style: TextStyle): string {
  const margin = Math.max(...rules.map(({ id }) => id.length)) + 2;
  const lines = rules.flatMap(({ id, title }) =>
    style.wrap(title, margin).map((line, index) => (index === 0 ? id : '').padEnd(margin) + line),
  );
  return `${lines.join('\n')}\n\nFor one rule in full: schedfix explain RULE\n`;
}

/** A rule's Markdown page, with its lines broken afresh for the reader's width. */
export function renderRulePage(page: string, style: TextStyle): string {
  return page
    .replace(SOFT_BREAK, ' ')
    .split('\n')
    .flatMap((line) => {
      if (line.startsWith('#')) return style.colors.bold(line);
      return line.startsWith('- ') ? paragraph(style, 0, line.slice(2), '- ') : paragraph(style, 0, line);
    })
    .join('\n');
}
