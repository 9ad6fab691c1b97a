import type { Entry, HeldBack, Plan, Step } from '../model/plan.js';
import type { Tool } from '../model/resource.js';
import type { Notice, StateReport } from '../model/results.js';
import { count } from '../model/text.js';
import { planId } from '../plan/id.js';
import { gapsOf, noticesOf } from './caveats.js';
import type { Style } from './finding-details.js';
import { code, fenced, prose } from './markdown-text.js';
import { gapItem, noticeItem } from './markdown.js';
import { stepDiff } from './step-diff.js';

const whole: Style = { prose, literal: code };

const STEP_NAMES: Record<Step['type'], { verb: string; tally: string }> = {
  'patch-state': { verb: 'Patch state', tally: 'State patches' },
  'put-action': { verb: 'Write to AWS', tally: 'Scheduled actions written to AWS' },
  'update-service': { verb: 'Write to AWS', tally: 'ECS services updated in AWS' },
  'pulumi-update': { verb: 'Run Pulumi', tally: 'Stacks run through Pulumi' },
  'edit-block': { verb: 'Edit configuration', tally: 'Configuration edits' },
};

const INSTRUCTIONS = [
  'Save this plan with `--save-plan plan.json`, then:',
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
  states?: readonly StateReport[];
  notices?: readonly Notice[];
}): string {
  const { plan, states = [] } = result;
  const gaps = states.flatMap(gapsOf).map((gap) => gapItem(gap, whole));
  const notices = noticesOf(result).map((notice) => noticeItem(notice, whole));
  const blocks = [
    `# schedfix plan ${code(planId(plan))}`,
    ...summary(plan, states),
    ...section('Not checked', list(gaps)),
    ...section('Changes', plan.entries.flatMap(entryBlocks)),
    ...section('Held back', plan.heldBack.flatMap(heldBackBlocks)),
    ...section('Notices', list(notices)),
    ...section('Apply and roll back', plan.entries.length > 0 ? INSTRUCTIONS : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function section(title: string, blocks: readonly string[]): string[] {
  return blocks.length === 0 ? [] : [`## ${title}`, ...blocks];
}

function list(items: readonly string[]): string[] {
  return items.length === 0 ? [] : [items.join('\n')];
}

/** A step, and for a Pulumi update the patches and writes that it stands for. */
function partsOf(step: Step): Step[] {
  return step.type === 'pulumi-update' ? [step, ...step.patches, ...step.effects] : [step];
}

function irreversible(step: Step): string[] {
  return step.type === 'put-action' && step.irreversible !== undefined ? [step.irreversible] : [];
}

function summary({ createdAt, entries, heldBack }: Plan, states: readonly StateReport[]): string[] {
  const steps = entries.flatMap((entry) => entry.steps.flatMap(partsOf));
  const rows: [string, number][] = [
    ['States', entries.filter(({ type }) => type === 'state').length],
    ['Configuration files', entries.filter(({ type }) => type === 'configuration').length],
    ...Object.entries(STEP_NAMES).map(([type, { tally }]): [string, number] => [
      tally,
      steps.filter((step) => step.type === type).length,
    ]),
    ['**Writes that may be irreversible**', steps.flatMap(irreversible).length],
    ['Repairs held back', heldBack.length],
  ];
  const shown = rows.filter(([, amount]) => amount > 0).map(([label, amount]) => `| ${label} | ${amount} |`);
  const unchecked = states.filter(({ status }) => status !== 'ok').length;
  const sentences = [
    `Made at ${code(createdAt)}.`,
    entries.length === 0 && 'It changes nothing.',
    unchecked > 0 && `**${count(unchecked, 'state')} could not be checked in full.**`,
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
  const parts = partsOf(step);
  const rules = new Set(parts.flatMap((part) => (part.type === 'pulumi-update' ? [] : part.rules)));
  const remarks = [
    ...[...rules].map((rule) => `- Cures ${code(rule)}`),
    ...parts.flatMap(placeInAws),
    ...parts.flatMap(irreversible).map((reason) => `- **May be irreversible.** ${prose(reason)}`),
    ...parts.flatMap((part) => part.notes).map((note) => `- ${prose(note)}`),
  ];
  return [
    `#### ${STEP_NAMES[step.type].verb}: ${subjectOf(step)}`,
    ...list([...new Set(remarks)]),
    ...diffBlocks(step, tool),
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

function diffBlocks(step: Step, tool: Tool): string[] {
  return stepDiff(step, tool).flatMap(({ title, lines }) => [
    prose(title),
    fenced(
      'diff',
      lines.map(({ mark, text }) => `${mark} ${text}`),
    ),
  ]);
}

function heldBackBlocks({ rule, source, address, summary, reason, flag, edit }: HeldBack): string[] {
  return [
    `### ${code(address)} in ${code(source)}`,
    [
      `- ${code(rule)}: ${prose(summary)}`,
      `- Why it waits: ${prose(reason)}`,
      flag === null ? '- No flag releases it.' : `- To include it, plan again with ${code(flag)}.`,
    ].join('\n'),
    ...(edit ? diffBlocks(edit.step, 'terraform') : []),
  ];
}
