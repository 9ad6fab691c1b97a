import { groupBy } from '../../model/collections.js';
import type { Entry, HeldBack, Plan, Step } from '../../model/plan.js';
import type { Tool } from '../../model/resource.js';
import type { PlanResult } from '../../model/results.js';
import { count, printable } from '../../model/text.js';
import { stepDiff, type DiffLine } from '../step-diff.js';
import { caveatSections } from './caveats.js';
import { paragraph, sections, unbroken, valueText, type TextStyle } from './style.js';

function diffLine({ mark, text }: DiffLine, { colors }: TextStyle): string {
  const color = { ' ': colors.dim, '-': colors.red, '+': colors.green }[mark];
  // A tab is layout in a configuration file, and harmless.
  return color(mark + text.split('\t').map(printable).join('\t'));
}

function notesOf(step: Step): string[] {
  const parts = step.type === 'pulumi-update' ? [step, ...step.patches, ...step.effects] : [step];
  return [
    ...new Set(
      parts.flatMap((part) => [
        ...part.notes,
        ...('irreversible' in part && part.irreversible
          ? [`Rollback may not undo this. ${part.irreversible}`]
          : []),
      ]),
    ),
  ];
}

function heading(subject: string, rules: readonly string[], { colors }: TextStyle): string {
  return `  ${colors.bold(printable(subject))}  ${colors.dim(rules.join(', '))}`.trimEnd();
}

/** Starts at the left edge, so that `patch` takes it. */
function unifiedDiff(file: string, step: Step, style: TextStyle): string[] {
  const hunks = stepDiff(step, 'terraform').flatMap(({ title, lines }) => [
    style.colors.cyan(title),
    ...lines.map((line) => diffLine(line, style)),
  ]);
  return [`--- ${printable(file)}`, `+++ ${printable(file)}`, ...hunks];
}

function valueDiff(step: Step, tool: Tool, style: TextStyle): string[] {
  return stepDiff(step, tool).flatMap(({ title, lines }) => [
    unbroken(style, 4, title),
    ...lines.map(({ mark, text }) => `    ${diffLine({ mark, text: ` ${text}` }, style)}`),
  ]);
}

function entrySections(entry: Entry, style: TextStyle): string[][] {
  const output = entry.type === 'state' && entry.output !== undefined ? ` -> ${entry.output}` : '';
  return [
    [style.colors.bold(style.colors.underline(printable(entry.source + output)))],
    ...entry.steps.map((step) => [
      step.type === 'pulumi-update'
        ? heading('Through Pulumi', [], style)
        : heading(step.address, step.rules, style),
      ...(entry.type === 'state'
        ? valueDiff(step, entry.tool, style)
        : unifiedDiff(entry.source, step, style)),
      ...notesOf(step).flatMap((note) => paragraph(style, 4, note, 'note  ')),
    ]),
  ];
}

function heldBackLines(
  { address, rule, summary, changes, notes, reason, flag, edit, target }: HeldBack,
  style: TextStyle,
): string[] {
  const mark = (sign: DiffLine['mark'], text: string): string =>
    `    ${diffLine({ mark: sign, text: ` ${text}` }, style)}`;
  const values = changes.flatMap(({ field, from, to }) => [
    mark('-', `${field} = ${valueText(from)}`),
    mark('+', `${field} = ${valueText(to)}`),
  ]);
  return [
    heading(address, [rule], style),
    ...paragraph(style, 4, summary),
    ...(edit ? unifiedDiff(edit.file, edit.step, style) : target === 'configuration' ? [] : values),
    ...notes.flatMap((note) => paragraph(style, 4, note, 'note  ')),
    ...paragraph(style, 4, reason, 'why   '),
    ...(flag === null ? [] : [unbroken(style, 4, '', 'add   ') + style.colors.green(printable(flag))]),
  ];
}

function planSummary({ entries, heldBack }: Pick<Plan, 'entries' | 'heldBack'>): string {
  const steps = entries.flatMap((entry): readonly Step[] => entry.steps);
  const tally = (noun: string, plural: string | undefined, ...types: Step['type'][]): string[] => {
    const amount = steps.filter(({ type }) => types.includes(type)).length;
    return amount === 0 ? [] : [count(amount, noun, plural)];
  };
  const planned = [
    ...tally('AWS write', undefined, 'put-action', 'update-service'),
    ...tally('state patch', 'state patches', 'patch-state'),
    ...tally('Pulumi run', undefined, 'pulumi-update'),
    ...tally('configuration edit', undefined, 'edit-block'),
  ];
  const held = heldBack.length === 0 ? '' : ` ${count(heldBack.length, 'repair')} held back.`;
  return (planned.length === 0 ? 'Nothing to repair.' : `Plan: ${planned.join(', ')}.`) + held;
}

export function renderEntries(entries: readonly Entry[], style: TextStyle): string {
  return sections([
    ...entries.flatMap((entry) => entrySections(entry, style)),
    [planSummary({ entries, heldBack: [] })],
  ]);
}

export function renderPlan(result: PlanResult, style: TextStyle): string {
  const { plan, findings } = result;
  const heldBack = [...groupBy(plan.heldBack, ({ source }) => source)].flatMap(([source, repairs]) => [
    [`${style.colors.yellow('Held back')} in ${style.colors.bold(printable(source))}`],
    ...repairs.map((repair) => heldBackLines(repair, style)),
  ]);
  const manual = findings.filter(({ repairs }) => repairs.length === 0).length;
  const advice =
    manual === 0
      ? ''
      : ` ${count(manual, 'finding has', 'findings have')} no automatic repair: "schedfix scan" gives the advice.`;
  return sections([
    ...plan.entries.flatMap((entry) => entrySections(entry, style)),
    ...heldBack,
    ...caveatSections(result, style),
    style.wrap(planSummary(plan) + advice, 0),
  ]);
}
