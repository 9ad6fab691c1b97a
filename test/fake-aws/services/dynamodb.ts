import { AwsError, type Operations } from '../call.js';
import type { LockItem } from '../lock-tables.js';
import type { World } from '../world.js';

type Attributes = Record<string, { S?: string }>;

interface ItemInput {
  TableName: string;
  Key?: Attributes;
  Item?: Attributes;
  ConditionExpression?: string;
  ExpressionAttributeNames?: Record<string, string>;
  ExpressionAttributeValues?: Attributes;
}

function invalid(message: string): AwsError {
  return new AwsError('ValidationException', message);
}

/** Takes `attribute_exists`, `attribute_not_exists` and `=`, joined by `AND` and `OR` without brackets. */
function holds(condition: string, input: ItemInput, item: LockItem | undefined): boolean {
  const valueOf = (name: string) => item?.[input.ExpressionAttributeNames?.[name] ?? name];
  const term = (text: string): boolean => {
    const [, not, tested] = /^attribute_(not_)?exists\s*\(\s*(#?\w+)\s*\)$/.exec(text) ?? [];
    if (tested) return (valueOf(tested) === undefined) === Boolean(not);
    const [, name = '', placeholder = ''] = /^(#?\w+)\s*=\s*(:\w+)$/.exec(text) ?? [];
    const expected = input.ExpressionAttributeValues?.[placeholder];
    if (!expected) throw invalid(`Invalid ConditionExpression: ${text}`);
    return valueOf(name) === expected.S;
  };
  const alternatives = condition.trim().split(/\s+OR\s+/i);
  return alternatives.some((alternative) => alternative.split(/\s+AND\s+/i).every(term));
}

/** Finds the item that a request is about, and checks the request's condition against it. */
function locate(input: ItemInput, { dynamodb }: World) {
  const table = input.TableName.replace(/^arn:.*:table\//, '');
  if (!dynamodb.has(table)) throw new AwsError('ResourceNotFoundException', 'Requested resource not found');
  const LockID = (input.Key ?? input.Item)?.LockID?.S;
  if (!LockID) throw invalid('The provided key element does not match the schema');
  const item = dynamodb.find(table, LockID);
  if (input.ConditionExpression && !holds(input.ConditionExpression, input, item))
    throw new AwsError('ConditionalCheckFailedException', 'The conditional request failed');
  return { table, LockID, item };
}

export const dynamodb: Operations = {
  CreateTable({ TableName }: ItemInput, { world }) {
    world.dynamodb.createTable(TableName);
    return { TableDescription: { TableName, TableStatus: 'ACTIVE' } };
  },

  GetItem(input: ItemInput, { world }) {
    const { item } = locate(input, world);
    return { Item: item && Object.fromEntries(Object.entries(item).map(([name, S]) => [name, { S }])) };
  },

  PutItem(input: ItemInput, { world }) {
    const { table, LockID } = locate(input, world);
    const item: LockItem = { LockID };
    for (const [name, { S }] of Object.entries(input.Item ?? {})) {
      if (S === undefined) throw invalid(`The fake DynamoDB stores strings only, and ${name} is none`);
      item[name] = S;
    }
    world.dynamodb.put(table, item);
  },

  DeleteItem(input: ItemInput, { world }) {
    const { table, LockID } = locate(input, world);
    world.dynamodb.delete(table, LockID);
  },
};
