import { unique } from '../../model/collections.js';
import type { Effect } from '../../model/effect.js';
import type { WaitingPause } from '../../model/migration.js';
import { originOf, partsOf, type Plan, type Entry, type HeldBack, type Step } from '../../model/plan.js';
import type { Tool } from '../../model/resource.js';
import type { Notice, Refusal, ScanResult, StateReport } from '../../model/results.js';
import { planId } from '../../plan/id.js';
import { stepSpec, tally } from '../../steps/index.js';
import type { StepDiff } from '../../steps/step.js';
import { uncheckedText } from '../caveats.js';
import { effectsTitle } from '../effects.js';
import type { Style } from '../findings.js';
import { heldBackItems, idleClauses, qualified } from '../left-out.js';
import { recordSummary, waitingLines } from '../migration.js';
import {
  describePendingEdit,
  heldBackDiff,
  pendingEditsTitle,
  reviewedEntries,
  riskOf,
  stepDiff,
  stepRemarks,
} from '../steps.js';
import { code, fenced, prose } from './escape.js';
import { coverageItems, effectItems, gapItems, noticeItems } from './items.js';

const whole: Style = { prose, literal: code };

const INSTRUCTIONS = [
  'With this plan in `plan.json`, as `--save-plan` wrote it:',
  fenced('sh', [
    'schedfix apply plan.json --limit 1   # a canary',
    'schedfix apply plan.json             # the rest; run it again to resume',
    'schedfix rollback --list             # find a run',
    'schedfix rollback RUN                # undo it',
  ]),
  '`apply` refuses each entry that has changed since this plan was made, and goes on with the rest. ' +
    '`rollback` needs the journal and backups in the data folder (`.schedfix` by default), so keep it.',
];

