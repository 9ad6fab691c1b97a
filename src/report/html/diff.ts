import type { StepDiff } from '../step-diff.js';
import { markup, type Markup } from './markup.js';

const TAGS = { ' ': 'span', '-': 'del', '+': 'ins' };

export function diffBlock({ title, lines }: StepDiff): Markup {
  const rows = lines.map(
    ({ mark, text }) => markup`<${TAGS[mark]}>${mark} ${text.replaceAll('\t', '  ')}</${TAGS[mark]}>`,
  );
  return markup`<figure class="diff"><figcaption>${title}</figcaption><pre>${rows}</pre></figure>`;
}
