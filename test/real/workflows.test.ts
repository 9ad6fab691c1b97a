import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { yamlBlocks } from '../settings/doc-examples.js';
import { ROOT, scratch } from '../support/files.js';
import { run } from './support/process.js';

const STEPS = /^- (name|run|uses):/;
const JOB = 'on: push\njobs:\n  example:\n    runs-on: ubuntu-latest\n    steps:\n';

/** actionlint takes only whole workflows, so a bare list of steps gets a job around it. */
const asWorkflow = (block: string): string =>
  STEPS.test(block) ? JOB + block.replace(/^(?=.)/gm, '      ') : block;

const workflows = readdirSync(join(ROOT, 'docs'), { recursive: true })
  .filter((page) => page.endsWith('.md'))
  .flatMap((page) =>
    yamlBlocks(page)
      .map(asWorkflow)
      .filter((block) => /^jobs:/m.test(block))
      .map((text, index) => ({ page, number: index + 1, text })),
  );

function lint(workflow) {
  const cwd = scratch();
  writeFileSync(join(cwd, 'workflow.yml'), workflow);
  return run('actionlint', ['workflow.yml'], { cwd });
}

test.each(workflows)('actionlint accepts workflow $number of $page', async ({ text }) => {
  expect(await lint(text)).toMatchObject({ code: 0, output: '' });
});

test('actionlint would notice a mistake in the nightly workflow', async () => {
  const { text } = workflows.find((workflow) => workflow.text.startsWith('name: schedfix nightly'));
  expect(await lint(text.replace('matrix.shard', 'matrix.shrad'))).toMatchObject({
    code: 1,
    output: expect.stringContaining('shrad'),
  });
});

test('every YAML block of the page on CI is linted', () => {
  expect(workflows.filter(({ page }) => page === 'ci.md')).toHaveLength(yamlBlocks('ci.md').length);
});
