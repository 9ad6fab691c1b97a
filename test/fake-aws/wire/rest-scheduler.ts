import type { Input } from '../call.js';
import { replace, revive } from './json.js';
import type { Protocol } from './protocol.js';

const VERBS: Record<string, string> = { GET: 'Get', POST: 'Create', PUT: 'Update', DELETE: 'Delete' };
const TAGGING: Record<string, string> = {
  GET: 'ListTagsForResource',
  POST: 'TagResource',
  DELETE: 'UntagResource',
};
/** The SDK's names for the query parameters that it spells otherwise. */
const MEMBERS: Record<string, string> = {
  groupName: 'GroupName',
  ScheduleGroup: 'GroupName',
  clientToken: 'ClientToken',
};

const headers = { 'content-type': 'application/json' };

function operationOf(method: string, collection: string, name: string): string {
  if (collection === 'tags') return TAGGING[method] ?? method;
  const noun = collection === 'schedule-groups' ? 'ScheduleGroup' : 'Schedule';
  return name || method !== 'GET' ? `${VERBS[method] ?? method}${noun}` : `List${noun}s`;
}

/** EventBridge Scheduler's REST JSON. */
export const restScheduler: Protocol = {
  decode({ method, url, body }) {
    const [, collection = '', name = '', search] = /^\/([^/?]*)\/?([^?]*)(.*)$/.exec(url) ?? [];
    const input = JSON.parse(body.toString() || '{}', revive) as Input;
    if (name) input[collection === 'tags' ? 'ResourceArn' : 'Name'] = decodeURIComponent(name);
    for (const [key, value] of new URLSearchParams(search))
      input[MEMBERS[key] ?? key] = key === 'MaxResults' ? Number(value) : value;
    return { operation: operationOf(method, collection, name), input };
  },
  encode: (output) => ({ status: 200, headers, body: JSON.stringify(output ?? {}, replace) }),
  encodeError: ({ code, message, status }) => ({
    status,
    headers: { ...headers, 'x-amzn-errortype': code },
    body: JSON.stringify({ Message: message }),
  }),
};
