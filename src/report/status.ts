// How far each migration has come, as text and as Markdown.
import { groupBy } from '../model/collections.js';
import { isSettled, type ActionStatus, type StatusResult } from '../model/status.js';
import { count, printable } from '../model/text.js';
import { qualified, unseenClauses } from './left-out.js';
import { code, prose } from './markdown/escape.js';
import { coverageItems, gapItems, noticeItems } from './markdown/items.js';
import { caveatSections } from './text/sections.js';
import { paragraph, sections, type TextStyle } from './text/style.js';

type StatusRow = Omit<ActionStatus, 'status'> & { readonly status: ActionStatus['status'] | 'unexpected' };

const NO_FILE = 'the migration';
const NO_ACTION = 'It selects no action in these targets.';

function placeOf({ source, varFile }: Pick<StatusRow, 'source' | 'varFile'>): string {
  return varFile === undefined ? source : `${source} with ${varFile}`;
}

function tables({ migrations, unexpected }: StatusResult): { title: string; rows: readonly StatusRow[] }[] {
  const others = unexpected.map((change): StatusRow => ({ ...change, status: 'unexpected' }));
  return [
    ...migrations.map(({ file, actions }) => ({ title: file ?? NO_FILE, rows: actions })),
    ...(others.length > 0 ? [{ title: 'Changes that no migration names', rows: others }] : []),
  ];
}

/** The caveats that must follow the count of statuses. */
function limitsOf(result: StatusResult): string[] {
  const { migrations } = result;
  const { length: remarks } = migrations.flatMap(({ actions }) =>
    actions.filter(({ status, reason }) => status === 'done' && reason),
  );
  const gaps = migrations.flatMap(({ file, unchecked, unmatched }) => [
    unchecked > 0 && `${count(unchecked, 'recorded action')} of ${file ?? NO_FILE} went unchecked`,
    unmatched.length > 0 && `${file ?? NO_FILE} names what these targets do not have`,
  ]);
  return [
    ...unseenClauses(result),
    remarks > 0 && `${count(remarks, 'of those done has', 'of those done have')} a caveat`,
    ...gaps,
  ].filter((clause) => clause !== false);
}

function withUnmatched(result: StatusResult): StatusResult {
  const notices = result.migrations.flatMap(({ file, unmatched }) =>
    unmatched.map((complaint) => ({ message: `${file ?? NO_FILE}: ${complaint}` })),
  );
  return { ...result, notices: [...result.notices, ...notices] };
}

/** Such as "8 of 8 intended changes, and no other." */
function summary(result: StatusResult): string {
  const { migrations, unexpected, intended } = result;
  const actions = migrations.flatMap((migration) => migration.actions);
  const tally = Array.from(
    groupBy(actions, ({ status }) => status),
    ([status, { length }]) => `${length} ${status}`,
  );
  const statuses = `${count(actions.length, 'action')}${tally.length > 0 ? `: ${tally.join(', ')}` : ''}`;
  if (!intended) return qualified(statuses, limitsOf(result));
  const others = unexpected.length > 0 ? count(unexpected.length, 'unexpected change') : 'no other';
  const proof = `${intended.made} of ${count(intended.total, 'intended change')}, and ${others}`;
  return `After the apply, ${statuses}. ${qualified(proof, limitsOf(result))}`;
}

export function renderStatus(result: StatusResult, style: TextStyle): string {
  const { bold, dim, green, red } = style.colors;
  const width = 'superseded'.length;
  const lines = ({ address, status, reason, ...row }: StatusRow): string[] => [
    `  ${(status !== 'unexpected' && isSettled({ status }) ? green : red)(status.padEnd(width))}  ${printable(address)}  ${dim(printable(placeOf(row)))}`,
    ...(reason === null ? [] : paragraph(style, width + 4, reason)),
  ];
  return sections([
    ...tables(result).map(({ title, rows }) => [
      bold(printable(title)),
      ...(rows.length > 0 ? rows.flatMap(lines) : [`  ${NO_ACTION}`]),
    ]),
    ...caveatSections(withUnmatched(result), style),
    paragraph(style, 0, summary(result)),
  ]);
}

export function renderStatusMarkdown(result: StatusResult): string {
  // A pipe ends a cell even inside a code span.
  const cell = (text: string): string => text.replace(/\\?\|/g, '\\|');
  const line = ({ address, status, reason, ...row }: StatusRow): string =>
    `| ${[status, code(address), code(placeOf(row)), prose(reason ?? '')].map(cell).join(' | ')} |`;
  const style = { prose, literal: code };
  return sections([
    ['## schedfix status'],
    [`**${prose(summary(result))}**`],
    ...tables(result).flatMap(({ title, rows }) => [
      [`### ${prose(title)}`],
      rows.length > 0
        ? ['| Status | Action | State | Reason |', '| --- | --- | --- | --- |', ...rows.map(line)]
        : [NO_ACTION],
    ]),
    [
      ...gapItems(result.states, style),
      ...coverageItems(result, style),
      ...noticeItems(withUnmatched(result), style),
    ],
  ]);
}
