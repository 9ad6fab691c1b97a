// The SDK drops the members of an answer that it does not know, and an update would then erase them.
import { text } from 'node:stream/consumers';
import type { GetScheduleCommand } from '@aws-sdk/client-scheduler';
import { isObject } from '../../model/fields.js';

/** The path of the first member that `raw` has and `kept` lacks. */
function firstDropped(raw: unknown, kept: unknown): string[] | undefined {
  if (typeof raw !== 'object' || raw === null) return undefined;
  for (const [key, member] of Object.entries(raw)) {
    const twin: unknown = Reflect.get(Object(kept) as object, key);
    const within = twin === undefined && member !== null ? [] : firstDropped(member, twin);
    if (within) return [key, ...within];
  }
  return undefined;
}

/**
 * Captures a command's raw response. The returned function names a field of it that the SDK
 * dropped from its output, or gives `null`.
 */
export function watchMembers(command: GetScheduleCommand): (output: unknown) => string | null {
  let body = '';
  command.middlewareStack.add(
    (next) => async (args) => {
      const result = await next(args);
      if (isObject(result.response)) {
        body = await text(result.response.body as NodeJS.ReadableStream);
        Object.assign(result.response, { body: Buffer.from(body) });
      }
      return result;
    },
    { step: 'deserialize', priority: 'low' },
  );
  return (output) => firstDropped(JSON.parse(body), output)?.join('.') ?? null;
}
