import { onTestFinished } from 'vitest';
import { startFakeAws, type FakeAws, type FakeAwsOptions } from './index.js';

/** A fake AWS that lives as long as the running test. */
export async function fakeAws(options?: FakeAwsOptions): Promise<FakeAws> {
  const aws = await startFakeAws(options);
  onTestFinished(() => aws.close());
  return aws;
}
