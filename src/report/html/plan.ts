import type { Entry, HeldBack, Plan, Step } from '../../model/plan.js';
import type { Tool } from '../../model/resource.js';
import { count } from '../../model/text.js';
import { heldBackDiff, stepDiff } from '../step-diff.js';
import { stepRemarks } from '../step-remarks.js';
import { diffBlock } from './diff.js';
import { markup, type Markup } from './markup.js';

/** In a plan with more entries or held-back repairs than this, they start out closed. */
const OPEN_AT_FIRST = 10;

/** Nothing is cut: a reviewer approves what this shows. */
export function planSection({ entries, heldBack }: Plan): Markup {
  const changes = entries.map((entry) => entryBlock(entry, entries.length <= OPEN_AT_FIRST));
  const held = heldBack.map((repair) => heldBlock(repair, heldBack.length <= OPEN_AT_FIRST));
  return markup`<section id="plan" aria-labelledby="plan-title">
    <h2 id="plan-title">Plan</h2>
    <p class="quiet">${entries.length === 0 ? 'The plan changes nothing.' : 'A preview: nothing has been changed.'}</p>
    ${changes.length > 0 && markup`<div class="card list">${changes}</div>`}
    ${held.length > 0 && markup`<h3 class="subhead">Held back</h3><div class="card list">${held}</div>`}
  </section>`;
}

function entryBlock(entry: Entry, open: boolean): Markup {
  const tool = entry.type === 'state' ? entry.tool : 'terraform';
  const output = entry.type === 'state' && entry.output !== undefined && `, written to ${entry.output}`;
  return markup`<details${open && ' open'}>
    <summary><span class="headline"><code class="address">${entry.source}</code>
    <span class="quiet">${count(entry.steps.length, 'step')}${output}</span></span></summary>
    ${entry.steps.map((step) => stepBlock(step, tool))}
  </details>`;
}

function stepBlock(step: Step, tool: Tool): Markup {
  const { rules, risks, notes } = stepRemarks(step);
  const subject =
    step.type !== 'pulumi-update'
      ? markup`<code class="address">${step.address}</code>`
      : `Refresh and patch the stack${step.refreshOnly ? '' : ', then update it'}`;
  return markup`<div class="step">
    <p>${subject} <span class="quiet">cures ${rules.join(', ')}</span></p>
    ${risks.map((risk) => markup`<p><strong class="error">May be irreversible.</strong> ${risk}</p>`)}
    ${notes.map((note) => markup`<p>${note}</p>`)}
    ${stepDiff(step, tool).map(diffBlock)}
  </div>`;
}

function heldBlock(repair: HeldBack, open: boolean): Markup {
  const { rule, source, address, summary, notes, reason, flag } = repair;
  return markup`<details${open && ' open'}>
    <summary><span class="headline"><code class="address">${address}</code>
    <span>${summary}</span>
    <span class="quiet">${rule} · ${source}</span></span></summary>
    <div class="step">
      ${[reason, ...notes].map((text) => markup`<p>${text}</p>`)}
      <p>${flag === null ? 'No flag releases it.' : markup`To include it, add <code>${flag}</code>.`}</p>
      ${heldBackDiff(repair).map(diffBlock)}
    </div>
  </details>`;
}