/** A whole plan, for a change ticket. Nothing is cut: a reviewer approves what this shows. */
export function renderPlanMarkdown(result: {
  plan: Plan;
  effects?: readonly Effect[];
  effectDays?: number;
  states?: readonly StateReport[];
  notices?: readonly Notice[];
  refusals?: readonly Refusal[];
  waiting?: readonly WaitingPause[];
}): string {
  const { plan, effects, states = [], refusals = [] } = result;
  const isApplicable = plan.entries.length > 0 && plan.simulatedAt === undefined;
  const [headline, ...waiting] = waitingLines(result).map(prose);
  const { record } = plan;
  const blocks = [
    `# schedfix plan ${code(planId(plan))}`,
    ...(headline ? [`**${headline}**`, ...list(waiting.map((line) => `- ${line}`))] : []),
    ...summary(plan, result),
    ...section(
      'Would be refused',
      list(refusals.map(({ source, message }) => `- ${code(source)}: ${prose(message)}`)),
    ),
    ...section('Not checked', list([...gapItems(states, whole), ...coverageItems(result, whole)])),
    ...section(
      effectsTitle(result),
      effects && (plan.entries.length > 0 || headline) ? list(effectItems(effects, whole)) : [],
    ),
    ...section('Changes', [
      ...reviewedEntries(plan).flatMap(entryBlocks),
      ...(record ? [`### ${code(record.file)}`, recordSummary(record)] : []),
    ]),
    ...section(
      pendingEditsTitle(plan),
      list((plan.pendingEdits ?? []).map((edit) => `- ${prose(describePendingEdit(edit))}`)),
    ),
    ...section('Held back', plan.heldBack.flatMap(heldBackBlocks)),
    ...section('Notices', list(noticeItems(result, whole))),
    ...section('Apply and roll back', isApplicable ? INSTRUCTIONS : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function section(title: string, blocks: readonly string[]): string[] {
  return blocks.length === 0 ? [] : [`## ${title}`, ...blocks];
}

function list(items: readonly string[]): string[] {
  return items.length === 0 ? [] : [items.join('\n')];
}

function summary(plan: Plan, result: Partial<ScanResult>): string[] {
  const { createdAt, simulatedAt, entries, heldBack } = plan;
  const steps = entries.flatMap((entry) => entry.steps.flatMap(partsOf));
  const rows: [string, number][] = [
    ['States', entries.filter(({ type }) => type === 'state').length],
    ['Configuration files', entries.filter(({ type }) => type === 'configuration').length],
    ...tally(steps).map(({ many, amount }): [string, number] => [
      many.replace(/^./, (first) => first.toUpperCase()),
      amount,
    ]),
    ['**Writes that may be irreversible**', steps.filter(riskOf).length],
    [`${originOf(plan) === 'migration' ? 'Actions' : 'Repairs'} held back`, heldBackItems(heldBack).length],
  ];
  const shown = rows.filter(([, amount]) => amount > 0).map(([label, amount]) => `| ${label} | ${amount} |`);
  const unchecked = uncheckedText(result.states ?? []);
  const limits = idleClauses(plan, { ...result, states: [] }).map(prose);
  const sentences = [
    `Made at ${code(createdAt)}.`,
    simulatedAt !== undefined && `**It was judged as of ${code(simulatedAt)}, so it cannot be applied.**`,
    entries.length === 0
      ? qualified('It changes nothing', unchecked === null ? limits : [`**${unchecked}**`, ...limits])
      : unchecked !== null && `**${unchecked}.**`,
  ];
  return [
    sentences.filter(Boolean).join(' '),
    ...list(shown.length === 0 ? [] : ['| In this plan | Count |', '| --- | ---: |', ...shown]),
  ];
}

function entryBlocks(entry: Entry): string[] {
  const heading = `### ${code(entry.source)}`;
  if (entry.type === 'configuration') {
    return [heading, ...entry.steps.flatMap((step) => stepBlocks(step, 'terraform'))];
  }
  const output = entry.output === undefined ? '' : ` The patched state goes to ${code(entry.output)}.`;
  return [
    heading,
    `Pinned to SHA-256 ${code(entry.hash)}.${output}`,
    ...entry.steps.flatMap((step) => stepBlocks(step, entry.tool)),
  ];
}

function stepBlocks(step: Step, tool: Tool): string[] {
  const { rules, risks, notes } = stepRemarks(step);
  const remarks = [
    ...rules.map((rule) => `- Cures ${code(rule)}`),
    ...unique(partsOf(step).flatMap(placeInAws)),
    ...risks.map((risk) => `- **May be irreversible.** ${prose(risk)}`),
    ...notes.map((note) => `- ${prose(note)}`),
  ];
  return [
    `#### ${stepSpec(step).names.verb}: ${subjectOf(step)}`,
    ...list(remarks),
    ...stepDiff(step, tool).flatMap(diffBlocks),
  ];
}

function subjectOf(step: Step): string {
  if (step.type !== 'pulumi-update') return code(step.address);
  return step.refreshOnly ? 'refresh and patch' : 'refresh, patch and update';
}

function placeInAws(step: Step): string[] {
  if (!('ref' in step)) return [];
  return [`- Account ${code(step.ref.scope.account)}, region ${code(step.ref.scope.region)}`];
}

function diffBlocks({ title, lines }: StepDiff): string[] {
  const marked = lines.map(({ mark, text }) => `${mark} ${text}`);
  return [prose(title), fenced('diff', marked)];
}

function heldBackBlocks(repair: HeldBack): string[] {
  const { rule, source, address, summary, notes, reason, flag } = repair;
  return [
    `### ${code(address)} in ${code(source)}`,
    ...list([
      `- ${code(rule)}: ${prose(summary)}`,
      ...notes.map((note) => `- ${prose(note)}`),
      `- Why it waits: ${prose(reason)}`,
      ...(flag === null ? [] : [`- To include it, plan again with ${code(flag)}.`]),
    ]),
    ...heldBackDiff(repair).flatMap(diffBlocks),
  ];
}
