import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeleteItemCommand, DynamoDBClient, GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { callAws, type SendOptions } from '../../aws/call.js';
import type { ClientConfig } from '../../aws/client-config.js';
import type { Deadlines } from '../../aws/deadlines.js';
import { checkRegion } from '../../aws/region.js';
import { awsErrorName } from '../../aws/failures.js';
import type { IamAction } from '../../model/access.js';
import { cached } from '../../model/collections.js';
import { messageOf, SchedfixError } from '../../model/errors.js';
import type { LockSlot } from './terraform-locks.js';

/** The MD5 that Terraform keeps beside its lock, and holds every state that it reads against. */
export interface Digest {
  /** Throws `stale-digest` unless the digest is absent, or that of `bytes`. */
  check(bytes: Buffer): Promise<void>;
  /** Given the bytes that were `replaced`, it leaves a digest that another writer has written since. */
  update(bytes: Buffer, replaced?: Buffer): Promise<void>;
}

export interface LockTable {
  readonly slot: LockSlot;
  readonly digest: Digest;
}

/** On top of each call's own retries: until the digest is written, Terraform refuses the state. */
const DIGEST_RETRY_DELAYS = [200, 1_000];

function md5(bytes: Buffer): string {
  return createHash('md5').update(bytes).digest('hex');
}

function unlessConditionFailed(error: unknown): false {
  if (awsErrorName(error) === 'ConditionalCheckFailedException') return false;
  throw error;
}

/** DynamoDB says "done" and "no such item" with `{}`, and the SDK would take an empty answer for the same. */
async function streamCollector(body: Readable): Promise<Uint8Array> {
  const bytes = await buffer(body);
  if (bytes.length === 0) throw new Error('the answer was empty');
  return bytes;
}

const clients = new WeakMap<ClientConfig, Map<string, DynamoDBClient>>();

/** One state's items. `path` is `BUCKET/KEY`; a table is in its bucket's region, unless it is named by ARN. */
export function openLockTable(
  TableName: string,
  path: string,
  config: ClientConfig,
  deadlines: Deadlines,
): LockTable {
  const region = checkRegion(/^arn:[^:]*:dynamodb:([^:]*):/.exec(TableName)?.[1] ?? config.region);
  const byRegion = cached(clients, config, () => new Map<string, DynamoDBClient>());
  const client = cached(byRegion, region, () => new DynamoDBClient({ ...config, region, streamCollector }));
  const [lockKey, digestKey] = [{ LockID: { S: path } }, { LockID: { S: `${path}-md5` } }];

  const call = <T>(
    action: IamAction,
    send: (options: SendOptions) => Promise<T>,
    signal = deadlines.cleanUp(),
  ): Promise<T> =>
    callAws(action, send, signal).catch((error: unknown) => {
      if (awsErrorName(error) !== 'ResourceNotFoundException') throw error;
      throw new SchedfixError(
        'not-found',
        `There is no DynamoDB table ${TableName} in ${region}. Pass the backend's dynamodb_table as --lock-table.`,
      );
    });
  const get = async (Key: typeof lockKey, field: string): Promise<string | undefined> => {
    const input = { TableName, Key, ConsistentRead: true };
    const { Item } = await call('dynamodb:GetItem', (options) =>
      client.send(new GetItemCommand(input), options),
    );
    return Item && (Item[field]?.S ?? '');
  };

  const slot: LockSlot = {
    removal: [
      'aws',
      'dynamodb',
      'delete-item',
      '--region',
      region,
      '--table-name',
      TableName,
      '--key',
      JSON.stringify(lockKey),
    ],
    fill(info) {
      const Item = { ...lockKey, Info: { S: info } };
      const input = { TableName, Item, ConditionExpression: 'attribute_not_exists(LockID)' };
      const put = call(
        'dynamodb:PutItem',
        (options) => client.send(new PutItemCommand(input), options),
        deadlines.work,
      );
      return put.then(() => true, unlessConditionFailed);
    },
    async inspect() {
      const info = await get(lockKey, 'Info');
      if (info === undefined) return undefined;
      const condition = {
        ConditionExpression: 'Info = :info',
        ExpressionAttributeValues: { ':info': { S: info } },
      };
      const input = { TableName, Key: lockKey, ...condition };
      return {
        info,
        async remove() {
          await call('dynamodb:DeleteItem', (options) =>
            client.send(new DeleteItemCommand(input), options),
          ).catch(unlessConditionFailed);
        },
      };
    },
  };

  const digest: Digest = {
    async check(bytes) {
      const [recorded, actual] = [await get(digestKey, 'Digest'), md5(bytes)];
      if (!recorded || recorded === actual) return;
      throw new SchedfixError(
        'stale-digest',
        `s3://${path} has the MD5 ${actual}, but ${TableName} records ${recorded}, so nothing was written. ` +
          `Find out what wrote the object. If it is the right state, set Digest to ${actual} in the item ${path}-md5.`,
      );
    },
    async update(bytes, replaced) {
      const condition = replaced && {
        ConditionExpression: 'attribute_not_exists(Digest) OR Digest = :replaced',
        ExpressionAttributeValues: { ':replaced': { S: md5(replaced) } },
      };
      const input = { TableName, Item: { ...digestKey, Digest: { S: md5(bytes) } }, ...condition };
      for (const delay of [...DIGEST_RETRY_DELAYS, undefined]) {
        try {
          await call('dynamodb:PutItem', (options) => client.send(new PutItemCommand(input), options)).catch(
            unlessConditionFailed,
          );
          return;
        } catch (cause) {
          if (delay !== undefined && !deadlines.work.aborted) await sleep(delay);
          else
            throw new SchedfixError(
              'stale-digest',
              `s3://${path} was written but its digest was not, so Terraform will refuse it. ${messageOf(cause)} ` +
                `Run the command again, or set Digest to ${input.Item.Digest.S} in the item ${path}-md5 of ${TableName}.`,
              { cause },
            );
        }
      }
    },
  };

  return { slot, digest };
}
