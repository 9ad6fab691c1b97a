import { expect, test } from 'vitest';
import { declaredBy, PAST, schedule, sizes } from '../rules/builders.js';
import { planFor } from './planner.js';

const BODY = `  recurrence = "0 8 * * *"\n  min_size = 0\n  max_size = 0\n  desired_capacity = 0`;
const writeConfig = true;

function instance(name, onDemandBase, body = BODY) {
  return declaredBy(body, schedule({ name, both: sizes(0, 0, 0), parent: { onDemandBase } }));
}

test('an edit is shown, and waits for --write-config', async () => {
  const { does, holds, heldBack } = planFor(await instance('a', 2));
  expect({ does, holds }).toEqual({ does: [], holds: ['max-below-on-demand-base: --write-config'] });
  expect(heldBack[0].edit.step.after).toContain('max_size = 2');
});

test('the repairs of several rules and instances are one edit of their block', async () => {
  const body = `${BODY}\n  start_time = "${PAST}"`;
  const { entries, does } = planFor([await instance('a', 2, body), await instance('b', 2, body)], {
    writeConfig,
  });
  expect(entries).toMatchObject([{ type: 'configuration', source: 'main.tf' }]);
  expect(does).toEqual(['edit-block a startTime=null maxSize=2']);
});

test.for([
  ['is healthy', 0],
  ['needs another value', 3],
])('a block is left alone when another instance %s', async ([, base]) => {
  const { does, heldBack } = planFor([await instance('a', 2), await instance('b', base)], { writeConfig });
  expect(does).toEqual([]);
  expect(heldBack[0]).toMatchObject({
    flag: null,
    reason: expect.stringContaining('main.tf:1 also declares b'),
  });
});

test('a downloaded module is never edited', async () => {
  const subject = await instance('a', 2);
  const downloaded = { ...subject, block: { ...subject.block, downloaded: true } };
  expect(planFor(subject, { writeConfig }).does).toEqual(['edit-block a maxSize=2']);
  expect(planFor(downloaded, { writeConfig })).toMatchObject({ does: [], holds: [] });
});
