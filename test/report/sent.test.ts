import { expect, test } from 'vitest';
import { plan } from '../../src/index.js';
import { renderPlanMarkdown } from '../../src/report/markdown/plan.js';
import { estate, schedule } from '../migrate/estate.js';

const START = '2031-01-09T10:00:00Z';

test('a review shows that a write drops the computed start, where AWS then computes another', async () => {
  const { aws, cwd } = await estate([schedule('up', '0 10 * * *', 6, { time_zone: 'Europe/Paris' })]);
  aws.groupSchedules.update('up', { timeZone: null, startTime: START });
  const review = renderPlanMarkdown(await plan({ cwd }));
  expect(review).toMatch(/^\+ ?TimeZone = "Europe\/Paris"/m);
  expect(review).toMatch(new RegExp(`^- ?StartTime = "${START}"`, 'm'));
});

test('a start that comes out the same is shown as unchanged', async () => {
  const { planFor } = await estate([schedule('up', '0 10 * * *', 6)]);
  const review = renderPlanMarkdown(await planFor([{ set: { maxSize: 50 } }]));
  expect(review).toMatch(new RegExp(`^ +StartTime = "${START}"`, 'm'));
});
