import { groupBy } from '../../model/collections.js';
import type { AnyPlan, Entry, HeldBack, Step } from '../../model/plan.js';
import type { ApplyPreview, PlanResult } from '../../model/results.js';
import { count, printable } from '../../model/text.js';
import { uncheckedText } from '../caveats.js';
import {
  describePendingEdit,
  heldBackDiff,
  heldBackText,
  pendingEditsTitle,
  stepDiff,
  stepRemarks,
  type DiffLine,
  type StepDiff,
} from '../steps.js';
import { caveatSections, effectLines } from './sections.js';
import { paragraph, sections, unbroken, type TextStyle } from './style.js';

function diffLine({ mark, text }: DiffLine, { colors }: TextStyle): string {
  const color = { ' ': colors.dim, '-': colors.red, '+': colors.green }[mark];
  // A tab is layout in a configuration file, and harmless.
  return color(mark + text.split('\t').map(printable).join('\t'));
}

function heading(subject: string, rules: readonly string[], { colors }: TextStyle): string {
  return `  ${colors.bold(printable(subject))}  ${colors.dim(rules.join(', '))}`.trimEnd();
}

/** Starts at the left edge, so that `git apply -p0` takes it. */
function unifiedDiff(file: string, diffs: readonly StepDiff[], style: TextStyle): string[] {
  const hunks = diffs.flatMap(({ title, lines }) => [
    style.colors.cyan(title),
    ...lines.map((line) => diffLine(line, style)),
  ]);
  return [`--- ${printable(file)}`, `+++ ${printable(file)}`, ...hunks];
}

function valueDiff(diffs: readonly StepDiff[], style: TextStyle): string[] {
  return diffs.flatMap(({ title, lines }) => [
    unbroken(style, 4, title),
    ...lines.map(({ mark, text }) => `    ${diffLine({ mark, text: ` ${text}` }, style)}`),
  ]);
}

function stepLines(entry: Entry, step: Step, style: TextStyle): string[] {
  const { rules, risks, notes } = stepRemarks(step);
  return [
    heading(step.type === 'pulumi-update' ? 'Through Pulumi' : step.address, rules, style),
    ...(step.type === 'edit-block'
      ? unifiedDiff(entry.source, stepDiff(step, 'terraform'), style)
      : valueDiff(stepDiff(step, entry.type === 'state' ? entry.tool : 'terraform'), style)),
    ...[...notes, ...risks.map((risk) => `Rollback may not undo this. ${risk}`)].flatMap((note) =>
      paragraph(style, 4, note, 'note  '),
    ),
  ];
}

function entrySections(entry: Entry, style: TextStyle): string[][] {
  const output = entry.type === 'state' && entry.output !== undefined ? ` -> ${entry.output}` : '';
  return [
    [style.colors.bold(style.colors.underline(printable(entry.source + output)))],
    ...entry.steps.map((step) => stepLines(entry, step, style)),
  ];
}

function heldBackLines(repair: HeldBack<string>, style: TextStyle): string[] {
  const { address, rule, summary, notes, reason, flag, edit } = repair;
  return [
    heading(address, [rule], style),
    ...paragraph(style, 4, summary),
    ...(edit ? unifiedDiff(edit.file, stepDiff(edit.step, 'terraform'), style) : []),
    ...valueDiff(heldBackDiff({ ...repair, edit: undefined }), style),
    ...notes.flatMap((note) => paragraph(style, 4, note, 'note  ')),
    ...paragraph(style, 4, reason, 'why   '),
    ...(flag === null ? [] : [unbroken(style, 4, '', 'add   ') + style.colors.green(printable(flag))]),
  ];
}

function pendingEditLines(plan: AnyPlan, style: TextStyle): string[] {
  const { pendingEdits: edits = [] } = plan;
  if (edits.length === 0) return [];
  return [
    style.colors.yellow(pendingEditsTitle(plan)),
    ...edits.map((edit) => unbroken(style, 2, describePendingEdit(edit))),
  ];
}

/** `null` for a plan that changes nothing. */
function planSummary(entries: readonly Entry[]): string | null {
  const steps = entries.flatMap((entry): readonly Step[] => entry.steps);
  const tally = (noun: string, plural: string | undefined, ...types: Step['type'][]): string[] => {
    const amount = steps.filter(({ type }) => types.includes(type)).length;
    return amount === 0 ? [] : [count(amount, noun, plural)];
  };
  const planned = [
    ...tally('AWS write', undefined, 'put-action', 'update-service'),
    ...tally('state patch', 'state patches', 'patch-state'),
    ...tally('Pulumi run', undefined, 'pulumi-update'),
    ...tally('configuration edit', undefined, 'edit-block', 'edit-value'),
  ];
  return planned.length === 0 ? null : `Plan: ${planned.join(', ')}.`;
}

export function renderEntries(
  entries: readonly Entry[],
  { refusals, effects }: Pick<ApplyPreview, 'refusals' | 'effects'>,
  style: TextStyle,
): string {
  return sections([
    ...entries.flatMap((entry) => entrySections(entry, style)),
    entries.length === 0 ? [] : effectLines(effects, style),
    ...refusals.map(({ source, message }) => [
      style.colors.red(`${printable(source)} would be refused:`),
      ...paragraph(style, 2, message),
    ]),
    [planSummary(entries) ?? 'Nothing is left to apply.'],
  ]);
}

function closing({ plan, findings, states }: PlanResult<string>): string {
  const manual = findings.filter(({ repairs }) => repairs.length === 0).length;
  const unchecked = uncheckedText(states);
  const caveats = [
    plan.heldBack.length > 0 && `${heldBackText(plan)} held back.`,
    manual > 0 &&
      `${count(manual, 'finding has', 'findings have')} no automatic repair: "schedfix scan" gives the advice.`,
    unchecked !== null && `${unchecked}.`,
  ].filter(Boolean);
  const empty =
    caveats.length === 0
      ? `Nothing to ${plan.pendingEdits ? 'migrate' : 'repair'}.`
      : 'The plan changes nothing.';
  return [planSummary(plan.entries) ?? empty, ...caveats].join(' ');
}

export function renderPlan(result: PlanResult<string>, style: TextStyle): string {
  const { plan } = result;
  const heldBack = [...groupBy(plan.heldBack, ({ source }) => source)].flatMap(([source, repairs]) => [
    [`${style.colors.yellow('Held back')} in ${style.colors.bold(printable(source))}`],
    ...repairs.map((repair) => heldBackLines(repair, style)),
  ]);
  return sections([
    ...plan.entries.flatMap((entry) => entrySections(entry, style)),
    plan.entries.length === 0 ? [] : effectLines(result.effects, style),
    pendingEditLines(plan, style),
    ...heldBack,
    ...caveatSections(result, style),
    style.wrap(closing(result), 0),
  ]);
}
