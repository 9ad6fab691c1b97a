import type { IamAction } from '../model/access.js';
import { cached } from '../model/collections.js';
import { callAws, paginate, type SendOptions } from './call.js';
import type { ClientConfig } from './client-config.js';

type Send<T> = (options: SendOptions) => Promise<T>;

/** One account and region, with credentials that are known to belong to it. */
export class Connection {
  readonly #config: ClientConfig;
  readonly #signal: AbortSignal | undefined;
  readonly #clients = new Map<unknown, unknown>();

  constructor(config: ClientConfig, signal: AbortSignal | undefined) {
    this.#config = config;
    this.#signal = signal;
  }

  client<C>(Client: new (config: ClientConfig) => C): C {
    return cached(this.#clients, Client, () => new Client(this.#config)) as C;
  }

  call<T>(action: IamAction, send: Send<T>): Promise<T> {
    return callAws(action, send, this.#signal);
  }

  pages<T extends { NextToken?: string }>(
    action: IamAction,
    send: (NextToken: string | undefined, ...options: Parameters<Send<T>>) => Promise<T>,
  ): AsyncGenerator<T> {
    const read = (token: string | undefined): Promise<T> =>
      this.call(action, (options) => send(token, options));
    return paginate(action, read, (page) => page.NextToken);
  }
}
