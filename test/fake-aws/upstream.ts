import { once } from 'node:events';
import { request as send, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Request, Response } from './wire/protocol.js';

export async function forward(upstream: string, request: Request): Promise<Response> {
  const { host } = new URL(upstream);
  const headers = { ...request.headers, host, 'content-length': request.body.length };
  delete headers['transfer-encoding'];
  delete headers.expect;
  const outgoing = send(upstream, { method: request.method, path: request.url, headers, agent: false });
  const [reply] = (await once(outgoing.end(request.body), 'response')) as [IncomingMessage];
  return {
    status: reply.statusCode ?? 502,
    headers: { ...reply.headers, 'transfer-encoding': undefined, connection: undefined },
    body: await buffer(reply),
  };
}
