import type { Finding, Repair } from '../../model/finding.js';
import { isComplete, type ScanResult } from '../../model/results.js';
import { compareText, count } from '../../model/text.js';
import type { Field } from '../../model/values.js';
import { attributeName } from '../../state/attributes.js';
import { formatPosition } from '../caveats.js';
import { evidence } from '../finding-details.js';
import { worstFirst } from '../severities.js';
import { repairDiff } from '../step-diff.js';
import { diffBlock } from './diff.js';
import { markup, type Content, type Markup } from './markup.js';

/** Up to this many findings start out open. */
const OPEN_AT_FIRST = 3;

/** How many findings are shown at a time. The rest are hidden from the start, so that no browser lays them out. */
const PAGE = 100;

const FACETS = {
  severity: { label: 'Severity', of: ({ severity }: Finding) => severity },
  rule: { label: 'Rule', of: ({ rule }: Finding) => rule },
  account: { label: 'Account', of: ({ account }: Finding) => account ?? 'unknown' },
  state: { label: 'State', of: ({ source }: Finding) => source },
};

export function findingsSection({ findings, states }: ScanResult): Markup {
  const complete = isComplete({ states });
  const none = markup`<p class="card empty">${complete ? 'No findings.' : 'No findings in what could be checked.'}</p>`;
  return markup`<section id="findings" aria-labelledby="findings-title">
    <h2 id="findings-title">Findings</h2>
    ${findings.length === 0 ? none : filteredList(findings)}
  </section>`;
}

function filteredList(findings: readonly Finding[]): Markup {
  const bySeverity = worstFirst(findings);
  const facets = Object.entries(FACETS).map(([name, { label, of }]) => {
    const amounts = new Map<string, number>();
    for (const value of bySeverity.map(of)) amounts.set(value, (amounts.get(value) ?? 0) + 1);
    const values = name === 'severity' ? [...amounts.keys()] : [...amounts.keys()].sort(compareText);
    // Options are numbered, so that no untrusted text has to survive a trip through an attribute.
    const numbers = new Map(values.map((value, index) => [value, index]));
    const options = values.map(
      (value, index) => markup`<option value="${index}">${value} (${amounts.get(value)})</option>`,
    );
    return {
      control: markup`<div><label for="filter-${name}">${label}</label>
        <select id="filter-${name}" name="${name}"><option value="">All</option>${options}</select></div>`,
      attribute: (finding: Finding) => markup` data-${name}="${numbers.get(of(finding))}"`,
    };
  });
  const items = bySeverity.map(
    (finding, index) =>
      markup`<details class="finding${index >= PAGE && ' later'}"${facets.map(({ attribute }) => attribute(finding))}${
        findings.length <= OPEN_AT_FIRST && ' open'
      }>${summary(finding)}${body(finding)}</details>`,
  );
  return markup`<form id="filters" role="search" aria-label="Filter findings" hidden>
      ${facets.map(({ control }) => control)}
      <div><label for="filter-text">Search</label><input id="filter-text" name="text" type="search" placeholder="Address or message"></div>
      <button type="reset">Clear</button>
    </form>
    <p id="tally" class="quiet" role="status">${count(findings.length, 'finding')}</p>
    <div class="card list">${items}</div>
    <button id="more" data-page="${PAGE}" type="button" hidden>Show more</button>`;
}

function summary({ severity, rule, address, source, message }: Finding): Markup {
  return markup`<summary><span class="badge ${severity}">${severity}</span>
    <span class="headline"><code class="address">${address}</code>
    <span>${message}</span>
    <span class="quiet">${rule} · ${source}</span></span></summary>`;
}

function body(finding: Finding): Markup {
  const { consequence, advice, repairs, command, position, account, region } = finding;
  const where = [account, region, position && formatPosition(position)].filter(Boolean).join(' · ');
  const rows: [string, Content][] = [
    ['If left', consequence],
    ['Values', values(finding)],
    ...repairs.map((repair): [string, Content] => [
      repair.optIn === undefined ? 'Repair' : 'Opt-in repair',
      repairBlock(finding, repair),
    ]),
    ['Advice', advice],
    ['Run', command !== undefined && markup`<pre class="command">${command}</pre>`],
    ['Where', where],
  ];
  return markup`<dl>${rows.map(([term, content]) => Boolean(content) && markup`<dt>${term}</dt><dd>${content}</dd>`)}</dl>`;
}

function values(finding: Finding): Content {
  if (finding.field === null) return null;
  const sides = evidence(finding, (text) => markup`<code>${text}</code>`).map(
    ([side, value], index) => markup`${index > 0 && ', '}${side} ${value}`,
  );
  return markup`<code>${nameOf(finding, finding.field)}</code>: ${sides}`;
}

function repairBlock(finding: Finding, repair: Repair): Content {
  const { summary: what, optIn, notes = [] } = repair;
  return [
    [what, optIn, ...notes].map((text) => text !== undefined && markup`<p>${text}</p>`),
    repairDiff(repair, (field) => nameOf(finding, field)).map(diffBlock),
  ];
}

function nameOf({ address, kind }: Finding, field: Field): string {
  return attributeName(address.startsWith('urn:pulumi:') ? 'pulumi' : 'terraform', kind, field);
}
