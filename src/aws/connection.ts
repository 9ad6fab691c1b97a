import { cached } from '../model/collections.js';
import { callAws } from './call.js';
import type { ClientConfig } from './client-config.js';
import type { IamAction } from './permissions.js';

type Send<T> = (options: { abortSignal?: AbortSignal }) => Promise<T>;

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

  /** Only a missing token ends a listing: a page can be short, or empty. */
  async *pages<T extends { NextToken?: string }>(
    action: IamAction,
    send: (NextToken: string | undefined, ...options: Parameters<Send<T>>) => Promise<T>,
  ): AsyncGenerator<T> {
    let token: string | undefined;
    do {
      const page = await this.call(action, (options) => send(token, options));
      token = page.NextToken;
      yield page;
    } while (token);
  }
}
