import { formatPosition } from '../../model/block.js';
import { SEVERITIES, type Finding, type Repair } from '../../model/finding.js';
import type { ScanResult } from '../../model/results.js';
import type { Timeline } from '../../timeline/types.js';
import { evidence, placeToEdit, worstFirst } from '../findings.js';
import { leftOutClauses, qualified } from '../left-out.js';
import { repairDiff, spellingAt } from '../steps.js';
import { commandBlock, diffBlock } from './blocks.js';
import { filteredList, type List } from './list.js';
import { markup, type Content, type Markup } from './markup.js';
import { withTimes } from './times.js';

/** Up to this many findings start out open. */
const OPEN_AT_FIRST = 3;

const PAGE = 100;

const FACETS: List<Finding>['facets'] = {
  severity: { label: 'Severity', valuesOf: ({ severity }) => [severity], order: SEVERITIES.toReversed() },
  rule: { label: 'Rule', valuesOf: ({ rule }) => [rule] },
  account: { label: 'Account', valuesOf: ({ account }) => [account ?? 'unknown'] },
  state: { label: 'State', valuesOf: ({ source }) => [source] },
};

export function findingsSection(result: ScanResult, timeline: Timeline): Markup {
  const { findings } = result;
  const none = markup`<p class="card empty">${qualified('No findings', leftOutClauses(result))}</p>`;
  return markup`<section id="findings" aria-labelledby="findings-title">
    <h2 id="findings-title">Findings</h2>
    ${findings.length === 0 ? none : findingList(findings, timeline)}
  </section>`;
}

/** A migration's result keeps only the edits that an earlier run left owed, so an empty list is no all-clear. */
export function migrationFindingsSection({ findings }: ScanResult, timeline: Timeline): Markup {
  return markup`<section id="findings" aria-labelledby="findings-title">
    <h2 id="findings-title">Findings</h2>
    <p class="card empty">A migration does not look for findings${findings.length > 0 && ', other than the owed edits below'}. Run <code>schedfix scan</code> on the same targets to see them.</p>
    ${findings.length > 0 && findingList(findings, timeline)}
  </section>`;
}

function findingList(findings: readonly Finding[], { targets, zone }: Timeline): Markup {
  const keyOf = (source: string | null, address: string | null): string => JSON.stringify([source, address]);
  const names = new Map(
    targets.flatMap(({ name: target, actions }) =>
      actions.map(({ source, address, name }) => [keyOf(source, address), { target, action: name }]),
    ),
  );
  return filteredList({
    name: 'finding',
    nouns: ['finding', 'findings'],
    items: worstFirst(findings),
    page: PAGE,
    open: findings.length <= OPEN_AT_FIRST ? findings.length : 0,
    hint: 'Address, group, region or message',
    facets: FACETS,
    summary: (finding) => summary(finding, zone, names.get(keyOf(finding.source, finding.address))),
    body: (finding) => body(finding, zone),
  });
}

/** `inAws` names the action and its group or target, which an address often does not. */
function summary(finding: Finding, zone: string, inAws?: { target: string | null; action: string }): Markup {
  const { severity, rule, address, source, message, account, region, origin } = finding;
  const facts = [origin && formatPosition(origin), rule, source, inAws?.target, account, region];
  return markup`<span class="badge ${severity}">${severity}</span>
    <span class="headline"><code class="address">${address}</code>
    <span>${withTimes(message, zone)}</span>
    <span class="quiet">${facts.filter(Boolean).join(' · ')}</span>
    <span hidden>${inAws?.action}</span></span>`;
}

function body(finding: Finding, zone: string): Markup {
  const { consequence, advice, snippet, repairs, command } = finding;
  const position = placeToEdit(finding);
  const rows: [string, Content][] = [
    ['If left', consequence && withTimes(consequence, zone)],
    ['Values', values(finding)],
    ...repairs.map((repair): [string, Content] => [
      repair.onRequest ? 'Repair on request' : repair.optIn === undefined ? 'Repair' : 'Opt-in repair',
      repairBlock(finding, repair, zone),
    ]),
    [
      'Advice',
      advice !== undefined && [advice, snippet !== undefined && commandBlock(...snippet.split('\n'))],
    ],
    ['Run', command !== undefined && commandBlock(command)],
    ['Declared at', position && markup`<code>${formatPosition(position)}</code>`],
  ];
  return markup`<dl>${rows.map(([term, content]) => Boolean(content) && markup`<dt>${term}</dt><dd>${content}</dd>`)}</dl>`;
}

function values(finding: Finding): Content {
  if (finding.field === null) return null;
  const sides = evidence(finding, (text) => markup`<code>${text}</code>`).map(
    ([side, value], index) => markup`${index > 0 && ', '}${side} ${value}`,
  );
  return markup`<code>${spellingAt(finding.address, finding.kind)(finding.field)}</code>: ${sides}`;
}

function repairBlock(finding: Finding, repair: Repair, zone: string): Content {
  const { summary: what, optIn, notes = [] } = repair;
  return [
    [what, optIn, ...notes].map((text) => text !== undefined && markup`<p>${withTimes(text, zone)}</p>`),
    repairDiff(repair, spellingAt(finding.address, finding.kind)).map(diffBlock),
  ];
}
