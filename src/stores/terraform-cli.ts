import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { SchedfixError } from '../model/errors.js';
import type { Location } from '../model/location.js';
import { compareText, didYouMean } from '../model/text.js';
import { fieldsOf, listOf, parseFields, textOf, type Fields } from '../state/json/values.js';
import { isMarkedTorn, tornState } from '../state/torn.js';
import { stateChanged } from './refusals.js';
import type { ToolOptions } from './run-tool.js';
import type { Snapshot, StoreContext, StoreParts } from './store.js';
import {
  mayBeEncrypted,
  readBackend,
  selectedWorkspace,
  setsEncryptionVariable,
  storedHead,
} from './terraform/folder.js';
import { listWorkspaces, plannedAddresses, runTerraform, updatedAttributes } from './terraform/run.js';

// The text that `state pull` prints.

function sorted(list: readonly unknown[]): unknown[] {
  return list
    .map((item) => ({ item, text: JSON.stringify(item) }))
    .sort((left, right) => compareText(left.text, right.text))
    .map(({ item }) => item);
}

/** Terraform prints `check_results`, the last key, in a new order each time. A plan needs the same bytes. */
export function withStableChecks(state: Buffer): Buffer {
  const start = state.lastIndexOf('"check_results":');
  if (start === -1) return state;
  const tail = state.toString('utf8', start);
  const rest = parseFields(`{${tail}`);
  if (!Array.isArray(rest.check_results) || Object.keys(rest).length > 1) return state;

  const checks = rest.check_results
    .map(fieldsOf)
    .map((check) => (Array.isArray(check.objects) ? { ...check, objects: sorted(check.objects) } : check));
  const text = JSON.stringify({ check_results: sorted(checks) }, null, tail.trimEnd().includes('\n') ? 2 : 0);
  return Buffer.concat([state.subarray(0, start), Buffer.from(`${text.slice(1).trimStart()}\n`)]);
}

/** The tool sorts a resource that was put back among its new neighbours. */
function inOneOrder(resources: unknown): unknown[] {
  return sorted(
    listOf(resources)
      .map(fieldsOf)
      .map((resource) => ({ ...resource, instances: sorted(listOf(resource.instances)) })),
  );
}

/** Whether two states differ in no more than the tool changes on a push: layout, order, serial and its own version. */
export function sameContent(left: Buffer, right: Buffer): boolean {
  if (left.equals(right)) return true;
  const content = (state: Buffer): Fields => ({
    ...parseFields(withStableChecks(state).toString()),
    serial: null,
    terraform_version: null,
  });
  const reordered = (state: Fields): Fields => ({ ...state, resources: inOneOrder(state.resources) });
  const [one, other] = [content(left), content(right)];
  return isDeepStrictEqual(one, other) || isDeepStrictEqual(reordered(one), reordered(other));
}

