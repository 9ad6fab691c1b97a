// What a data folder in the fake S3 looks like from another machine.
import type { FakeAws } from '../../fake-aws/index.js';

export const DATA_DIR = 's3://journals/prod/';

export const isJournalCall = ({ input }) => input.Bucket === 'journals';

const toAnotherHost = (header: string) => header.replace(/"host":"(?!another-)/, '$&another-');

/** Makes every journal so far one that another machine wrote. */
export function moveRunners({ aws: { s3 } }: { aws: FakeAws }, edit = toAnotherHost) {
  for (const key of s3.keys('journals').filter((name) => name.endsWith('.jsonl')))
    s3.get('journals', key).body = Buffer.from(edit(s3.text('journals', key)));
}

/** The same, and that machine was last heard from long ago. */
export function loseRunners(site: { aws: FakeAws }, edit = toAnotherHost) {
  moveRunners(site, edit);
  for (const object of site.aws.s3.versions('journals')) object.lastModified = '2020-01-01T00:00:00Z';
}
