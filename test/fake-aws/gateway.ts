import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { AwsError, type Call } from './call.js';
import { refusalOf, Triggers, type Fault, type Hook } from './faults.js';
import { accountOf, DEFAULT_REGION } from './identity.js';
import type { FakeAwsOptions } from './options.js';
import { serviceNamed } from './services/index.js';
import { forward } from './upstream.js';
import type { Request, Response } from './wire/protocol.js';
import type { World } from './world.js';

/** The way of every request: log, `before` hooks, fault or operation, `after` hooks, answer. */
export class Gateway {
  readonly calls: Call[] = [];
  readonly faults = new Triggers<{ fault: Fault; iamAction?: string }>();
  readonly before = new Triggers<Hook>();
  readonly after = new Triggers<Hook>();
  /** What a hook, or the fake itself, threw. */
  readonly crashes: unknown[] = [];

  constructor(
    private readonly world: World,
    private readonly options: FakeAwsOptions,
  ) {}

  async serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    // A client that dies while it sends has asked for nothing.
    const body = await buffer(incoming).catch(() => null);
    if (!body) return;
    const { method = 'GET', url = '/', headers } = incoming;
    try {
      const answer = await this.#answer({ method, url, headers, body });
      if (answer === 'drop') outgoing.destroy();
      else if (answer !== 'hang') send(answer, outgoing);
    } catch (error) {
      this.crashes.push(error);
      outgoing.destroy();
    }
  }

  async #answer(request: Request): Promise<Response | 'drop' | 'hang'> {
    const call = this.#identify(request);
    this.calls.push(call);
    for (const hook of this.before.fire(call)) await hook(call);

    const { fault, iamAction } = this.faults.fire(call)[0] ?? {};
    if (fault === 'drop' || fault === 'hang') return fault;
    if (typeof fault === 'object' && 'body' in fault) return { status: 200, headers: {}, ...fault };
    if (fault && fault !== 'drop-after' && fault !== 'hang-after')
      return refuse(call, refusalOf(fault, call, iamAction));

    const response = await this.#perform(call, request);
    for (const hook of this.after.fire(call)) await hook(call);
    if (!fault) return response;
    return fault === 'drop-after' ? 'drop' : 'hang';
  }

  /** Signatures are read, not checked. */
  #identify(request: Request): Call {
    const scope = /Credential=([^/]+)\/\d+\/([^/]*)\/([^/]+)\//.exec(request.headers.authorization ?? '');
    const [, accessKeyId = '', region = DEFAULT_REGION, service = 'unsigned'] = scope ?? [];
    const definition = serviceNamed(service);
    const { operation, input, permission = operation } = definition.protocol.decode(request);
    const account = accountOf(accessKeyId);
    const caller = this.world.callerArn(accessKeyId, region);
    const call = {
      service,
      operation,
      iamAction: `${service}:${permission}`,
      account,
      region,
      caller,
      input,
    };
    const alsoNeeds = definition.alsoNeeds?.(call, this.world.at(account, region));
    return alsoNeeds ? { ...call, alsoNeeds } : call;
  }

  async #perform(call: Call, request: Request): Promise<Response> {
    const { world } = this;
    const { upstream, forward: forwarded = [] } = this.options;
    const { protocol, operations } = serviceNamed(call.service);
    const operation = forwarded.some((name) => name === call.service)
      ? undefined
      : operations[call.operation];
    if (!operation && upstream) return forward(upstream, request);
    if (!operation)
      return refuse(call, new AwsError('InvalidAction', `The fake AWS does not serve ${call.iamAction}`));
    try {
      const context = { call, world, region: world.at(call.account, call.region) };
      return protocol.encode(await operation(call.input as never, context), call.operation);
    } catch (error) {
      if (error instanceof AwsError) return refuse(call, error);
      throw error;
    }
  }
}

function refuse(call: Call, error: AwsError): Response {
  call.error = error.code;
  return serviceNamed(call.service).protocol.encodeError(error);
}

function send({ status, headers, body }: Response, outgoing: ServerResponse): void {
  outgoing.setHeader('content-length', Buffer.byteLength(body));
  for (const [name, value] of Object.entries(headers))
    if (value !== undefined) outgoing.setHeader(name, value);
  outgoing.writeHead(status).end(body);
}
