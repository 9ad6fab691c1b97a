import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HclFile } from '../../src/sources/terraform/file.js';
import { replaceAll } from '../../src/model/text.js';
import { scratch } from '../support/files.js';
import { run, succeeds } from './support/process.js';
import { TOOLS_PATH } from './support/tools.js';

const START = '2020-01-01T00:00:00Z';
const CHANGES = [
  ['start_time', ''],
  ['max_size', '1000'],
  ['min_size', '-1'],
  ['desired_capacity', '0'],
];
/** A block, and an object in a var file, each with the path to its members. */
const CONTAINERS = [
  { name: 'main.tf', opening: 'resource "x" "a" {', path: ['resource', 'x', 'a'] },
  { name: 'terraform.tfvars', opening: 'night = {', path: ['night'] },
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
    container: fc.constantFrom(...CONTAINERS),
  })
  .map(({ lines, comments, newline, container: { name, opening, path } }) => ({
    name,
    path,
    text: [opening, ...lines.filter((line) => name === 'main.tf' || !/^\w+ \{/.test(line)), '}']
      .map((line, index) => `${line}${line.includes('<<') ? '' : comments[index]}\n`)
      .join('')
      .replaceAll('\n', newline),
  }));

test('an edit to a formatted file leaves nothing for terraform fmt to change', async () => {
  const cwd = scratch();
  const env = { PATH: TOOLS_PATH, CHECKPOINT_DISABLE: '1' };
  const format = () => succeeds(run('terraform', ['fmt', '-recursive'], { cwd, env }));
  const cases = fc
    .sample(fc.tuple(file, fc.shuffledSubarray(CHANGES, { minLength: 1 })), { seed: 1, numRuns: 400 })
    .map(([sample, changes], index) => ({ ...sample, changes, file: join(cwd, String(index), sample.name) }));
  for (const { file, text } of cases) {
    mkdirSync(dirname(file));
    writeFileSync(file, text);
  }
  await format();

  const edited = new Map();
  for (const { file, path, changes } of cases) {
    const editable = await HclFile.of({ file, text: readFileSync(file, 'utf8') });
    const before = editable.outline.text;
    const { outline, undo } = editable.withValues(
      changes.map(([key, after]) => ({ path: [...path, key], after })),
    );
    for (const [key, after] of changes) expect(outline.valueAt([...path, key])).toBe(after);
    expect(outline.text.match(COMMENT)).toEqual(before.match(COMMENT));
    expect(replaceAll(outline.text, undo)).toBe(before);
    edited.set(file, outline.text);
    writeFileSync(file, outline.text);
  }
  await format();
  for (const [path, text] of edited) expect(text).toBe(readFileSync(path, 'utf8'));
});
