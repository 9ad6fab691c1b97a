import { expect, test } from 'vitest';
import { printable } from '../../src/model/text.js';
import { planId } from '../../src/plan/id.js';
import { renderPlanMarkdown } from '../../src/report/markdown/plan.js';
import { AWKWARD, MIXED, NOW } from '../settings/findings.js';
import { readMarkdown, tamed } from './read-markdown.js';

const HASH = 'ab'.repeat(32);
const START = '2026-12-10T22:00:00Z';
const before = {
  schedule: '0 22 * * *',
  timeZone: null,
  startTime: START,
  endTime: null,
  minSize: 0,
  maxSize: 2,
  desiredCapacity: 1,
};

function steps(text = 'night') {
  const common = {
    address: text,
    rules: ['stale-start-time'],
    before,
    changes: [{ field: 'startTime', from: START, to: null }],
  };
  const scope = { partition: 'aws', account: '123456789012', region: 'eu-west-1' };
  return {
    patch: { ...common, type: 'patch-state', kind: 'group-schedule', notes: [`Note on ${text}`] },
    put: {
      ...common,
      type: 'put-action',
      ref: { kind: 'group-schedule', scope, identity: { group: 'web', name: 'night' } },
      notes: [],
      irreversible: `No past start for ${text}`,
    },
    edit: {
      type: 'edit-block',
      address: text,
      rules: ['pinned-start-time'],
      notes: [],
      line: 4,
      before: `resource "a" "b" {\n\`\`\`\n  start_time = "${START}"\n}`,
      after: 'resource "a" "b" {\n```\n}',
    },
  };
}

const entry = (source, entrySteps, tool = 'terraform') => ({
  type: 'state',
  source,
  tool,
  location: { type: 'file', path: source },
  hash: HASH,
  steps: entrySteps,
});
const planOf = (entries, heldBack = []) => ({
  format: 'schedfix-plan',
  version: 1,
  createdAt: NOW,
  entries,
  heldBack,
});

function fullPlan(text) {
  const { patch, put, edit } = steps(text);
  const held = {
    rule: 'overdue-action',
    source: text,
    address: text,
    summary: `End ${text}`,
    target: 'aws',
    changes: [{ field: 'schedule', from: null, to: text }],
    notes: [`Capacity stays at ${text}`],
    reason: `It stops ${text}`,
  };
  return planOf(
    [entry(text, [patch, put]), { type: 'configuration', source: 'main.tf', steps: [edit] }],
    [
      { ...held, flag: '--allow overdue-action' },
      { ...held, flag: null },
    ],
  );
}

test('shows a reviewer everything that the plan does and leaves', () => {
  const plan = fullPlan('night');
  const report = renderPlanMarkdown({ ...MIXED, plan });
  for (const expected of [
    `# schedfix plan \`${planId(plan)}\``,
    '| States | 1 |\n| Configuration files | 1 |\n| AWS writes | 1 |\n| State patches | 1 |',
    '| **Writes that may be irreversible** | 1 |\n| Repairs held back | 2 |',
    '**2 states could not be checked in full.**',
    '- `old.tfstate` (truncated-state): It is cut short.',
    `Pinned to SHA-256 \`${HASH}\`.`,
    '#### Patch state: `night`\n\n- Cures `stale-start-time`\n- Note on night',
    '- Account `123456789012`, region `eu-west-1`\n- **May be irreversible.** No past start for night',
    '- Capacity stays at night',
    'plan again with `--allow overdue-action`.\n\nIn AWS\n\n```diff\n+ schedule = "night"\n```',
    '- An ignore has expired.',
    'schedfix apply plan.json',
    'schedfix rollback',
  ]) {
    expect(report).toContain(expected);
  }
  expect(report.match(new RegExp(`^- .*${START}`, 'gm'))).toHaveLength(3);
});

test('a Pulumi update shows the notes and risks of its parts', () => {
  const { patch, put } = steps();
  const update = {
    type: 'pulumi-update',
    refreshOnly: false,
    patches: [patch],
    effects: [put],
    notes: ['Deploys edits.'],
  };
  const report = renderPlanMarkdown({ plan: planOf([entry('pulumi:.', [update], 'pulumi')]) });
  expect(report).toContain('#### Run Pulumi: refresh, patch and update');
  expect(report).toContain(
    '- **May be irreversible.** No past start for night\n- Deploys edits.\n- Note on night',
  );
  expect(report).toMatch(new RegExp(`^- .*${START}`, 'm'));
});

test('an empty plan says so, and offers nothing to apply', () => {
  const report = renderPlanMarkdown({ plan: planOf([]) });
  expect(report).toContain('It changes nothing.');
  expect(report).not.toContain('schedfix apply');
});

test('a plan made with --now says that it cannot be applied, and not how to', () => {
  const report = renderPlanMarkdown({ plan: { ...fullPlan('night'), simulatedAt: NOW } });
  expect(report).toContain(`**It was judged as of \`${NOW}\`, so it cannot be applied.**`);
  expect(report).not.toContain('schedfix apply');
});

test('a long plan is not cut', () => {
  const entries = Array.from({ length: 400 }, (_, index) => entry(`${index}.tfstate`, [steps().patch]));
  const report = renderPlanMarkdown({ plan: planOf(entries) });
  expect(report.length).toBeGreaterThan(65_536);
  expect(report.match(/^```diff$/gm)).toHaveLength(400);
});

test('text from state and configuration stays text', async () => {
  const plan = fullPlan(AWKWARD);
  const { structure, shown, outsideCode } = await readMarkdown(renderPlanMarkdown({ plan }));
  expect(structure).toEqual(
    (await readMarkdown(renderPlanMarkdown({ plan: tamed(plan, AWKWARD) }))).structure,
  );
  expect(structure.filter((type) => type === 'code')).toHaveLength(6);
  expect(shown).toContain(`Note on ${printable(AWKWARD)}`);
  expect(outsideCode).not.toMatch(/@|#\d|:\/\/|www\.|:tada:|\$/);
});
