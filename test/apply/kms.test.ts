// No copy of a state under a KMS key is kept without that key.
import { describe, expect, test } from 'vitest';
import { TOOL_STORES } from '../faults/support/stores.js';
import { DATA_DIR } from './support/runners.js';
import { emptySite, STATE, statuses, type Site } from './support/site.js';
import { pulumiCheckpoint, terraformState, withSerial } from './support/states.js';

const KMS = { encryption: 'aws:kms', kmsKeyId: 'arn:aws:kms:us-east-1:123456789012:key/k' };

const backupsInS3 = ({ aws }: Site) =>
  aws.s3.versions('journals').filter(({ key }) => key.endsWith('.backup'));
const backupsOnDisk = (site: Site) => site.names().filter((name) => name.endsWith('.backup'));

describe.each([
  [STATE, terraformState()],
  ['.pulumi/stacks/shop/dev.json', pulumiCheckpoint()],
])('%s', (key, original) => {
  async function underKms({ dataDir = undefined, region = undefined, output = undefined } = {}) {
    const site = await emptySite(undefined, dataDir);
    site.aws.s3.createBucket('states', { versioned: true });
    site.aws.s3.createBucket('journals', { region });
    const { versionId } = site.aws.s3.put('states', key, original, KMS);
    await site.plan({ targets: [`s3://states/${key}`], lockTable: false, offline: true, output });
    return { ...site, versionId };
  }

  test('keeps its key on the backups of an apply and a rollback in S3', async () => {
    const site = await underKms({ dataDir: DATA_DIR });
    expect((await site.apply()).outcomes[0].notes.join()).not.toContain('KMS');
    await site.rollback();
    expect(backupsInS3(site)).toMatchObject([KMS, KMS]);
  });

  test.each([{}, { dataDir: DATA_DIR, region: 'eu-west-1' }])(
    'gets no backup with %j, names its version, and still rolls back',
    async (options) => {
      const site = await underKms(options);
      const notes = expect.arrayContaining([expect.stringContaining(`version ${site.versionId}`)]);
      expect((await site.apply()).outcomes).toMatchObject([{ status: 'applied', notes }]);
      expect(statuses(await site.rollback())).toEqual(['rolled-back']);
      expect(site.aws.s3.text('states', key)).toBe(withSerial(original, 2));
      expect([backupsOnDisk(site), backupsInS3(site)]).toEqual([[], []]);
    },
  );

  test('has its version in the journal', async () => {
    const site = await underKms();
    await site.apply();
    const lines = site.read(site.names().find((name) => name.endsWith('.jsonl'))).split('\n');
    const record = JSON.parse(lines.find((line) => line.includes('"state-write"')));
    expect(record).toMatchObject({ backup: null, versionId: site.versionId });
  });

  test('is not written when the data folder may not use its key', async () => {
    const site = await underKms({ dataDir: DATA_DIR });
    site.aws.inject({ when: ({ input }) => input.Bucket === 'journals' && !!input.SSEKMSKeyId }, 'deny');
    expect(statuses(await site.apply())).toEqual(['refused: access-denied']);
    expect([site.aws.s3.text('states', key), backupsInS3(site)]).toEqual([original, []]);
  });

  test('is refused by --output', async () => {
    const site = await underKms({ output: 'plain.json' });
    expect(statuses(await site.apply())).toEqual(['refused: usage']);
    expect(site.names()).not.toContain('plain.json');
  });
});

test.each([
  ['s3', { kms_key_id: KMS.kmsKeyId }, DATA_DIR, [KMS]],
  ['s3', { kms_key_id: KMS.kmsKeyId }, undefined, []],
  ['s3', { kms_key_id: null }, DATA_DIR, [{ kmsKeyId: null }]],
  ['gcs', { kms_encryption_key: 'projects/p/cryptoKeys/k' }, DATA_DIR, []],
])('terraform: heeds the %s backend with %j, and the data folder %s', async (type, config, dataDir, kept) => {
  const site = await emptySite(undefined, dataDir);
  const store = TOOL_STORES['a fake terraform'](site);
  store.put(store.original);
  site.aws.s3.createBucket('journals');
  site.write('.terraform/terraform.tfstate', JSON.stringify({ backend: { type, config } }));
  await site.plan({ targets: [store.target], offline: true });
  expect(statuses(await site.apply())).toEqual(['applied']);
  expect([backupsOnDisk(site), backupsInS3(site)]).toMatchObject([[], kept]);
});
