import { formatPosition } from '../../model/block.js';
import { groupBy } from '../../model/collections.js';
import type { Finding } from '../../model/finding.js';
import type { ScanResult } from '../../model/results.js';
import { count, printable } from '../../model/text.js';
import { firstFew } from '../caveats.js';
import { coverageText, sourcesText } from '../coverage.js';
import { placeToEdit, severityTally } from '../findings.js';
import { hiddenClauses, leftOutClauses, qualified } from '../left-out.js';
import { caveatSections, effectLines } from './sections.js';
import { paint, paragraph, sections, unbroken, valueText, type TextStyle } from './style.js';

const INDENT = 4;

function label(word: string): string {
  return word.padEnd(10);
}

/** Equal for `info` findings that say the same, which share one entry. */
function alikeKey(finding: Finding): unknown {
  const { severity, rule, message, consequence, advice, repairs } = finding;
  const cures = repairs.map(({ summary, optIn }) => [summary, optIn]);
  // Digits are masked, so findings that differ only in a time or a size count as alike.
  return severity === 'info'
    ? JSON.stringify([rule, message, consequence, advice, cures]).replace(/\d+/g, '0')
    : finding;
}

/** The first is shown in full, and stands for the rest. */
function alikeText([first, ...rest]: readonly [Finding, ...Finding[]], style: TextStyle): string {
  const text = findingText(first, style, rest.length + 1);
  if (rest.length === 0) return text;
  const others = firstFew(
    rest.map(({ source, address }) => (source === first.source ? address : `${address} in ${source}`)),
  );
  return [text, ...paragraph(style, INDENT, `${others}. --format json lists each.`, label('also'))].join(
    '\n',
  );
}

function findingText(finding: Finding, style: TextStyle, alike: number): string {
  const { colors } = style;
  const { field, declared, stored, live, compared, repairs, advice, command } = finding;
  const lines = [
    `  ${paint(style, finding.severity)}  ${colors.bold(finding.rule)}  ${printable(finding.address)}${alike > 1 ? `  (1 of ${count(alike, 'alike finding')})` : ''}`,
  ];
  const row = (word: string, text: string): number => lines.push(unbroken(style, INDENT, text, label(word)));
  const prose = (text: string, word?: string): number =>
    lines.push(...paragraph(style, INDENT, text, word && label(word)));

  const position = placeToEdit(finding);
  if (position) row('at', formatPosition(position));
  if (finding.varFile !== undefined) row('var file', finding.varFile);
  prose(finding.message);
  prose(finding.consequence);
  if (declared !== undefined && declared !== stored) row('declared', valueText(declared));
  if (field !== null) {
    row('stored', valueText(stored));
    row('live', compared ? valueText(live) : '(not compared)');
  }
  for (const { summary, optIn, onRequest, notes = [] } of repairs)
    if (onRequest) prose([`On request: ${summary}`, ...notes].join(' '), 'repair');
    else prose(optIn === undefined ? summary : `${summary} Opt-in: ${optIn}`, 'repair');
  if (advice !== undefined) prose(advice, 'advice');
  for (const line of finding.snippet?.split('\n') ?? []) row('', line);
  if (command !== undefined)
    lines.push(unbroken(style, INDENT, '', label('run')) + colors.green(printable(command)));
  return lines.join('\n');
}

function closingCount(result: ScanResult, style: TextStyle): string[] {
  const { findings, states, suppressed, coverage } = result;
  const tally = severityTally(findings)
    .filter(({ amount }) => amount > 0)
    .map(({ severity, text }) => paint(style, severity, text));
  const read = states.filter(({ status, configurationOnly }) => status !== 'error' || configurationOnly);
  const unread = states.filter(({ status }) => status === 'error').length;
  const resources = read.reduce((sum, state) => sum + (state.resources ?? 0), 0);
  const incomplete = read.filter(({ status }) => status === 'incomplete').length;
  const scope = `${count(resources, 'resource')} of ${sourcesText(read)}`;
  const coverageLine = read.length > 0 ? [`Coverage: ${coverageText(coverage)}.`] : [];
  if (findings.length === 0 && read.length > 0)
    return [
      ...paragraph(style, 0, qualified(`No findings in ${scope}`, leftOutClauses(result))),
      ...coverageLine,
    ];
  const sentences = [
    read.length > 0 && `${count(findings.length, 'finding')} (${tally.join(', ')}) in ${scope}.`,
    suppressed.ignored > 0 && `${suppressed.ignored} ignored.`,
    suppressed.baselined > 0 && `${suppressed.baselined} in the baseline.`,
    incomplete > 0 && paint(style, 'error', `${count(incomplete, 'state')} incomplete.`),
    unread > 0 && paint(style, 'error', `${count(unread, 'state')} not read.`),
    states.length === 0 && 'No state falls in this shard.',
  ];
  return [
    sentences.filter(Boolean).join(' '),
    ...hiddenClauses(result).flatMap((clause) => paragraph(style, 0, `${clause}.`)),
    ...coverageLine,
  ];
}

export function renderScan(result: ScanResult, style: TextStyle): string {
  const entries = groupBy(result.findings, alikeKey).values();
  const byState = [...groupBy(entries, ([{ source }]) => source)].flatMap(([source, own]) => [
    [style.colors.bold(style.colors.underline(printable(source)))],
    ...own.map((alike) => [alikeText(alike, style)]),
  ]);
  return sections([
    ...byState,
    effectLines(result, style),
    ...caveatSections(result, style),
    closingCount(result, style),
  ]);
}
