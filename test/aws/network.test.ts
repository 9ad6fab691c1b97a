import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { proxyFor } from '../../src/aws/network.js';
import { scan } from '../../src/index.js';
import { openStore } from '../../src/stores/open.js';
import { emptySite } from '../apply/support/site.js';
import { terraformState } from '../apply/support/states.js';
import { contextIn, rewrite } from '../stores/contract.js';

async function listen(server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const splice = (socket, port: number) =>
  pipeline(socket, connect(port, '127.0.0.1'), socket, () => undefined);

beforeEach(() => {
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy'])
    vi.stubEnv(name, undefined).stubEnv(name.toUpperCase(), undefined);
  return () => void vi.unstubAllEnvs();
});

/** A fake AWS behind TLS with a certificate of its own, a state in its S3, and a proxy that reaches nothing else. */
async function companyNetwork() {
  const site = await emptySite();
  site.deploy(terraformState());
  site.aws.s3.put('states', 'a.tfstate', site.read());
  const [key, cert] = [site.path('key.pem'), site.path('cert.pem')];
  const subject = '-subj /CN=fake-aws -addext subjectAltName=IP:127.0.0.1';
  const args = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 ${subject}`.split(' ');
  execFileSync('openssl', [...args, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const plainPort = Number(new URL(site.aws.url).port);
  const reached = { connections: 0 };
  const port = await listen(
    createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
      reached.connections++;
      splice(socket, plainPort);
    }),
  );
  vi.stubEnv('AWS_ENDPOINT_URL', `https://127.0.0.1:${port}`);

  const proxied: string[] = [];
  const proxy = createServer((incoming, reply) => {
    proxied.push(incoming.method);
    const { pathname, search } = new URL(incoming.url);
    const { method, headers } = incoming;
    incoming.pipe(
      request(site.aws.url + pathname + search, { method, headers }, (answer) =>
        answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).on('connect', (_, socket) => {
    proxied.push('CONNECT');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(socket, port);
  });
  const outcome = async (options = {}) => {
    const [state] = (await scan({ cwd: site.cwd, targets: ['s3://states/a.tfstate'], ...options })).states;
    return (state.error ?? state.problems?.[0])?.message ?? state.status;
  };
  return { ...site, cert, reached, proxied, proxy: `127.0.0.1:${await listen(proxy)}`, outcome };
}

test('AWS_CA_BUNDLE is trusted, and a certificate that is not says so', async () => {
  const { cert, outcome } = await companyNetwork();
  expect(await outcome()).toContain('AWS_CA_BUNDLE');
  vi.stubEnv('AWS_CA_BUNDLE', cert);
  expect(await outcome({ roleName: 'audit' })).toBe('ok');
});

test('AWS_CA_BUNDLE serves a large upload and its lock table', async () => {
  const { aws, cert } = await companyNetwork();
  vi.stubEnv('AWS_CA_BUNDLE', cert);
  aws.dynamodb.createTable('locks');
  const store = openStore(
    { type: 's3', bucket: 'states', key: 'a.tfstate', lockTable: 'locks' },
    contextIn('/'),
  );
  await rewrite(store, () => Buffer.alloc(3_000_000));
  expect(aws.s3.get('states', 'a.tfstate').body).toHaveLength(3_000_000);
});

test("a profile's ca_bundle serves its own role too, and the variable wins over it", async () => {
  const { cert, outcome, write, path } = await companyNetwork();
  write(
    'config',
    `[profile keys]\naws_access_key_id=a\naws_secret_access_key=b\n` +
      `[profile work]\nsource_profile=keys\nrole_arn=arn:aws:iam::123456789012:role/work\nca_bundle=${cert}\n`,
  );
  vi.stubEnv('AWS_CONFIG_FILE', path('config'));
  expect(await outcome({ profile: 'work' })).toBe('ok');
  for (const bundle of [path('missing.pem'), path('config')]) {
    vi.stubEnv('AWS_CA_BUNDLE', bundle);
    expect(await outcome({ profile: 'work' })).toContain(`The CA bundle ${bundle}`);
  }
});

test.each([
  ['HTTPS_PROXY', 'http://'],
  ['https_proxy', ''],
])('%s=%sHOST carries every call, unless NO_PROXY names the host', async (name, scheme) => {
  const { aws, cert, reached, proxy, proxied, outcome } = await companyNetwork();
  vi.stubEnv('AWS_CA_BUNDLE', cert).stubEnv(name, scheme + proxy);
  expect(await outcome({ roleName: 'audit' })).toBe('ok');
  expect(proxied.splice(0)).toHaveLength(reached.connections);
  // S3, STS and both scaling services share their tunnels.
  expect(new Set(aws.calls.map(({ service }) => service)).size).toBe(4);
  expect(reached.connections).toBeLessThan(4);
  vi.stubEnv('NO_PROXY', 'example.com, 127.0.0.1');
  expect([await outcome(), proxied]).toEqual(['ok', []]);
});

test('HTTP_PROXY carries the calls to a plain endpoint', async () => {
  const { aws, proxy, proxied, outcome } = await companyNetwork();
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url).stubEnv('HTTP_PROXY', `http://${proxy}`);
  expect([await outcome(), proxied.length]).toEqual(['ok', aws.calls.length]);
});

test('a proxy that is no URL is named, without its password', async () => {
  const { outcome } = await companyNetwork();
  vi.stubEnv('HTTPS_PROXY', 'htp://user:secret@127.0.0.1:9');
  const message = await outcome();
  expect(message).toContain('HTTPS_PROXY');
  expect(message).not.toContain('secret');
});

test.each([
  ['amazonaws.com', true],
  ['.AmazonAWS.com', true],
  ['*', true],
  ['localhost,sts.us-east-1.amazonaws.com', true],
  ['aws.com', false],
  ['localhost,', false],
])('NO_PROXY=%s covers STS: %s', (list, isDirect) => {
  vi.stubEnv('HTTPS_PROXY', 'http://127.0.0.1:9').stubEnv('NO_PROXY', list);
  expect(proxyFor('https://sts.us-east-1.amazonaws.com/')).toBe(isDirect ? '' : 'http://127.0.0.1:9');
});
