import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadConfiguration } from '../../src/declared/configuration.js';
import { declare } from '../../src/declared/declare.js';
import { editBlock } from '../../src/declared/edit.js';
import { scratch } from '../support/files.js';
import { run, succeeds } from './support/process.js';
import { TOOLS_PATH } from './support/tools.js';

const START = '2020-01-01T00:00:00Z';
const CHANGES = [
  { field: 'startTime', from: START, to: null },
  { field: 'maxSize', from: 0, to: 1000 },
  { field: 'minSize', from: null, to: -1 },
  { field: 'desiredCapacity', from: null, to: 0 },
];
const COMMENT = /(#|\/\/) \w.*/g;
const REQUIRED = [`start_time = "${START}"`, 'max_size = 0'];
const OTHERS = [
  '',
  '',
  '# a = 1',
  '/* a = 1\n   b */',
  'min_size = null',
  'a = "é 😀 # = {"',
  'autoscaling_group_name = aws_autoscaling_group.web.name',
  'b = x == 1 ? "${y} z" : f(1, [2])',
  'c = [\n1, # one\n22,\n]',
  'tags = {\nk = 1 # k\n"long key" = 2\n}',
  'heredoc = <<E\n x = 1 # no\nE',
  'inline /* c */ = 1 /* d */',
  'lifecycle { ignore_changes = [end_time] }',
  'timeouts {\ncreate = "1m"\n}',
];

const comment = fc.constantFrom('', '', ' # note', ' // a = b');
const file = fc
  .record({
    lines: fc
      .subarray(OTHERS)
      .map((others) => [...REQUIRED, ...others])
      .chain((all) => fc.shuffledSubarray(all, { minLength: all.length })),
    comments: fc.array(comment, { minLength: 20, maxLength: 20 }),
    newline: fc.constantFrom('\n', '\r\n'),
  })
  .map(({ lines, comments, newline }) =>
    ['resource "aws_autoscaling_schedule" "a" {', ...lines, '}']
      .map((line, index) => `${line}${line.includes('<<') ? '' : comments[index]}\n`)
      .join('')
      .replaceAll('\n', newline),
  );

test('an edit to a formatted file leaves nothing for terraform fmt to change', async () => {
  const cwd = scratch();
  const env = { PATH: TOOLS_PATH, CHECKPOINT_DISABLE: '1' };
  const format = () => succeeds(run('terraform', ['fmt', '-recursive'], { cwd, env }));
  const cases = fc
    .sample(fc.tuple(file, fc.shuffledSubarray(CHANGES, { minLength: 1 })), { seed: 1, numRuns: 400 })
    .map(([text, changes], index) => ({ text, changes, dir: join(cwd, String(index)) }));
  for (const { dir, text } of cases) {
    mkdirSync(dir);
    writeFileSync(join(dir, 'main.tf'), text);
  }
  await format();

  const edited = new Map();
  for (const { dir, changes } of cases) {
    const [{ block }] = declare(
      { resources: [], unreadable: [] },
      await loadConfiguration(dir, { cwd }),
    ).resources;
    const result = editBlock(block, 'group-schedule', changes);
    expect(result, block.text).not.toHaveProperty('refusal');
    expect(result.text).not.toBe(block.text);
    expect(result.text.match(COMMENT)).toEqual(block.text.match(COMMENT));
    const text = readFileSync(block.file, 'utf8').replace(block.text, () => result.text);
    edited.set(block.file, text);
    writeFileSync(block.file, text);
  }
  await format();
  for (const [path, text] of edited) expect(text).toBe(readFileSync(path, 'utf8'));
});
