import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allocateWithRoom, whileJoined } from '../../src/state/pieces.js';

function withRoom(content: Uint8Array): Buffer {
  const bytes = allocateWithRoom(content.length);
  bytes.set(content);
  return bytes;
}

test('pieces are joined within the original, which is then as it was', () => {
  const bytes = fc.uint8Array({ minLength: 1, maxLength: 60, size: 'max' });
  const piece = fc.oneof(fc.tuple(fc.nat(60), fc.nat(20)), fc.uint8Array({ maxLength: 20 }));
  const property = fc.property(bytes, fc.array(piece), (content, wanted) => {
    const original = withRoom(content);
    const pieces = wanted.map((one) =>
      Array.isArray(one) ? original.subarray(one[0], one[0] + one[1]) : Buffer.from(one),
    );
    const expected = Buffer.concat(pieces);
    const seen = whileJoined(pieces, original, (all) => [all.buffer === original.buffer, Buffer.from(all)]);
    expect(seen).toEqual([true, expected]);
    expect(original).toEqual(Buffer.from(content));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('the original is put back when reading fails', () => {
  const original = withRoom(Buffer.from('abcdef'));
  const refuse = (all: Buffer): never => {
    throw new Error(String(all));
  };
  expect(() => whileJoined([Buffer.from('xyz'), original.subarray(1)], original, refuse)).toThrow('xyzbcdef');
  expect(String(original)).toBe('abcdef');
});

test.each([
  ['was not given room', Buffer.alloc(10, 'a'), 0],
  ['has too little room', withRoom(Buffer.alloc(10, 'a')), 2 ** 21],
])('an original that %s is left alone', (_, original, added) => {
  const pieces = [Buffer.alloc(added, 'b'), original.subarray(1)];
  whileJoined(pieces, original, (all) => {
    expect(all.buffer === original.buffer).toBe(false);
    expect(all.equals(Buffer.concat(pieces))).toBe(true);
  });
});
