import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { declare } from '../../src/declared/declare.js';
import { parseHclOnDemand } from '../../src/hcl/hcl-on-demand.js';
import { parseHcl } from '../../src/hcl/hcl.js';
import { loadParser } from '../../src/hcl/parser.js';
import { skim } from '../../src/hcl/skim.js';
import { load, schedule } from './support.js';

const withTree = await loadParser();

function expectSameTree(text: string) {
  const source = { file: 'main.tf', text };
  const skimmed = skim(text);
  const demand = { isUrgent: () => false, onMistake: (line: number) => expect.fail(`line ${line}`) };
  expect(skimmed && parseHclOnDemand(source, skimmed, demand, withTree)).toEqual(
    parseHcl(source, () => true, withTree),
  );
}

test.each([
  'a = "${f("}", { b = "\\"" })} $${ %%{ # {"',
  'a = "%{ if b }{%{ endif }"',
  'a = <<-END\n  } " ${b}\n  ENDING\n  END',
  'a = f(<<A\n)\nA\n, 2)',
  'a = [ # ]\n  1, // "\n  /* }\n */ 2,\n] # {',
  'a = 1 #',
  'a = 1e3',
  'a = "é😀" /* 😀 */',
  'inner "x" y { a = { b = 1 } } # after',
  '/* inner {\n*/ inner {}',
])('a file parsed piece by piece is the same as one parsed whole: %j', (member) => {
  const text = `outer "label" {\n  ${member}\n  last = 1\n}\nafter = 2`;
  expectSameTree(text);
  expectSameTree(text.replaceAll('\n', '\r\n'));
});

test('so are the configurations of the fixtures', () => {
  const texts = new Set(
    globSync('test/fixtures/terraform/**/*.tf').map((file) => readFileSync(file, 'utf8')),
  );
  expect(texts.size).toBeGreaterThan(5);
  for (const text of texts) expectSameTree(text);
});

test.each(['a {', 'a {}\n}', 'a = (1]', 'a = "b\n"', 'a = <<END\nb\n', 'a =\nb = 1', 'a = 1 /*', 'a b\n'])(
  'broken structure is left to the parser: %j',
  (text) => {
    expect(skim(text)).toBeNull();
  },
);

test.each([
  ['local.broken', undefined, [{ file: 'locals.tf', line: 3 }]],
  ['local.sound', { value: 2 }, []],
])('a mistake in an expression is reported if a schedule depends on it: %s', async (size, value, places) => {
  const configuration = await load({
    'main.tf': schedule(`min_size = ${size}`),
    'locals.tf': 'locals {\n  sound = 2\n  broken = 1 + * 2\n}\n',
  });
  const { resources } = declare({ resources: [], unreadable: [] }, configuration);
  expect(resources.map(({ declared }) => ('minSize' in declared ? declared.minSize : undefined))).toEqual([
    value,
  ]);
  expect(configuration?.notices.map(({ position }) => position)).toEqual(places);
  expect(configuration?.unread).toHaveLength(places.length);
});
