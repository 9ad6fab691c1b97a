import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { overProcessEnv } from '../model/env.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import type { Location } from '../model/location.js';
import { parseUrn } from '../model/urn.js';
import { fieldsOf, parseFields, stringsOf, textOf, type Fields } from '../state/json/values.js';
import { diskLockFolder } from './file/pulumi-lock.js';
import { refuseVisibleLock, stackLocked, type LockFolder } from './pulumi/lock.js';
import {
  listStacks,
  lockedStack,
  missingPassphrase,
  runPulumi,
  stackCommand,
  stackSource,
  type StackRef,
} from './pulumi/run.js';
import { stateChanged } from './refusals.js';
import type { StoreContext, StoreParts } from './store.js';

/** How to see into a self-managed backend's `.pulumi/locks`, if schedfix can. */
async function locksOf(
  url: string,
  dir: string,
  context: StoreContext,
): Promise<((stack: string) => LockFolder) | undefined> {
  const [, scheme, place = '', query = ''] = /^(\w+):\/\/([^?]*)(.*)$/.exec(url) ?? [];
  if (scheme === 'file') {
    const root = resolve(context.cwd, dir, place.replace(/^~(?=\/|$)/, homedir));
    return (stack) => diskLockFolder(join(root, '.pulumi/locks', stack));
  }
  if (scheme !== 's3' || query.includes('endpoint=')) return undefined;
  const [{ openBucket }, { bucketLockFolder }] = await Promise.all([
    import('./s3/connection.js'),
    import('./s3/lock-folder.js'),
  ]);
  const [bucket = '', ...prefix] = place.split('/').filter(Boolean);
  return (stack) =>
    bucketLockFolder(openBucket(bucket, context), [...prefix, '.pulumi/locks', stack, ''].join('/'));
}

/** Throws `state-locked` if an update holds the stack. Not every version of `stack import` looks for itself. */
async function refuseHeldLock(
  location: StackRef & { readonly stack: string },
  project: string | undefined,
  context: StoreContext,
): Promise<void> {
  const { dir, stack } = location;
  const options = { cwd: context.cwd, env: context.env };
  const backend = await runPulumi({ ...location, stack: undefined }, ['whoami', '--json'], options);
  const locks = await locksOf(textOf(parseFields(backend.toString()).url) ?? '', dir, context);
  if (!locks) {
    const busy = (await listStacks(location, options)).filter((summary) => summary.busy);
    if (busy.some(({ name }) => `/${stack}`.endsWith(`/${name}`)))
      throw stackLocked(lockedStack(location), 'an update in progress');
    return;
  }

  const name = stack.slice(stack.lastIndexOf('/') + 1);
  for (const layout of [name, ...(project === undefined ? [] : [`organization/${project}/${name}`])])
    await refuseVisibleLock({ ...lockedStack(location), folder: locks(layout) });
}

/** The innermost names of what a preview's step changes. The retry of a failed update has none. */
function differingIn({ detailedDiff, diffReasons }: Fields): string[] {
  const paths = Object.keys(fieldsOf(detailedDiff));
  return paths.length > 0 ? paths.map((path) => path.replace(/^.*\./, '')) : stringsOf(diffReasons);
}

type PulumiCliLocation = Extract<Location, { type: 'pulumi-cli' }>;

/** The little of an export that decides whether it may be imported. */
interface Envelope {
  readonly secretsProvider: Fields;
  readonly hasPendingOperations: boolean;
  readonly project: string | undefined;
}

function envelopeOf(bytes: Buffer): Envelope {
  const deployment = fieldsOf(parseFields(bytes.toString()).deployment);
  return {
    secretsProvider: fieldsOf(deployment.secrets_providers),
    hasPendingOperations: Object.keys(fieldsOf(deployment.pending_operations)).length > 0,
    project: parseUrn(textOf(fieldsOf(fieldsOf(deployment.resources)[0]).urn) ?? '').project || undefined,
  };
}

