import { groupBy, unique } from '../../model/collections.js';
import { originOf, type Entry, type HeldBack, type Plan, type Step } from '../../model/plan.js';
import type { ApplyPreview, PlanResult, RollbackPreview } from '../../model/results.js';
import { count, printable } from '../../model/text.js';
import type { DiffLine, StepDiff } from '../../steps/step.js';
import { uncheckedText } from '../caveats.js';
import type { Effects } from '../effects.js';
import { hiddenFindingClauses, idleClauses, qualified, undoneClauses } from '../left-out.js';
import {
  describePendingEdit,
  heldBackDiff,
  pendingEditsTitle,
  reviewedEntries,
  stepCounts,
  stepDiff,
  stepRemarks,
} from '../steps.js';
import { recordSummary, waitingLines } from '../migration.js';
import { changeCounts, cutOffClauses, leftOutOfPlan } from './run.js';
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

function heldBackLines(repair: HeldBack, style: TextStyle): string[] {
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

function pendingEditLines(plan: Plan, style: TextStyle): string[] {
  const { pendingEdits: edits = [] } = plan;
  if (edits.length === 0) return [];
  return [
    style.colors.yellow(pendingEditsTitle(plan)),
    ...edits.map((edit) => unbroken(style, 2, describePendingEdit(edit))),
  ];
}

function recordLines({ record }: Plan, style: TextStyle): string[] {
  if (!record) return [];
  const { bold, underline } = style.colors;
  return [bold(underline(printable(record.file))), `  ${recordSummary(record)}`];
}

/** `null` for a plan that changes nothing. */
function planSummary(entries: readonly Entry[]): string | null {
  const steps = entries.flatMap((entry): readonly Step[] => entry.steps);
  return steps.length === 0 ? null : `Plan: ${stepCounts(steps)}`;
}

function reviewSections(
  entries: readonly Entry[],
  { refusals, plan, ...effects }: Pick<ApplyPreview, 'refusals' | 'plan'> & Effects,
  style: TextStyle,
): string[][] {
  return [
    ...entries.flatMap((entry) => entrySections(entry, style)),
    recordLines(plan, style),
    // The effects of a `--via source` plan are known only while planning, when the sources are at hand.
    entries.length === 0 || plan.via === 'source' ? [] : effectLines(effects, style),
    ...refusals.map(({ source, message }) => [
      style.colors.red(`${printable(source)} would be refused:`),
      ...paragraph(style, 2, message),
    ]),
  ];
}

/** What is left of a saved plan. */
export function renderPending(preview: ApplyPreview, style: TextStyle): string {
  const bySource = new Map(reviewedEntries(preview.plan).map((entry) => [entry.source, entry]));
  const entries = preview.pendingSources.flatMap((source) => bySource.get(source) ?? []);
  return sections([
    ...reviewSections(entries, preview, style),
    ...caveatSections({ states: preview.states, notices: [] }, style),
    [
      ...paragraph(
        style,
        0,
        qualified(planSummary(entries) ?? 'Nothing is left to apply', leftOutOfPlan(preview)),
      ),
      'The states and AWS were not read: apply checks them before it writes.',
    ],
  ]);
}

export function renderRollback(preview: RollbackPreview, style: TextStyle): string {
  const { run, plan, refusals, pendingChanges, notices } = preview;
  const refused =
    refusals.length > 0
      ? `, and ${count(unique(refusals.map(({ source }) => source)).length, 'target')} that would be refused`
      : '';
  return sections([
    ...reviewSections(reviewedEntries(plan), preview, style),
    notices.flatMap(({ message }) => paragraph(style, 0, message, 'note  ')),
    [
      qualified(
        `Run ${run}: ${changeCounts(pendingChanges)} to restore${refused}`,
        cutOffClauses(preview).map(printable),
      ),
    ],
  ]);
}

function closing(result: PlanResult): string {
  const { plan, states } = result;
  const summary = planSummary(plan.entries);
  if (summary !== null)
    return [summary, undoneClauses(plan, result), uncheckedText(states) ?? [], hiddenFindingClauses(result)]
      .flat()
      .map((clause) => `${clause}.`)
      .join(' ');
  const clauses = idleClauses(plan, result);
  const nothing = `Nothing to ${originOf(plan) === 'migration' ? 'migrate' : 'repair'}`;
  return qualified(clauses.length === 0 ? nothing : 'The plan changes nothing', clauses);
}

export function renderPlan(result: PlanResult, style: TextStyle): string {
  const { plan } = result;
  const heldBack = [...groupBy(plan.heldBack, ({ source }) => source)].flatMap(([source, repairs]) => [
    [`${style.colors.yellow('Held back')} in ${style.colors.bold(printable(source))}`],
    ...repairs.map((repair) => heldBackLines(repair, style)),
  ]);
  const [headline, ...waiting] = waitingLines(result);
  return sections([
    [
      ...paragraph(style, 0, headline ?? '')
        .filter(Boolean)
        .map(style.colors.yellow),
      ...waiting.flatMap((line) => paragraph(style, 2, line)),
    ],
    ...reviewedEntries(plan).flatMap((entry) => entrySections(entry, style)),
    recordLines(plan, style),
    plan.entries.length === 0 && !headline ? [] : effectLines(result, style),
    pendingEditLines(plan, style),
    ...heldBack,
    ...caveatSections(result, style),
    paragraph(style, 0, closing(result)),
  ]);
}
