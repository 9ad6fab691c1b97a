// Terraform starts its provider three times for one plan, which takes seconds. The pool lends it a running one instead.
import { once } from 'node:events';
import * as http2 from 'node:http2';
import { createServer, Socket, type AddressInfo, type Server } from 'node:net';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { scratch } from '../../support/files.js';
import { launch, type Running } from './process.js';
import { usedPartOf } from './provider-schema.js';

/** A provider reads the `AWS_` variables once, so only a borrower with the same ones may share it. */
interface Order {
  binary: string;
  env: Record<string, string>;
}

interface Answer {
  body: Buffer;
  trailers: http2.OutgoingHttpHeaders;
}

type Connection = Promise<http2.ClientHttp2Session>;

const OK = { 'grpc-status': '0' };
const UNIMPLEMENTED: Answer = { body: Buffer.alloc(0), trailers: { 'grpc-status': '12' } };
const EMPTY: Answer = { body: Buffer.alloc(5), trailers: OK };
const GRPC = { 'content-type': 'application/grpc' };

/** By binary and method. */
const schemas = new Map<string, Answer>();

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** The mirror's script sends its binary, its variables and an empty line. */
async function readOrder(script: Socket): Promise<Order> {
  const lines: string[] = [];
  for await (const line of createInterface(script)) {
    if (line === '') break;
    lines.push(line);
  }
  script.resume();
  const [binary = '', ...variables] = lines;
  return { binary, env: Object.fromEntries(variables.sort().map((line) => line.split(/=(.*)/, 2))) };
}

async function connect(provider: Running): Connection {
  const [, path] = await provider.printed(/"String":"([^"]+)"/);
  const createConnection = () => new Socket().connect(String(path));
  // The provider is killed at the end of its test.
  return http2
    .connect('http://localhost', { createConnection, maxSessionMemory: 100 })
    .on('error', () => undefined);
}

async function call(provider: Connection, path: string, request: Buffer): Promise<Answer> {
  const stream = (await provider).request({ ':method': 'POST', ':path': path, te: 'trailers', ...GRPC });
  let trailers = {};
  // A failure has its status among the headers.
  const keep = (headers: object) => {
    trailers = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('grpc-')));
  };
  const body = await buffer(stream.on('response', keep).on('trailers', keep).end(request));
  return { body, trailers };
}

async function reply(stream: http2.ServerHttp2Stream, pending: Promise<Answer>): Promise<void> {
  // Terraform may be killed during a call.
  stream.on('error', () => undefined);
  const { body, trailers } = await pending.catch((error: unknown) => ({
    body: Buffer.alloc(0),
    trailers: { 'grpc-status': '13', 'grpc-message': encodeURIComponent(String(error)) },
  }));
  if (stream.destroyed) return;
  stream.respond(GRPC, { waitForTrailers: true });
  stream.on('wantTrailers', () => stream.sendTrailers(trailers)).end(body);
}

/** Serves the mirror's scripts for as long as the running test, and gives the variables that lead them here. */
export async function startProviderPool(): Promise<Record<string, string>> {
  const sockets = scratch();
  const started: Running[] = [];
  const idle = new Map<string, Connection[]>();

  function startProvider({ binary, env }: Order): Connection {
    const quiet = { TF_LOG_SDK: 'off', TF_LOG_PROVIDER_AWS: 'off' };
    const provider = launch(binary, ['-debug'], { env: { ...env, ...quiet, GOGC: '400', TMPDIR: sockets } });
    started.push(provider);
    return connect(provider);
  }

  /** A provider holds one configuration, so it has one borrower at a time. One that was interrupted is not lent again. */
  async function lend(script: Socket): Promise<void> {
    const order = await readOrder(script.on('error', () => undefined));
    const key = JSON.stringify(order);
    const spare = idle.get(key) ?? [];
    idle.set(key, spare);
    let provider: Connection | undefined;
    let isStopped = false;

    async function answer(path: string, stream: http2.ServerHttp2Stream): Promise<Answer> {
      if (path === '/plugin.GRPCController/Shutdown') {
        if (provider && !isStopped) spare.push(provider);
        script.end();
        return EMPTY;
      }
      if (!path.startsWith('/tfplugin5.')) return UNIMPLEMENTED;
      const request = await buffer(stream.iterator({ destroyOnReturn: false }));
      const known = schemas.get(order.binary + path);
      if (known) return known;
      isStopped ||= path.endsWith('/Stop');
      provider ??= spare.pop() ?? startProvider(order);
      const given = await call(provider, path, request);
      if (path.endsWith('/GetSchema')) given.body = usedPartOf(given.body);
      if (/\/Get\w*Schemas?$/.test(path)) schemas.set(order.binary + path, given);
      return given;
    }

    const relay = http2.createServer().on('stream', (stream, headers) => {
      void reply(stream, answer(String(headers[':path']), stream));
    });
    // The line with which a plugin tells Terraform its protocol and its address.
    script.on('close', () => relay.close()).write(`1|5|tcp|127.0.0.1:${await listen(relay)}|grpc|\n`);
  }

  const pool = createServer((script) => void lend(script));
  onTestFinished(async () => {
    pool.close();
    await Promise.all(started.map((provider) => provider.stop()));
  });
  return { PROVIDER_POOL_PORT: String(await listen(pool)), TF_DISABLE_PLUGIN_TLS: '1' };
}
