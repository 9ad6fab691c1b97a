import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FUNCTIONS } from '../../src/declared/evaluate/functions/index.js';
import { unknownIn } from '../../src/declared/evaluate/value.js';
import { localsOf, toData, UNKNOWN } from '../declared/values.js';
import { FUZZ } from '../state/builders.js';
import { tree } from '../stores/tree.js';
import { scratch } from '../support/files.js';
import { DECLARATIONS, expression, HIDDEN } from './support/expressions.js';
import { start, succeeds } from './support/process.js';

const REFUSED = 'refused';
const NEVER_KNOWN = ['nonsensitive', 'plantimestamp', 'sensitive', 'timestamp', 'uuid'];

type Comparison = (ours: unknown, theirs: unknown) => boolean;

/** Whether `ours` is `theirs`, but for its unknown parts. */
function agrees(ours, theirs, same: Comparison = (a, b) => a === b): boolean {
  if (ours === UNKNOWN) return true;
  if (!ours || !theirs || typeof ours !== 'object' || typeof theirs !== 'object') return same(ours, theirs);
  return (
    Array.isArray(ours) === Array.isArray(theirs) &&
    Object.keys(ours).length === Object.keys(theirs).length &&
    Object.keys(ours).every((key) => key in theirs && agrees(ours[key], theirs[key], same))
  );
}

// `true ? 1 : x` is "1" if an unknown x turns out to be text. Arguments take both alike, so outside try() it stays 1.
const sameOrQuoted: Comparison = (ours, theirs) =>
  ours === theirs || (ours !== null && String(ours) === theirs);

test('a value is the one that terraform console gives, or unknown, and most are known', async () => {
  const expressions = fc.sample(expression, { seed: FUZZ.seed, numRuns: 15 * FUZZ.numRuns, unbiased: true });
  const dir = tree({ 'note.txt': 'A note\n', 'data/.a.yaml': '', 'data/b.json': '', 'data/c/d.yml': '' });
  const locals = expressions.map((text, index) => `e${index} = try([${text}], "${REFUSED}")`);
  // JSON has no infinity, which a division by zero gives.
  const encoded = expressions.map((_, index) => `try(jsonencode(local.e${index}), "null")`);
  writeFileSync(join(dir, 'main.tf'), `${DECLARATIONS}\nlocals {\n${locals.join('\n')}\n}\n`);
  writeFileSync(join(dir, 'all.tf'), `locals {\nall = [${encoded.join(',\n')}]\n}\n`);

  const terraform = start('terraform', ['console'], {
    cwd: dir,
    env: { ...HIDDEN, CHECKPOINT_DISABLE: '1' },
  });
  terraform.child.stdin.end('base64encode(jsonencode(local.all))\n');
  const [, printed] = /^"(.*)"$/m.exec((await succeeds(terraform.result)).stdout);
  const answers = JSON.parse(Buffer.from(printed, 'base64').toString()).map((json) => JSON.parse(json));

  const bare = expressions.map((text, index) => `bare${index} = [${text}][0]`);
  writeFileSync(join(dir, 'bare.tf'), `locals {\n${bare.join('\n')}\n}\n`);
  const local = await localsOf(dir);
  const cases = expressions
    .map((text, index) => ({
      text,
      theirs: answers[index],
      tried: local(`e${index}`),
      bare: local(`bare${index}`),
    }))
    .filter(({ theirs }) => theirs !== null)
    .map(({ text, theirs, tried, bare }) => ({
      text,
      theirs,
      ours: toData(tried),
      // Outside try() a failure ends the plan, so the evaluator need not rule one out, and knows more.
      oursBare: theirs === REFUSED ? UNKNOWN : [toData(bare)],
      isKnown: !unknownIn(bare),
    }));
  const different = cases.filter(
    ({ text, ours, oursBare, theirs }) =>
      !agrees(ours, theirs) || !agrees(oursBare, theirs, /\?|coalesce/.test(text) ? sameOrQuoted : undefined),
  );
  expect(different.sort((a, b) => a.text.length - b.text.length).slice(0, 10)).toEqual([]);

  const knowable = cases.filter(({ text, theirs }) => theirs !== REFUSED && !text.includes('hidden'));
  const known = knowable.filter(({ isKnown }) => isKnown);
  expect(knowable.length).toBeGreaterThan(expressions.length / 3);
  expect(known.length / knowable.length).toBeGreaterThan(0.9);
  const unproved = [...FUNCTIONS.keys()].filter(
    (name) => !known.some(({ text }) => new RegExp(`\\b${name}\\(`).test(text)),
  );
  expect(unproved.sort()).toEqual(NEVER_KNOWN);
});

test('templatefile renders as Terraform does', async () => {
  const templates = [
    '',
    '${n}',
    '${n}\n',
    '${items}',
    '0 ${n + 1} * * *\r\n${n}\r\n',
    'a\\n "b" $${n} %%{n} $n 100%',
    '  a  \n  ${~ n ~}  \n  b\n',
    '%{ for i, item in items ~}\n- ${i}: ${upper(item)}\n%{ endfor ~}\n\nend\n',
    '%{~ if n > 9 }\n  big\n%{~ else }\n  small\n%{~ endif }\n',
    '${jsonencode({\n  for item in items : item => n\n})}\n',
  ];
  const dir = scratch();
  for (const [index, text] of templates.entries()) writeFileSync(join(dir, `${index}.tftpl`), text);
  const calls = templates.map((_, index) => `templatefile("${index}.tftpl", { n = 18, items = ["x", "y"] })`);
  writeFileSync(join(dir, 'main.tf'), `${DECLARATIONS}\nlocals {\nall = [${calls.join(',\n')}]\n}\n`);

  const terraform = start('terraform', ['console'], {
    cwd: dir,
    env: { ...HIDDEN, CHECKPOINT_DISABLE: '1' },
  });
  terraform.child.stdin.end('base64encode(jsonencode(local.all))\n');
  const [, printed] = /^"(.*)"$/m.exec((await succeeds(terraform.result)).stdout);
  expect(toData((await localsOf(dir))('all'))).toEqual(JSON.parse(Buffer.from(printed, 'base64').toString()));
});
