import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openShop } from '../../scripts/shop.js';
import { fencedBlocks, yamlBlocks } from '../settings/doc-examples.js';
import { cli } from '../support/cli.js';

async function shopForTest(now?: string) {
  const { aws, cwd, close } = await openShop({ now });
  onTestFinished(close);
  return {
    aws,
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
    type: (line: string) => cli(line.split(' ').slice(1), { cwd, env: aws.env() }),
  };
}

test("the tutorial's commands work as written, in their order", async () => {
  // On the weekend of a clock change in New York, `--via source` rightly holds the zone back.
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2031-01-08T12:00:00Z'), shouldAdvanceTime: true });
  const { aws, read, type } = await shopForTest();
  const configuration = () => read('main.tf') + read('terraform.tfvars');
  const original = configuration();

  const story = [];
  let printed = '';
  for (const line of fencedBlocks('tutorial.md', 'sh').flatMap((block) => block.trim().split('\n'))) {
    const { code, stdout } = await type(line);
    const end = aws.targetActions.get('sale').endTime === null ? 'no end' : 'end';
    const files = configuration() === original ? '' : ', edited';
    story.push(
      `${line.split(' ')[1]}: exit ${code}, ${end}, ${aws.groupSchedules.get('close').timeZone}${files}`,
    );
    printed += stdout;
  }

  expect(story).toEqual([
    'scan: exit 2, no end, UTC',
    'explain: exit 0, no end, UTC',
    'list: exit 0, no end, UTC',
    'capacity: exit 0, no end, UTC',
    'repair: exit 0, no end, UTC',
    'repair: exit 0, end, UTC',
    'scan: exit 0, end, UTC',
    'rollback: exit 0, no end, UTC',
    'scan: exit 2, no end, UTC',
    'migrate: exit 0, no end, UTC, edited',
    'status: exit 2, no end, UTC, edited',
    'rollback: exit 0, no end, UTC',
    'migrate: exit 0, no end, America/New_York, edited',
    'status: exit 0, no end, America/New_York, edited',
    'rollback: exit 0, no end, UTC',
  ]);
  expect(yamlBlocks('tutorial.md')).toEqual([read('new-york.yaml')]);
  const undated = fencedBlocks('tutorial.md', 'text').filter((block) => !block.includes('2026-'));
  expect(undated).toHaveLength(4);
  for (const block of undated) expect(printed).toContain(block);
});

test("the README shows what the demo's migration prints", async () => {
  const now = '2026-12-25T12:00:00Z';
  const { type } = await shopForTest(now);
  const { stdout } = await type(`schedfix migrate new-york.yaml --write-config --dry-run --now ${now}`);
  expect(stdout).toContain(fencedBlocks('../README.md', 'text')[1]);
});
