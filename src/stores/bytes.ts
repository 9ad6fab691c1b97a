import { checkSize } from './refusals.js';

/** Everything that a stream yields, up to the limit on a state's size. An `expected` size saves a copy. */
export async function collect(
  source: string,
  stream: AsyncIterable<Uint8Array>,
  expected = 0,
): Promise<Buffer> {
  checkSize(source, expected);
  const room = Buffer.allocUnsafeSlow(expected);
  const overflow: Uint8Array[] = [];
  let filled = 0;
  let size = 0;
  for await (const chunk of stream) {
    checkSize(source, (size += chunk.length));
    if (size > expected) overflow.push(chunk);
    else {
      room.set(chunk, filled);
      filled = size;
    }
  }
  const head = room.subarray(0, filled);
  return overflow.length === 0 ? head : Buffer.concat([head, ...overflow]);
}
