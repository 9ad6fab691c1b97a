import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { permissionsOf, type Call } from './call.js';
import { filterOf, type Fault, type Hook, type Match } from './faults.js';
import { Gateway } from './gateway.js';
import { credentialsFor, DEFAULT_ACCOUNT, DEFAULT_REGION } from './identity.js';
import { DEFAULT_BEHAVIOUR, type FakeAwsOptions } from './options.js';
import type { Region } from './region.js';
import { seedRecording, seedState, type Place, type Source } from './seed.js';
import { World } from './world.js';

export type { Call, FakeAwsOptions, Fault, Match };
export { DEFAULT_ACCOUNT, DEFAULT_REGION };
export type FakeAws = Awaited<ReturnType<typeof startFakeAws>>;

const TABLES = [
  'groups',
  'groupSchedules',
  'groupActivities',
  'targets',
  'targetActions',
  'targetActivities',
  'services',
  'schedules',
  'scheduleGroups',
  'rules',
] as const;

/** Starts a fake AWS on loopback. `README.md` beside this file is its specification. */
export async function startFakeAws(options: FakeAwsOptions = {}) {
  const { now, upstream, forward, ...chosen } = options;
  if (upstream && new URL(upstream).hostname !== '127.0.0.1')
    throw new Error('upstream must be on 127.0.0.1');
  if (forward && !upstream) throw new Error('forward needs an upstream');

  const given = Object.entries(chosen).filter(([, value]) => value !== undefined);
  const world = new World({ ...DEFAULT_BEHAVIOUR, ...Object.fromEntries(given) });
  if (now !== undefined) world.clock.set(now);
  const gateway = new Gateway(world, options);
  // Idle connections stay open: closing one under a client would be a fault that no test asked for.
  const server = createServer(
    { keepAliveTimeout: 0 },
    (request, reply) => void gateway.serve(request, reply),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const at = ({ account = DEFAULT_ACCOUNT, region = DEFAULT_REGION }: Place = {}) => {
    const held = world.at(account, region);
    return Object.fromEntries(TABLES.map((name) => [name, held[name]])) as Pick<
      Region,
      (typeof TABLES)[number]
    >;
  };

  return {
    url,
    credentials: credentialsFor,
    env: (account?: string): Record<string, string> => ({
      AWS_ENDPOINT_URL: url,
      AWS_ACCESS_KEY_ID: credentialsFor(account).accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentialsFor(account).secretAccessKey,
      AWS_REGION: DEFAULT_REGION,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: '/dev/null',
      AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    }),
    clientConfig: ({ account, region = DEFAULT_REGION }: Place = {}) => ({
      endpoint: url,
      region,
      credentials: credentialsFor(account),
    }),

    behaviour: world.behaviour,
    clock: world.clock,
    ...at(),
    at,
    s3: world.s3,
    dynamodb: world.dynamodb,
    seedRecording: (source: Source, place?: Place): void => seedRecording(world, source, place),
    seedState: (source: Source, place?: Place): void => seedState(world, source, place),

    calls: gateway.calls,
    writes: (): Call[] =>
      gateway.calls.filter(({ operation }) => !/^(Describe|Get|Head|List|Assume)/.test(operation)),
    /** The IAM actions that the logged calls need, sorted and each once. */
    permissions: (): string[] => [...new Set(gateway.calls.flatMap(permissionsOf))].sort(),
    inject: (match: Match, fault: Fault) =>
      gateway.faults.add(match, { fault, iamAction: filterOf(match).iamAction }),
    before: (match: Match, hook: Hook) => gateway.before.add(match, hook),
    after: (match: Match, hook: Hook) => gateway.after.add(match, hook),
    /** Removes every fault and hook. */
    heal(): void {
      for (const triggers of [gateway.faults, gateway.before, gateway.after]) triggers.clear();
    },

    /** Rejects with whatever a hook threw, so that a failed expectation in one fails its test. */
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      if (gateway.crashes.length > 0) throw gateway.crashes.splice(0)[0];
    },
  };
}
