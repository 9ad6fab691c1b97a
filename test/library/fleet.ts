// A fleet of broken states, cut from tool-written ones.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { FakeAws } from '../fake-aws/index.js';
import { fixture } from '../support/files.js';

export const BUCKET = 'acme-state';
export const LOCK_TABLE = 'terraform-locks';
export const ACCOUNTS = ['1', '2', '3', '4', '5'].map((digit) => digit.repeat(12));
export const REGIONS = ['us-east-1', 'eu-west-1'];
export const WINDOW = { startTime: '2090-02-23T17:00:00Z', endTime: '2090-02-24T16:59:59Z' };
export const STALE_START = '2020-12-10T00:05:00Z';

function template(): string {
  const read = (path) => JSON.parse(readFileSync(fixture(`terraform/${path}`), 'utf8'));
  const state = read('stale-start-aws6.46/terraform.tfstate');
  const all = [...state.resources, ...read('lost-window-aws5.38/created.tfstate').resources];
  const resources = all.filter(({ name }) => name === 'Test' || name === 'untouched');
  return `${JSON.stringify({ ...state, resources }, null, 2)}\n`
    .replaceAll('2030-02', '2090-02')
    .replace('2026-12-10T00:05:00Z', STALE_START);
}

/** Gives `size` states and seeds their actions. Each has a stale start in state, and a window that AWS has lost. */
export function brokenFleet(aws: FakeAws, size: number) {
  const text = template();
  return Array.from({ length: size }, (_, index) => {
    const name = `app-${String(index).padStart(3, '0')}`;
    const account = ACCOUNTS[index % ACCOUNTS.length];
    const region = REGIONS[index % REGIONS.length];
    const body = text
      .replaceAll('123456789012', account)
      .replaceAll('us-east-1', region)
      .replace(/(?<=["/])app(?=[":])/g, name)
      .replaceAll('promo/promo', `shop/${name}`);
    aws.seedState(JSON.parse(body));

    const { targetActions } = aws.at({ account, region });
    const query = { resourceId: `service/shop/${name}` };
    targetActions.update(query, { startTime: null, endTime: null });
    const key = `prod/${name}/terraform.tfstate`;
    return {
      key,
      source: `s3://${BUCKET}/${key}`,
      account,
      body,
      digest: { LockID: `${BUCKET}/${key}-md5`, Digest: createHash('md5').update(body).digest('hex') },
      liveEnd: () => targetActions.get(query).endTime,
    };
  });
}

/** The same, stored in the fake's own S3 and lock table. */
export function brokenFleetInS3(aws: FakeAws, size: number) {
  return brokenFleet(aws, size).map((state) => {
    aws.s3.put(BUCKET, state.key, state.body);
    aws.dynamodb.put(LOCK_TABLE, state.digest);
    const isRepaired = () =>
      state.liveEnd() === WINDOW.endTime && !aws.s3.text(BUCKET, state.key).includes(STALE_START);
    const isAsBefore = () => state.liveEnd() === null && aws.s3.text(BUCKET, state.key).includes(STALE_START);
    return {
      ...state,
      status: () => (isRepaired() ? 'repaired' : isAsBefore() ? 'broken' : 'half-repaired'),
    };
  });
}
