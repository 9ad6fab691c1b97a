import { markup, type Markup } from './markup.js';

export interface Diff {
  readonly title: string;
  readonly lines: readonly { readonly mark: ' ' | '-' | '+'; readonly text: string }[];
}

const TAGS = { ' ': 'span', '-': 'del', '+': 'ins' };

export function diffBlock({ title, lines }: Diff): Markup {
  const rows = lines.map(
    ({ mark, text }) => markup`<${TAGS[mark]}>${mark} ${text.replaceAll('\t', '  ')}</${TAGS[mark]}>`,
  );
  return markup`<figure class="diff"><figcaption>${title}</figcaption><pre>${rows}</pre></figure>`;
}