/** The format and the writer that the first bytes of a state name, in words. */
function versionsOf(head: Buffer): string | undefined {
  const [, format, tool] =
    /^\s*\{\s*"version":\s*(\d+),\s*"terraform_version":\s*"([\w.+-]+)"/.exec(
      head.toString('utf8', 0, 200),
    ) ?? [];
  return format && tool && `version ${tool} (format ${format})`;
}

type TerraformCliLocation = Extract<Location, { type: 'terraform-cli' }>;

type Encryption = Pick<Snapshot, 'encrypted' | 'kmsKey'>;

/** The key that the `s3` or `gcs` backend was initialised with. A bucket's default key does not show there. */
async function backendEncryption(dir: string): Promise<Encryption> {
  const { kms_key_id, sse_customer_key, kms_encryption_key, encryption_key } =
    (await readBackend(dir))?.config ?? {};
  const SSEKMSKeyId = textOf(kms_key_id);
  if (SSEKMSKeyId) return { encrypted: true, kmsKey: { ServerSideEncryption: 'aws:kms', SSEKMSKeyId } };
  return { encrypted: [sse_customer_key, kms_encryption_key, encryption_key].some(Boolean) };
}

/** What stays the same from one pull to the next. */
interface PullSetup {
  readonly env: NodeJS.ProcessEnv;
  readonly encryption: Encryption;
  /** The first bytes of the state's file, where the backend is the local disk. */
  readonly head: () => Promise<Buffer | undefined>;
}

/** Most backends create a workspace on being asked for its state, and a scan must create nothing. */
async function requireWorkspace(
  location: TerraformCliLocation,
  workspace: string,
  options: ToolOptions,
): Promise<void> {
  const names = await listWorkspaces(location, options);
  if (names.includes(workspace)) return;
  throw new SchedfixError(
    'not-found',
    `${location.dir} has no workspace "${workspace}".${didYouMean(workspace, names) || ` It has: ${names.join(', ')}.`}`,
  );
}

/** Where the tool really runs: Terragrunt copies each unit into a cache. `undefined` if it does not say. */
async function workingDir(location: TerraformCliLocation, options: ToolOptions): Promise<string | undefined> {
  if (location.tool !== 'terragrunt') return resolve(options.cwd, location.dir);
  const info = await runTerraform(location, ['info', 'print'], options).catch(() => '');
  return textOf(parseFields(info.toString()).working_dir);
}

async function prepare(location: TerraformCliLocation, options: ToolOptions): Promise<PullSetup> {
  const dir = await workingDir(location, options);
  const selected = await selectedWorkspace(dir ?? resolve(options.cwd, location.dir), options.env);
  const workspace = location.workspace ?? selected;
  if (workspace !== 'default') await requireWorkspace(location, workspace, options);
  const viaUnit =
    location.tool === 'terragrunt' && (await setsEncryptionVariable(resolve(options.cwd, location.dir)));
  const isToolEncrypted = dir === undefined || viaUnit || (await mayBeEncrypted(dir, options.env));
  return {
    // The variable leaves the user's selection alone. HCP Terraform refuses it beside a fixed name.
    env: { ...options.env, ...(workspace !== selected && { TF_WORKSPACE: workspace }) },
    encryption: isToolEncrypted ? { encrypted: true } : await backendEncryption(dir),
    head: async () => (dir === undefined ? undefined : storedHead(dir, workspace)),
  };
}

/** A state behind `state pull` and `state push`. The tool locks for the push alone, and checks the serial. */
export function terraformCliStore(location: TerraformCliLocation, context: StoreContext): StoreParts {
  const { cwd, signal } = context;
  const source = `${location.tool}:${location.dir}`;
  let preparing: Promise<PullSetup> | undefined;
  const setup = (): Promise<PullSetup> =>
    (preparing ??= prepare(location, { cwd, signal, env: context.env }));

  async function pull(options: { signal?: AbortSignal } = {}): Promise<Snapshot> {
    const { env, encryption, head } = await setup();
    const start = await head();
    // The tool would only call the file malformed, which invites correcting the mark by hand.
    if (start && isMarkedTorn(start)) throw tornState(`The state file of ${source}`);
    const output = await runTerraform(location, ['state', 'pull'], { cwd, env, ...options });
    const bytes =
      output.length <= 2 && output.toString().trim() === '' ? Buffer.alloc(0) : withStableChecks(output);
    const [stored, pulled] = [start && versionsOf(start), versionsOf(bytes)];
    if (!stored || !pulled || stored === pulled) return { bytes, ...encryption };
    const message = `This state was written by ${stored}. A repair through ${location.tool} stores it as ${pulled}.`;
    return { bytes, ...encryption, notices: [{ message }] };
  }

  return {
    read: () => pull({ signal }),
    async pending(addresses, inputs, detailed) {
      const flags = inputs.map((input) =>
        'file' in input ? `-var-file=${resolve(cwd, input.file)}` : `-var=${input.name}=${input.value}`,
      );
      const args = [...flags, ...addresses.map((address) => `-target=${address}`)];
      const options = { cwd, signal, env: (await setup()).env };
      const planned = await plannedAddresses(location, args, options);
      const changing = addresses.filter((address) => planned.includes(address));
      const updates = changing.some((address) => detailed.includes(address))
        ? await updatedAttributes(location, args, options)
        : undefined;
      return changing.map((address) => ({ address, attributes: updates?.get(address) }));
    },
    async lock() {
      const { env } = await setup();
      let known: Buffer | undefined;
      return {
        async read() {
          const snapshot = await pull();
          known = snapshot.bytes;
          return snapshot;
        },
        async replace(bytes) {
          if (!known?.equals((await pull()).bytes)) throw stateChanged(source);
          const push = runTerraform(location, ['state', 'push', '-'], { cwd, env, input: bytes });
          const failure = await push.then(
            () => undefined,
            (error: unknown) => ({ error }),
          );
          // Read back even after a failure: the write may have landed before the connection was lost.
          const stored = (await pull()).bytes;
          const landed = sameContent(stored, bytes) && !(failure && stored.equals(known));
          if (landed) known = stored;
          else if (failure) throw failure.error;
          else
            throw new SchedfixError(
              'verification-failed',
              `${source} accepted the push, but now holds something else. Another run may have written since: scan it again.`,
            );
        },
      };
    },
  };
}
