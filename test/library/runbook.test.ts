import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { run } from '../real/support/process.js';
import { yamlBlocks } from '../settings/doc-examples.js';
import { tree } from '../stores/tree.js';
import { CLI } from '../support/cli.js';
import { ROOT } from '../support/files.js';
import { brokenFleetInS3 } from './fleet.js';

test("the runbook's commands work as written, in their order", async () => {
  const page = readFileSync(join(ROOT, 'docs/runbook.md'), 'utf8');
  const blocks = Array.from(page.matchAll(/^```sh\n(.*?)^```$/gms), ([, block]) => block);
  const aws = await fakeAws();
  const fleet = brokenFleetInS3(aws, 6);
  const cwd = tree({ 'schedfix.yaml': yamlBlocks('runbook.md')[0] });
  const bin = tree({ schedfix: `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` });
  chmodSync(join(bin, 'schedfix'), 0o755);
  const env = { ...aws.env(), PATH: bin + delimiter + process.env.PATH };

  const story = [];
  for (const line of blocks.flatMap((block) => block.trim().split('\n'))) {
    const { code } = await run('sh', ['-c', line], { cwd, env });
    const repaired = fleet.filter(({ status }) => status() !== 'broken').length;
    story.push(`${line.split(' ', 2).join(' ')}: exit ${code}, ${repaired} repaired`);
  }

  expect(story).toEqual([
    'schedfix scan: exit 2, 0 repaired',
    'schedfix repair: exit 0, 0 repaired',
    'schedfix apply: exit 0, 0 repaired',
    'schedfix apply: exit 0, 2 repaired',
    'schedfix apply: exit 0, 6 repaired',
    'schedfix scan: exit 0, 6 repaired',
    'schedfix rollback: exit 0, 6 repaired',
    'schedfix rollback: exit 0, 6 repaired',
    'schedfix rollback: exit 0, 5 repaired',
    'schedfix rollback: exit 0, 0 repaired',
    'schedfix repair: exit 0, 0 repaired',
    expect.stringMatching(/^schedfix apply: exit 0, [1-5] repaired$/),
    'schedfix apply: exit 0, 6 repaired',
    'schedfix rollback: exit 0, 6 repaired',
    'schedfix rollback: exit 0, 0 repaired',
  ]);
  expect(readFileSync(join(cwd, 'plan.md'), 'utf8')).toContain(fleet[5].key);
  const stateCalls = aws.calls.filter(({ service }) => service === 's3' || service === 'dynamodb');
  expect(new Set(stateCalls.map(({ account }) => account))).toEqual(new Set(['999999999999']));
}, 120_000);
