import type { StepDiff } from '../../steps/step.js';
import { markup, type Markup } from './markup.js';

/** More items than this wait behind a disclosure, so that they do not bury the report. */
const SHOWN_AT_FIRST = 5;

const TAGS = { ' ': 'span', '-': 'del', '+': 'ins' };

export function diffBlock({ title, lines }: StepDiff): Markup {
  const rows = lines.map(
    ({ mark, text }) => markup`<${TAGS[mark]}>${mark} ${text.replaceAll('\t', '  ')}</${TAGS[mark]}>`,
  );
  return markup`<figure class="diff"><figcaption>${title}</figcaption><pre>${rows}</pre></figure>`;
}

export function commandBlock(...lines: string[]): Markup {
  return markup`<div class="command"><pre>${lines.map((line, index) => [index > 0 && markup`\n`, line])}</pre><button type="button" class="copy scripted" aria-live="polite">Copy</button></div>`;
}

export function foldedList(items: readonly Markup[]): Markup {
  const rest = items.slice(SHOWN_AT_FIRST);
  return markup`<ul>${items.slice(0, SHOWN_AT_FIRST)}</ul>${
    rest.length > 0 &&
    markup`<details class="fold"><summary>${rest.length} more</summary><ul>${rest}</ul></details>`
  }`;
}
