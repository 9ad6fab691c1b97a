import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseHcl } from '../../src/hcl/hcl.js';
import { loadParser } from '../../src/hcl/parser.js';
import { plainArguments } from '../../src/hcl/plain.js';
import { Outline } from '../../src/sources/terraform/outline.js';

const withTree = await loadParser();
const RUNS = { seed: 7, numRuns: 1500 };

/** A block is never plain, so its arguments are read by the parser. */
function readBothWays(members: string) {
  const source = { file: 'main.tf', text: `a {\n${members}\n}\n` };
  const parsed = parseHcl(source, () => true, withTree);
  return {
    plain: plainArguments(source, { start: 4, end: 4 + members.length, line: 2 }),
    parsed: 'errorLine' in parsed ? parsed : parsed.blocks[0]?.arguments,
  };
}

const lineEnd = fc.constantFrom('\n', '\r\n', ' # a "remark" }\n', ' // ]\r\n\n  ');
const gap = fc.oneof(fc.constantFrom('', ' ', '\t'), lineEnd);
const name = fc.constantFrom('a', 'min_size', 'us-east-1', 'format', 'nullable', 'True');
const string = fc.constantFrom('""', '" a "', '"0 3 * * *"', '"# é😀 { //"', '"for"');
const scalar = fc.constantFrom('0', '-1', '12', '0.25', 'true', 'false', 'null');
const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((all) => all.join(''));
const some = (part: fc.Arbitrary<string>) => fc.array(part, { maxLength: 3 }).map((all) => all.join(''));
const [equals, comma] = [fc.constantFrom('=', '   = '), fc.constant(',')];
const { value } = fc.letrec<{ value: string }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    string,
    scalar,
    joined(gap, some(joined(tie('value'), gap, comma, gap)), fc.oneof(gap, tie('value'))).map(
      (items) => `[${items}]`,
    ),
    joined(
      gap,
      some(joined(fc.oneof(name, string), equals, tie('value'), fc.oneof(comma, lineEnd), gap)),
    ).map((entries) => `{${entries}}`),
  ),
}));
const members = some(joined(name, equals, value, lineEnd));

test('plain data reads as the parser reads it, with the same positions', () => {
  fc.assert(
    fc.property(members, (text) => {
      const { plain, parsed } = readBothWays(text);
      expect(plain).toEqual(parsed);
    }),
    RUNS,
  );
});

test('after a slip of the hand, it still reads alike or is left to the parser', () => {
  const slip = fc.constantFrom('', ...'"{}[](),=:.-+$%\\#/*? e0\n\r\u00a0');
  fc.assert(
    fc.property(members, fc.nat(), slip, fc.nat(1), (text, place, typed, deleted) => {
      const at = place % (text.length + 1);
      const { plain, parsed } = readBothWays(text.slice(0, at) + typed + text.slice(at + deleted));
      if (plain) expect(plain).toEqual(parsed);
    }),
    RUNS,
  );
});

test.each([
  'a = b',
  'a = "${b}"',
  'a = "\\n"',
  'a = 1 + 2',
  'a = 1e3',
  'a = 12345678901234567890',
  'a = [for b in c : b]',
  'a = { for = 1 }',
  'a = { b = 1 c = 2 }',
  'a = [1 2]',
  'a = [1',
  'a = 1 b = 2',
  'a = 1, b = 2',
  'a = [1][0]',
  `a = ${'['.repeat(10_000)}`,
])('the parser is left case %#', (text) => {
  expect(plainArguments({ file: '', text })).toBeUndefined();
});

test('a file without templates is masked as one with a template is', () => {
  const maskOf = (text: string) => (Outline.of({ file: 'main.tf', text }, withTree) as Outline).mask;
  fc.assert(
    fc.property(members, (inside) => {
      const text = `a "label" { /* " #\n*/\n${inside}}\n`;
      expect(maskOf(text)).toBe(maskOf(`${text}b = "\${c}"\n`).slice(0, text.length));
    }),
    { ...RUNS, numRuns: 300 },
  );
});
