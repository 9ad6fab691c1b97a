import type { IncomingHttpHeaders } from 'node:http';
import type { AwsError, Input } from '../call.js';

export interface Request {
  method: string;
  /** The path and query, exactly as sent. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Response {
  status: number;
  headers: IncomingHttpHeaders;
  body: string | Buffer;
}

export interface Protocol {
  decode(request: Request): { operation: string; input: Input; permission?: string };
  encode(output: unknown, operation: string): Response;
  encodeError(error: AwsError): Response;
}
