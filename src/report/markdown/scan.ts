import { formatPosition } from '../../model/block.js';
import { hasBlindSpots } from '../../model/coverage.js';
import type { Finding } from '../../model/finding.js';
import { isComplete, type ScanResult } from '../../model/results.js';
import { count, printable } from '../../model/text.js';
import { uncheckedText } from '../caveats.js';
import { coverageText, sourcesText } from '../coverage.js';
import { effectsTitle } from '../effects.js';
import { findingDetails, placeToEdit, severityTally, worstFirst, type Style } from '../findings.js';
import { hiddenClauses } from '../left-out.js';
import { code, fenced, prose } from './escape.js';
import { coverageItems, effectItems, gapItems, noticeItems } from './items.js';

/** GitHub refuses a comment of more than 65,536 characters. The rest is left for the user's own lines. */
const ROOM = { total: 64_000, gaps: 16_000, effects: 16_000, notices: 8_000, text: 1_000 };

/** One enormous name must not crowd out everything else. */
function clip(text: string): string {
  const shown = printable(text);
  return shown.length > ROOM.text ? `${shown.slice(0, ROOM.text)}… (cut)` : shown;
}

const clipped: Style = { prose: (text) => prose(clip(text)), literal: (text) => code(clip(text)) };

/** A scan as a pull request comment. */
export function renderMarkdown(result: ScanResult): string {
  const gaps = [...gapItems(result.states, clipped), ...coverageItems(result, clipped)];
  const notices = noticeItems(result, clipped);
  const head = summary(result) + section('Not checked', gaps, { noun: 'problem', room: ROOM.gaps });
  const effects = result.effects ? effectItems(result.effects, clipped) : [];
  const tail =
    section(effectsTitle(result), effects, { noun: 'effect', room: ROOM.effects }) +
    section('Notices', notices, { noun: 'notice', room: ROOM.notices });
  const room = ROOM.total - head.length - tail.length;
  return head + section('Findings', findingItems(result.findings), { noun: 'finding', room }) + tail;
}

/** The caveat for the heading, such as " (incomplete scan)". The heading is often all that is read. */
function limitOf(result: ScanResult): string {
  const { findings, suppressed, hidden, coverage } = result;
  if (!isComplete(result)) return ' (incomplete scan)';
  const scope = hasBlindSpots(coverage)
    ? ' in what could be seen'
    : hidden?.resources
      ? ' in what --address selects'
      : '';
  const leftOut = suppressed.ignored + suppressed.baselined + (hidden?.findings.length ?? 0);
  return findings.length === 0 && leftOut > 0
    ? `${scope}, but ${count(leftOut, 'is', 'are')} left out`
    : scope;
}

function summary(result: ScanResult): string {
  const { findings, states, suppressed, now, coverage } = result;
  const tally = severityTally(findings).flatMap(({ amount, text }) => (amount === 0 ? [] : text));
  const unchecked = uncheckedText(states);
  const verdict = (tally.join(', ') || 'no findings') + limitOf(result);
  const sentences = [
    `Scanned ${sourcesText(states)} as of ${code(now)}.`,
    unchecked !== null && `**${unchecked}.**`,
    `Coverage: ${coverageText(coverage)}.`,
    suppressed.baselined > 0 && `Left out: ${count(suppressed.baselined, 'finding')} in the baseline.`,
    suppressed.ignored > 0 && `Ignored: ${count(suppressed.ignored, 'finding')}.`,
    ...hiddenClauses(result).map((clause) => `${clipped.prose(clause)}.`),
  ];
  return `## schedfix: ${verdict}\n\n${sentences.filter(Boolean).join(' ')}\n`;
}

function findingItems(findings: readonly Finding[]): string[] {
  return worstFirst(findings).map((finding) => {
    const { severity, rule, address, source, message, consequence } = finding;
    const position = placeToEdit(finding);
    const declaredAt = position ? `, declared at ${clipped.literal(formatPosition(position))}` : '';
    return [
      `- **${severity}** ${code(rule)}: ${clipped.literal(address)} in ${clipped.literal(source)}${declaredAt}`,
      `${clipped.prose(message)} ${clipped.prose(consequence)}`,
      ...findingDetails(finding, clipped, (lines) => [fenced('', lines).replaceAll('\n', '\n    ')]),
    ].join('\n  - ');
  });
}

/** As many of `items` as fit in `room`, from the first, and a count of the rest. */
function section(
  title: string,
  items: readonly string[],
  { noun, room }: { noun: string; room: number },
): string {
  if (items.length === 0) return '';
  const omission = (amount: number): string =>
    `\n_${count(amount, `more ${noun}`)} not shown. Use \`--format json\` or \`--format html\` for all._\n`;

  const limit = room - omission(items.length).length;
  let text = `\n### ${title}\n\n`;
  for (const [index, item] of items.entries()) {
    if (text.length + item.length >= limit) return text + omission(items.length - index);
    text += `${item}\n`;
  }
  return text;
}