async function checkImportable(
  location: PulumiCliLocation,
  envelope: Envelope,
  context: StoreContext,
): Promise<void> {
  const { stack } = location;
  // First, since a running update has pending operations too.
  await refuseHeldLock(location, envelope.project, context);
  if (envelope.hasPendingOperations) {
    throw new SchedfixError(
      'pending-operations',
      `The stack ${stack} has pending operations, which an import would discard. Settle them with: ` +
        stackCommand(location, 'refresh'),
    );
  }
  const env = overProcessEnv(context.env);
  const passphrase = env.PULUMI_CONFIG_PASSPHRASE ?? env.PULUMI_CONFIG_PASSPHRASE_FILE;
  if (envelope.secretsProvider.type === 'passphrase' && passphrase === undefined)
    throw missingPassphrase(stack, 'not set');
}

/**
 * A stack behind `stack export` and `stack import`, which keep secrets encrypted and use no file.
 * No lock spans the two, and an import encrypts each secret afresh, so it reads back as other bytes.
 */
export function pulumiCliStore(location: PulumiCliLocation, context: StoreContext): StoreParts {
  const { cwd, signal, env } = context;
  const source = stackSource(location);
  const exportStack = (options: { signal?: AbortSignal } = {}): Promise<Buffer> =>
    runPulumi(location, ['stack', 'export'], { cwd, env, ...options });

  return {
    read: async () => ({ bytes: await exportStack({ signal }) }),
    checkIdle: ({ lineage }) => refuseHeldLock(location, lineage?.split('/')[0], context),
    async pending(urns, _inputs, _detailed, removed = []) {
      if (location.inlineProject !== undefined)
        throw new SchedfixError(
          'usage',
          'An inline program exists only in the process that made it. Call its own preview().',
        );
      // A program can print any secret, so what a failed preview says is not repeated.
      const failure = new SchedfixError(
        'verification-failed',
        `"pulumi preview" failed, so nothing was verified. To see why: ${stackCommand(location, 'preview')}`,
      );
      // Pulumi refuses a target that does not exist, unless that target is a pattern.
      const targets = urns.map((urn) => `--target=${urn}${removed.includes(urn) ? '*' : ''}`);
      const args = ['preview', '--json', ...targets];
      const output = await runPulumi(location, args, {
        cwd,
        signal,
        env: { ...env, PULUMI_ENABLE_STREAMING_JSON_PREVIEW: undefined },
      }).catch((error: unknown) => {
        throw toProblem(error).code === 'tool-failed' ? failure : error;
      });
      const { steps, changeSummary } = parseFields(output.toString());
      if (changeSummary === undefined) throw failure;
      const changing = Object.values(fieldsOf(steps))
        .map(fieldsOf)
        .filter(({ op }) => !['same', 'read', 'refresh'].includes(String(op)));
      return urns.flatMap((address) => {
        const step = changing.find(({ urn }) => urn === address);
        return step ? { address, attributes: step.op === 'update' ? differingIn(step) : undefined } : [];
      });
    },
    async lock() {
      // What would stop the import should stop the run before it writes anywhere else.
      const envelope = envelopeOf(await exportStack({ signal }));
      await checkImportable(location, envelope, context);
      // Like an import, this needs the right passphrase or key. It prints no secret, and writes nothing.
      if (envelope.secretsProvider.type !== undefined)
        await runPulumi(location, ['stack', 'output', '--json'], { cwd, env, signal });
      let known: Buffer | undefined;
      return {
        async read() {
          known = await exportStack();
          return { bytes: known };
        },
        async replace(bytes) {
          if (!known) throw stateChanged(source);
          const before = envelopeOf(known);
          if (!isDeepStrictEqual(envelopeOf(bytes).secretsProvider, before.secretsProvider)) {
            throw new SchedfixError(
              'state-changed',
              `${source} has another secrets provider than the state to be imported, so nothing was written to it.`,
            );
          }
          await checkImportable(location, before, context);
          if (!known.equals(await exportStack())) throw stateChanged(source);
          known = undefined;
          await runPulumi(location, ['stack', 'import'], { cwd, env, input: bytes });
        },
      };
    },
  };
}
