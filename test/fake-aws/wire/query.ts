import { randomUUID } from 'node:crypto';
import type { Input } from '../call.js';
import { instant } from '../clock.js';
import type { Protocol } from './protocol.js';
import { toXml } from './xml.js';

const NUMBERS = /^(MinSize|MaxSize|DesiredCapacity|MaxRecords|OnDemandBaseCapacity|DurationSeconds)$/;
const HEADERS = { 'content-type': 'text/xml' };

function typed(name: string, value: string): unknown {
  if (NUMBERS.test(name)) return Number(value);
  if (/^(Start|End)?Time$/.test(name)) return instant(value);
  // An empty list is sent as an empty value.
  return value === '' && /(Names|Ids|Filters)$/.test(name) ? [] : value;
}

/** Turns `A.member.1.B=x` into `{ A: [{ B: 'x' }] }`. */
function unflatten(parameters: URLSearchParams): Input {
  const input: Input = {};
  for (const [name, value] of parameters) {
    const path = name.split('.').filter((part) => part !== 'member');
    const keys = path.map((part) => (/^\d+$/.test(part) ? Number(part) - 1 : part));
    let parent: Record<string | number, unknown> = input;
    keys.forEach((key, depth) => {
      const next = keys[depth + 1];
      if (next === undefined) parent[key] = typed(String(key), value);
      else parent = (parent[key] ??= typeof next === 'number' ? [] : {}) as typeof parent;
    });
  }
  return input;
}

/** Form-encoded requests and XML answers: STS, EC2 Auto Scaling, EC2 and IAM. */
export const query: Protocol = {
  decode({ body }) {
    const parameters = new URLSearchParams(body.toString());
    const operation = parameters.get('Action') ?? '';
    parameters.delete('Action');
    parameters.delete('Version');
    return { operation, input: unflatten(parameters) };
  },
  encode(output, operation) {
    const content = { [`${operation}Result`]: output ?? {}, ResponseMetadata: { RequestId: randomUUID() } };
    return { status: 200, headers: HEADERS, body: toXml(`${operation}Response`, content, 'member') };
  },
  encodeError({ code, message, status }) {
    const Error = { Type: status < 500 ? 'Sender' : 'Receiver', Code: code, Message: message };
    const body = toXml('ErrorResponse', { Error, RequestId: randomUUID() }, 'member');
    return { status, headers: HEADERS, body };
  },
};
