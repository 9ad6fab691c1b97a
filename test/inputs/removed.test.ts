import { expect, test } from 'vitest';
import { applied, MAIN, noticesIn, PASSED, project, scanIn } from './support.js';

const EXPIRED = MAIN.replace('start_time             = var.start', `end_time = "${PASSED}"`);

async function scanned(files: Record<string, string>) {
  return scanIn(applied(project(files), 'dev-web', { end_time: PASSED }));
}

test('an expired schedule is no finding once its block is removed', async () => {
  const result = await scanned({ 'main.tf': 'resource "aws_vpc" "main" {}' });
  expect([result.findings, noticesIn(result)]).toEqual([
    [],
    expect.stringContaining('no longer has 1 resource'),
  ]);
});

test.each([
  ['is still there', { 'main.tf': EXPIRED }],
  ['is only renamed', { 'main.tf': EXPIRED.replace('" "night"', '" "late"') }],
  [
    'has gained a count',
    { 'main.tf': EXPIRED.replace('  recurrence', '  count = length(data.a.b.c)\n  recurrence') },
  ],
  ['may be in a file that will not parse', { 'main.tf': '', 'other.tf': `${EXPIRED}}` }],
  [
    'has moved into a module that is not installed',
    {
      'main.tf':
        'module "m" { source = "a/b/aws" }\nmoved {\nfrom = aws_autoscaling_schedule.night\nto = module.m.aws_autoscaling_schedule.night\n}',
    },
  ],
])('it stays one while the block %s', async (_, files) => {
  expect((await scanned(files)).findings).toMatchObject([{ rule: 'expired-action' }]);
});
