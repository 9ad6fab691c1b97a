import type { FakeAws } from '../../fake-aws/index.js';

/** Runs `outer`, holds it at its first call of `operation` while `inner` runs to its end, and gives both results. */
export async function during<Outer, Inner>(
  aws: FakeAws,
  operation: string,
  outer: () => Promise<Outer>,
  inner: () => Promise<Inner>,
): Promise<[Outer, Inner]> {
  let meanwhile: Promise<Inner> | undefined;
  const remove = aws.before({ operation, nth: 1 }, async () => {
    await (meanwhile = inner());
  });
  const result = await outer().finally(remove);
  if (!meanwhile) throw new Error(`${operation} was never called:\n${JSON.stringify(result, null, 2)}`);
  return [result, await meanwhile];
}
