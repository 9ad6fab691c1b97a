// Proxies and certificate authorities, set up as for the AWS CLI. The SDK itself reads neither.
import { readFile } from 'node:fs/promises';
import { Agent } from 'node:http';
import { Agent as HttpsAgent, type AgentOptions } from 'node:https';
import { checkServerIdentity } from 'node:tls';
import type { ProxyAgent as ProxyAgentClass } from 'proxy-agent';
import { cached } from '../model/collections.js';
import { messageOf, SchedfixError } from '../model/errors.js';

export interface Agents {
  readonly httpAgent: Agent;
  readonly httpsAgent: Agent;
}

function variable(name: string): string {
  return process.env[name.toLowerCase()] ?? process.env[name] ?? '';
}

/**
 * The proxy for a URL, or `''` for none. The agent's own choice differs from the AWS CLI's:
 * it takes a bare `host:port` for HTTPS, and its `NO_PROXY=amazonaws.com` covers no subdomain.
 */
export function proxyFor(url: string): string {
  const { protocol, hostname, host } = new URL(url);
  const name = protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const given = variable(name);
  const isDirect = variable('NO_PROXY')
    .split(',')
    .map((entry) =>
      entry
        .trim()
        .toLowerCase()
        .replace(/^\*?\./, ''),
    )
    .some((domain) => domain === '*' || [hostname, host].some((one) => `.${one}`.endsWith(`.${domain}`)));
  if (given === '' || isDirect) return '';
  const proxy = given.includes('://') ? given : `http://${given}`;
  if (URL.canParse(proxy) && /^https?:/i.test(proxy)) return proxy;
  // Its value may hold a password.
  throw new SchedfixError('usage', `${name} is not a URL such as http://proxy:3128. Correct it.`);
}

async function readBundle(path: string): Promise<string> {
  const refusal = (flaw: string): SchedfixError =>
    new SchedfixError(
      'usage',
      `The CA bundle ${path} ${flaw}. Correct AWS_CA_BUNDLE, or the profile's ca_bundle.`,
    );
  const bundle = await readFile(path, 'utf8').catch((error: unknown) => {
    throw refusal(`cannot be read (${messageOf(error)})`);
  });
  if (!bundle.includes('CERTIFICATE-----')) throw refusal('holds no certificate in PEM format');
  return bundle;
}

async function proxyAgents(options: AgentOptions): Promise<Agents> {
  const { ProxyAgent } = await import('proxy-agent');
  class TunnelAgent extends ProxyAgent {
    override connect(...[request, target]: Parameters<ProxyAgentClass['connect']>): Promise<Agent> {
      // Through a tunnel, the certificate of an IP address would be held against the name "localhost".
      if (target.secureEndpoint)
        target.checkServerIdentity = (_, cert) => checkServerIdentity(request.host, cert);
      return super.connect(request, target);
    }
  }
  return {
    // Not kept alive: the agent addresses only a connection's first plain request to the proxy.
    httpAgent: new ProxyAgent({ ...options, keepAlive: false, getProxyForUrl: proxyFor }),
    httpsAgent: new TunnelAgent({ ...options, getProxyForUrl: proxyFor }),
  };
}

/**
 * By CA bundle and proxy. Every account reaches a service at the same host, so one pool saves each of them a TLS handshake.
 * No client may be destroyed, since that would close the sockets of all.
 */
const pools = new Map<string, Agents | Promise<Agents>>();

/** A `caBundle` takes the place of Node's own certificate authorities. */
export async function openAgents(caBundle: string | undefined): Promise<Agents> {
  const options = { keepAlive: true, ca: caBundle && (await readBundle(caBundle)) };
  const proxies = [variable('HTTPS_PROXY'), variable('HTTP_PROXY')];
  return cached(pools, [...proxies, variable('NO_PROXY'), options.ca].join(' '), () =>
    proxies.some(Boolean)
      ? proxyAgents(options)
      : { httpAgent: new Agent(options), httpsAgent: new HttpsAgent(options) },
  );
}
