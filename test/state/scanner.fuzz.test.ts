import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SchedfixError } from '../../src/model/errors.js';
import { parseJson } from '../../src/state/json/node.js';
import { JsonFault } from '../../src/state/json/outline.js';
import { readState } from '../../src/state/read.js';
import { looksLikeState } from '../../src/state/resemblance.js';
import { FUZZ, json, load } from './builders.js';

const documents = fc
  .tuple(fc.jsonValue({ stringUnit: 'binary' }), fc.jsonValue(), fc.constantFrom(0, 1, 2, 7, '\t', '\r'))
  .map(([key, value, indent]) => json({ a: [key, { value }] }, indent));
const bytes = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('{}[]",:\\ \n\t\x1f!#-+.0e19Eutfn/')));
const damage = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(bytes, { maxLength: 2 })), { maxLength: 2 });

function damaged(document, changes) {
  return changes.reduce((text, [position, removed, inserted]) => {
    const at = position % (text.length + 1);
    return Buffer.concat([text.subarray(0, at), Buffer.from(inserted), text.subarray(at + removed)]);
  }, document);
}

function walk(node) {
  if (node.isArray) return Array.from(node.items(), walk);
  if (!node.isObject) return node.string() ?? node.value();
  return Object.fromEntries(node.members().map(({ key, value }) => [key.string(), walk(value)]));
}

function outcome(parse, failure) {
  try {
    return JSON.stringify(parse());
  } catch (error) {
    if (error instanceof failure) return undefined;
    throw error;
  }
}

function expectAgreement(text) {
  expect(outcome(() => walk(parseJson(text)), JsonFault)).toBe(
    outcome(() => JSON.parse(String(text)), SyntaxError),
  );
}

test('agrees with JSON.parse on damaged documents', () => {
  const property = fc.property(documents, damage, (document, changes) =>
    expectAgreement(damaged(document, changes)),
  );
  fc.assert(property, { ...FUZZ, numRuns: FUZZ.numRuns * 5 });
}, 0);

test('agrees with JSON.parse on every byte at every place of a short document', () => {
  const document = Buffer.from('{"é\\u00e9\\n": [-0.5e+1,true,false,null,"abcdefgh"]}');
  for (let at = 0; at < document.length; at++) {
    for (let byte = 0; byte < 256; byte++) expectAgreement(damaged(document, [[at, 1, [byte]]]));
  }
}, 0);

test('agrees with JSON.parse on indentation of any width, damaged or cut anywhere', () => {
  for (let width = 0; width <= 20; width++) {
    const document = Buffer.from(`[1,\n${' '.repeat(width)}"a long enough string"]`);
    for (let at = 3; at < document.length; at++) {
      expectAgreement(document.subarray(0, at));
      for (const byte of Buffer.from('\0\t\n\r\x1f!x\xa0', 'latin1'))
        expectAgreement(damaged(document, [[at, 1, [byte]]]));
    }
  }
}, 0);

const WINDOW = 2 ** 16;

test('agrees with JSON.parse wherever a window ends, also in a document that is damaged or cut there', () => {
  const tail = Buffer.from('{ "é\\u00e9\\n" : [ ],"a":{ },"":[-0.5e+1,10.25E12,0,true,false,null,"ab"]}]');
  for (let at = 0; at <= tail.length; at++) {
    const document = Buffer.concat([Buffer.from(`[${' '.repeat(WINDOW - 1 - at)}`), tail]);
    expectAgreement(document);
    for (const cut of [WINDOW, WINDOW + 1].filter((length) => length < document.length))
      expect(() => parseJson(document.subarray(0, cut))).toThrow('truncated');
    for (const byte of Buffer.from('\0 "\\0.e,]x'))
      for (const place of [WINDOW - 1, WINDOW]) expectAgreement(damaged(document, [[place, 1, [byte]]]));
  }
}, 0);

test.each([
  ['string', `"${'a\\n'.repeat(WINDOW)}"`],
  ['key', `{"${'k'.repeat(2 * WINDOW)}":1}`],
  ['number', `0.${'1'.repeat(2 * WINDOW)}`],
  ['white space', `[${'\r\n'.repeat(WINDOW)}]`],
  [
    'list of the smallest outlined containers',
    `[${Array(3000)
      .fill(`[[[[["${'x'.repeat(60)}"]]]]]`)
      .join()}]`,
  ],
])('reads a %s that is longer than a window', (_, text) => {
  expect(walk(parseJson(Buffer.from(text)))).toEqual(JSON.parse(text));
});

test('knows the line of every large container, however many there are', () => {
  const item = `{"a":"${'x'.repeat(64)}"}`;
  const items = Array.from(
    { length: 2000 },
    (_, index) => `${index % 2 ? '\r' : ''}\n${' '.repeat(index % 21)}${item}`,
  );
  const lines = Array.from(parseJson(Buffer.from(`[${items.join()}]`)).items(), ({ line }) => line);
  expect(lines).toEqual(items.map((_, index) => index + 2));
});

test('a damaged state is read or refused with a code, and never crashes', () => {
  const states = [
    'pulumi/checkpoint-v3.json.gz',
    'pulumi/export-v3.json',
    'terraform/tofu-aws6.46/terraform.tfstate',
    'terraform/stale-start-aws6.46/show-plan.json',
  ].map(load);
  const property = fc.property(fc.constantFrom(...states), damage, (state, changes) => {
    const text = damaged(state, changes);
    expect(() => outcome(() => [looksLikeState(text), readState(text)], SchedfixError)).not.toThrow();
  });
  fc.assert(property, FUZZ);
}, 0);
