import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { nextSteps } from '../../src/commands/shared/applying.js';
import { styleFor } from '../../src/commands/shared/terminal.js';
import { explainRule } from '../../src/index.js';
import { renderRuleList, renderRulePage } from '../../src/report/text/rules.js';
import { RULES } from '../../src/rules/index.js';

beforeEach(() => void vi.stubEnv('NO_COLOR', '1'));
afterEach(() => void vi.unstubAllEnvs());

const terminal = (columns) => styleFor({ isTTY: true, columns });

test('a terminal breaks prose, and never the command that ends it', async () => {
  const command = 'aws autoscaling resume-processes --region eu-west-1 --auto-scaling-group-name web';
  const { wrap } = await terminal(40);
  expect(wrap(`Scheduled scaling is suspended on this group. To resume it: ${command}`, 4)).toEqual([
    'Scheduled scaling is suspended on',
    'this group. To resume it:',
    command,
  ]);
});

test('two commands to choose from get a line each', async () => {
  const { wrap } = await terminal(40);
  expect(wrap('Run: schedfix scan s3://b/k  or: schedfix scan terraform:app', 2)).toEqual([
    'Run:',
    'schedfix scan s3://b/k',
    'or:',
    'schedfix scan terraform:app',
  ]);
});

test("a rule's page is broken afresh, and keeps its lists", async () => {
  const page =
    '# Title\n\nOne two three four five six seven\neight.\n\n- Nine ten eleven twelve thirteen\n  fourteen.\n- End.\n';
  expect(renderRulePage(page, await terminal(32))).toBe(
    '# Title\n\nOne two three four five six\nseven eight.\n\n- Nine ten eleven twelve\n  thirteen fourteen.\n- End.\n',
  );
});

test('all that explain prints fits 80 columns, but for a link, which a break would spoil', async () => {
  const style = await terminal(80);
  const texts = [
    renderRuleList(RULES, style),
    ...RULES.map(({ id }) => renderRulePage(explainRule(id).page, style)),
  ];
  const lines = texts.flatMap((text) => text.split('\n'));
  expect(lines.filter((line) => line.length > 80 && !/^ *https:\S+$/.test(line))).toEqual([]);
});

test.each([
  [{ shard: { index: 1, count: 2 }, lockTable: 'locks' }, '--lock-table locks --shard 1/2'],
  [{ region: 'eu-west-1', lockTable: false }, '--region eu-west-1 --no-lock-table'],
] as const)('the next commands reach the same states as a run with %j', (options, flags) => {
  const outcomes = (['applied', 'deferred'] as const).map((status) => ({
    source: status,
    status,
    notes: [],
  }));
  expect(nextSteps({ run: 'r1', outcomes }, options, 'plan.json')).toEqual([
    ['To go on', `schedfix apply plan.json ${flags}`],
    ['To undo', `schedfix rollback r1 ${flags}`],
  ]);
});
