import type { Input } from '../call.js';
import { instant } from '../clock.js';
import type { Protocol } from './protocol.js';

export function revive(key: string, value: unknown): unknown {
  return /^(Start|End)(Time|Date)$/.test(key) && typeof value === 'number' ? instant(value * 1000) : value;
}

export function replace(this: Input, key: string, value: unknown): unknown {
  const original = this[key];
  return original instanceof Date ? original.getTime() / 1000 : (value ?? undefined);
}

/** AWS's JSON protocols: 1.0 for DynamoDB, 1.1 for Application Auto Scaling, ECS and EventBridge. */
export function json(version: '1.0' | '1.1'): Protocol {
  const headers = { 'content-type': `application/x-amz-json-${version}` };
  return {
    decode: (request) => ({
      operation: String(request.headers['x-amz-target']).replace(/.*\./, ''),
      input: JSON.parse(request.body.toString() || '{}', revive) as Input,
    }),
    encode: (output) => ({ status: 200, headers, body: JSON.stringify(output ?? {}, replace) }),
    encodeError: ({ code, message, status }) => ({
      status,
      headers,
      body: JSON.stringify({ __type: code, message }),
    }),
  };
}
