import { spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import {
  GetObjectCommand,
  GetObjectTaggingCommand,
  ListObjectsV2Command,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import { afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { openStore } from '../../src/stores/open.js';
import { runTool } from '../../src/stores/run-tool.js';
import { coded, contextIn, hold, request, rewrite, storeContract, statesOf } from '../stores/contract.js';
import { CHECKPOINT, filesIn, pulumiEdits, TERRAFORM_STATE, terraformEdits } from '../stores/states.js';
import { tree } from '../stores/tree.js';
import { fixture, scratch } from '../support/files.js';
import { startMoto, type Moto } from './support/moto.js';
import { createBackend } from './support/s3-backend.js';
import { TOOLS_PATH } from './support/tools.js';

let moto: Moto;
beforeAll(async () => {
  moto = await startMoto();
  return moto.close;
});
beforeEach(() => {
  vi.stubEnv('PATH', TOOLS_PATH);
  vi.stubEnv('AWS_ENDPOINT_URL', moto.url);
});
afterEach(() => vi.unstubAllEnvs());

async function run(cwd, command, input?) {
  const [tool, ...args] = command.split(' ');
  const { ok, stdout, stderr } = await runTool(tool, args, { cwd, input });
  if (!ok) throw new Error(`${command}: ${stderr}`);
  return stdout.toString();
}

async function only(cwd, target) {
  const context = contextIn(cwd);
  const found = await statesOf([{ target }], context);
  expect(found).toMatchObject([{ location: {} }]);
  return { context, location: found[0].location, store: openStore(found[0].location, context) };
}

const MAIN = 'resource "terraform_data" "a" { input = "plaintext-canary" }\noutput "o" { value = "first" }\n';
// The fewest iterations that OpenTofu accepts, since each command derives its keys again.
const ENCRYPTION = readFileSync(fixture('terraform/tofu-encrypted-aws6.46/encryption.tf'), 'utf8').replace(
  'passphrase =',
  'iterations = 200000\npassphrase =',
);
const mark = (text) => (bytes) => terraformEdits.edit(bytes, text);

async function behindCli(tool, dir, target, statePath) {
  return {
    ...(await only(dir, target)),
    ...terraformEdits,
    dir,
    rival: (bytes) => run(join(dir, target.split(':')[1]), `${tool} state push -`, bytes),
    footprint: () => readFileSync(join(dir, statePath), 'latin1'),
  };
}

const withTerraform = () =>
  behindCli('terraform', scratch('terraform/bytes-terraform'), 'terraform:.', 'terraform.tfstate');

async function withEncryptedTofu() {
  const dir = tree({ 'main.tf': MAIN, 'encryption.tf': ENCRYPTION });
  await run(dir, 'tofu apply -auto-approve');
  return behindCli('tofu', dir, 'tofu:.', 'terraform.tfstate');
}

function terragruntTree(more = {}) {
  return tree({
    'module/main.tf': MAIN,
    'live/root.hcl': `remote_state {
      backend  = "local"
      generate = { path = "backend.tf", if_exists = "overwrite" }
      config   = { path = "\${get_parent_terragrunt_dir()}/../terraform.tfstate" }
    }
    terraform { source = "\${get_parent_terragrunt_dir()}/../module" }`,
    'live/app/terragrunt.hcl': 'include "root" { path = find_in_parent_folders("root.hcl") }',
    'terraform.tfstate': TERRAFORM_STATE,
    ...more,
  });
}

async function withPulumi() {
  const [dir, backend] = [scratch(), scratch()];
  for (const name of ['Pulumi.yaml', 'Pulumi.dev.yaml']) cpSync(fixture(`pulumi/${name}`), join(dir, name));
  vi.stubEnv('PULUMI_HOME', scratch());
  vi.stubEnv('PULUMI_BACKEND_URL', `file://${backend}`);
  vi.stubEnv('PULUMI_CONFIG_PASSPHRASE', 'test');
  const rival = (bytes) => run(dir, 'pulumi stack import', bytes);
  await run(dir, 'pulumi stack init dev');
  await rival(readFileSync(fixture('pulumi/export-v3.json')));
  return {
    ...(await only(dir, 'pulumi:.')),
    ...pulumiEdits,
    dir,
    backend,
    rival,
    footprint: () => [filesIn(backend), filesIn(dir)],
  };
}

async function onMoto({
  key = 'terraform.tfstate',
  bytes = TERRAFORM_STATE,
  table = false,
  attributes = {},
} = {}) {
  const name = `states-${randomUUID()}`;
  const config = { endpoint: moto.url, region: 'us-east-1' };
  const { s3, dynamodb } = await createBackend(config, name, name);
  const rival = async (Body) => {
    await s3.send(new PutObjectCommand({ Bucket: name, Key: key, Body, ...attributes }));
    const Item = {
      LockID: { S: `${name}/${key}-md5` },
      Digest: { S: createHash('md5').update(Body).digest('hex') },
    };
    if (table) await dynamodb.send(new PutItemCommand({ TableName: name, Item }));
  };
  await rival(bytes);
  const footprint = async () => [
    (await s3.send(new ListObjectsV2Command({ Bucket: name }))).Contents,
    (await dynamodb.send(new ScanCommand({ TableName: name }))).Items,
  ];
  const [location, context] = [
    { type: 's3', bucket: name, key, lockTable: table && name } as const,
    contextIn('/'),
  ];
  return { name, s3, location, context, store: openStore(location, context), rival, footprint };
}

/** A folder that real Terraform has initialised against a bucket on moto. */
async function initialisedFor(bucket, locking) {
  const backend = `terraform {\n backend "s3" {\n bucket = "${bucket}"\n key = "terraform.tfstate"\n region = "us-east-1"\n use_path_style = true\n skip_metadata_api_check = true\n ${locking}\n }\n}\n`;
  const dir = tree({ 'main.tf': MAIN, 'backend.tf': backend });
  await run(dir, 'terraform init');
  return dir;
}

/** Starts a real apply, and returns once it holds the lock and is waiting for a yes. */
async function applyInProgress(cwd) {
  const apply = spawn('terraform', ['apply'], { cwd });
  const ended = new Promise((resolve) => apply.on('close', resolve));
  onTestFinished(async () => void (apply.stdin.end(), await ended));
  let output = '';
  apply.stdout.on('data', (text) => (output += text));
  await vi.waitUntil(() => output.includes('Enter a value'), 60_000);
}

storeContract('terraform state pull and push', withTerraform, { exclusive: false });
storeContract('an encrypted OpenTofu state', withEncryptedTofu, { exclusive: false });
storeContract(
  'a Terragrunt unit',
  () => behindCli('terragrunt', terragruntTree(), 'terragrunt:live/app', 'terraform.tfstate'),
  { exclusive: false },
);
storeContract('pulumi stack export and import', withPulumi, { exclusive: false });
storeContract('S3 on moto', async () => ({ ...(await onMoto()), ...terraformEdits }));
storeContract('S3 on moto, with a lock table', async () => ({
  ...(await onMoto({ table: true })),
  ...terraformEdits,
}));
storeContract('a Pulumi backend on moto', async () => ({
  ...(await onMoto({ key: '.pulumi/stacks/shop/dev.json', bytes: CHECKPOINT })),
  ...pulumiEdits,
}));

describe('a local state and real Terraform', () => {
  it.each(['terraform', 'tofu'])(
    'our lock stops %s, even after the file was opened and closed again',
    async (tool) => {
      const dir = tree({ 'main.tf': MAIN, 'terraform.tfstate': TERRAFORM_STATE });
      const { store } = await only(dir, '.');
      const ours = request();
      await hold(store, ours);
      await store.read();
      await expect(run(dir, `${tool} plan`)).rejects.toThrow(ours.id);
    },
  );

  it('a running apply stops a write to the file, and a push', async () => {
    const dir = tree({ 'main.tf': MAIN, 'terraform.tfstate': TERRAFORM_STATE });
    await applyInProgress(dir);
    for (const target of ['.', 'terraform:.'])
      await expect(rewrite((await only(dir, target)).store, mark('ours'))).rejects.toMatchObject(
        coded('state-locked', '@', '(apply, since'),
      );
    expect(readFileSync(join(dir, 'terraform.tfstate'))).toEqual(TERRAFORM_STATE);
  });
});

describe.each(['use_lockfile', 'dynamodb_table'])('an S3 state under %s and real Terraform', (kind) => {
  it('each side is stopped by the lock of the other, and Terraform accepts our write', async () => {
    const table = kind === 'dynamodb_table';
    const { name, store } = await onMoto({ table });
    const dir = await initialisedFor(name, `${kind} = ${table ? `"${name}"` : true}`);

    const ours = request();
    const locked = await store.lock(ours);
    await expect(run(dir, 'terraform plan')).rejects.toThrow(ours.id);
    await locked.replace(mark('ours')((await locked.read()).bytes));
    await locked.release();
    expect(await run(dir, 'terraform output -raw o')).toContain('mark-ours');

    await applyInProgress(dir);
    await expect(store.lock(request())).rejects.toMatchObject(
      coded('state-locked', '(apply, since', 'force-unlock'),
    );
  });
});

it('an object on moto keeps its encryption, tags and metadata', async () => {
  const kept = {
    ServerSideEncryption: 'aws:kms',
    SSEKMSKeyId: 'key',
    ContentType: 'application/json',
    Metadata: { by: 'ci' },
  };
  const { name, s3, store } = await onMoto({ attributes: { ...kept, Tagging: 'team=a%20b' } });
  await rewrite(store, mark('ours'));
  const object = { Bucket: name, Key: 'terraform.tfstate' };
  expect(await s3.send(new GetObjectCommand(object))).toMatchObject(kept);
  expect((await s3.send(new GetObjectTaggingCommand(object))).TagSet).toEqual([
    { Key: 'team', Value: 'a b' },
  ]);
});

describe('state pull and push', () => {
  it('reach a workspace without selecting it, and create none', async () => {
    const dir = tree({ 'main.tf': MAIN, 'terraform.tfstate.d/staging/terraform.tfstate': TERRAFORM_STATE });
    await rewrite((await only(dir, 'terraform:.#staging')).store, mark('ours'));
    expect(
      terraformEdits.markOf(readFileSync(join(dir, 'terraform.tfstate.d/staging/terraform.tfstate'))),
    ).toBe('ours');
    expect(await run(dir, 'terraform workspace show')).toContain('default');

    await expect((await only(dir, 'terraform:.#stagign')).store.read()).rejects.toMatchObject(
      coded('not-found', 'Did you mean staging?'),
    );
    expect(existsSync(join(dir, 'terraform.tfstate.d/stagign'))).toBe(false);
    expect((await (await only(dir, 'terraform:.')).store.read()).bytes).toHaveLength(0);
  });

  it('are never forced, whatever TF_CLI_ARGS says', async () => {
    const { store, footprint } = await withTerraform();
    const before = footprint();
    vi.stubEnv('TF_CLI_ARGS_state_push', '-force');
    const sameSerial = (bytes) => Buffer.from(bytes.toString().replace('"a\\u003cb"', '"other"'));
    await expect(rewrite(store, sameSerial)).rejects.toMatchObject(coded('state-changed'));
    expect(footprint()).toBe(before);
  });

  it('give a notice of an upgrade, and the same bytes each time', async () => {
    const old = readFileSync(fixture('terraform/sizes-tf0.11.14-aws2.70.0/terraform.tfstate'));
    const { store } = await only(tree({ 'main.tf': '', 'terraform.tfstate': old }), 'terraform:.');
    const snapshot = await store.read();
    expect(snapshot).toMatchObject({
      encrypted: false,
      notices: [{ message: expect.stringMatching(/0\.11\.14 \(format 3\).*\(format 4\)/) }],
    });
    expect((await store.read()).bytes).toEqual(snapshot.bytes);
  });

  it('say when a folder needs init', async () => {
    const { store } = await only(tree({ 'main.tf': 'terraform {\n backend "s3" {}\n}' }), 'terraform:.');
    await expect(store.read()).rejects.toMatchObject(coded('tool-failed', 'terraform init'));
  });

  it("keep an encrypted state's plaintext off the disk, and out of errors", async () => {
    const { dir, store } = await withEncryptedTofu();
    const temporary = scratch();
    vi.stubEnv('TMPDIR', temporary);
    vi.stubEnv('TF_LOG', 'trace');
    vi.stubEnv('TF_LOG_PATH', join(dir, 'trace.log'));
    const { bytes, encrypted } = await store.read();
    expect([bytes.includes('plaintext-canary'), encrypted]).toEqual([true, true]);
    await rewrite(store, mark('ours'));
    const written = { ...filesIn(dir), ...filesIn(temporary) };
    delete written['main.tf'];
    expect(Object.keys(written).sort()).toEqual([
      'encryption.tf',
      'terraform.tfstate',
      'terraform.tfstate.backup',
    ]);
    expect(JSON.stringify(written)).not.toMatch(/plaintext-canary|mark-ours/);

    writeFileSync(join(dir, 'encryption.tf'), ENCRYPTION.replace('passphrase =', 'password ='));
    const error = await store.read().catch((thrown) => thrown);
    expect(error.code).toBe('tool-failed');
    expect(error.message).not.toContain('fixture-passphrase');
  });

  it("find a Terragrunt unit's module through an include, its workspace, and its encryption", async () => {
    const plain = terragruntTree();
    expect(await statesOf([{ target: 'terragrunt:.' }], contextIn(plain))).toMatchObject([
      { source: 'terragrunt:live/app', configDir: 'module' },
    ]);
    expect((await (await only(plain, 'terragrunt:.')).store.read()).encrypted).toBe(false);
    await expect((await only(plain, 'terragrunt:live/app#qa')).store.read()).rejects.toMatchObject(
      coded('not-found', 'It has: default.'),
    );

    const encrypted = terragruntTree({ 'module/encryption.tf': ENCRYPTION });
    expect((await (await only(encrypted, 'terragrunt:.')).store.read()).encrypted).toBe(true);
  });
});

describe('the Pulumi CLI', () => {
  const markStack = (bytes) => pulumiEdits.edit(bytes, 'ours');

  it('gives the selected stack or all, and says when there is none', async () => {
    const { dir, context, store } = await withPulumi();
    await run(dir, 'pulumi stack init prod');
    const sources = async (more) =>
      (await statesOf([{ target: 'pulumi:.', ...more }], context)).map(
        ({ source, error }) => error?.message ?? source,
      );
    await rewrite(store, markStack);
    expect(await sources({})).toEqual(['pulumi:.#prod']);
    expect(await sources({ stacks: 'all' })).toEqual(['pulumi:.#dev', 'pulumi:.#prod']);
    await run(dir, 'pulumi stack unselect');
    expect(await sources({})).toEqual([expect.stringContaining('--stack with one of: dev, prod')]);
    await expect((await only(dir, 'pulumi:.#qa')).store.read()).rejects.toMatchObject(
      coded('not-found', 'no stack qa'),
    );
    rmSync(join(dir, 'Pulumi.yaml'));
    expect(await sources({})).toEqual([expect.stringContaining('not a Pulumi project')]);
  });

  it('scans without the passphrase, and writes only with the right one', async () => {
    const { store, footprint } = await withPulumi();
    const before = footprint();
    vi.stubEnv('PULUMI_CONFIG_PASSPHRASE', undefined);
    expect((await store.read()).bytes.toString()).not.toContain('"plaintext"');
    await expect(store.lock(request())).rejects.toMatchObject(coded('missing-passphrase', 'not set'));
    vi.stubEnv('PULUMI_CONFIG_PASSPHRASE', 'another');
    await expect(rewrite(store, markStack)).rejects.toMatchObject(coded('missing-passphrase', 'wrong'));
    expect(footprint()).toEqual(before);
  });

  it('is stopped by our lock on the checkpoint, and reads what we wrote under it', async () => {
    const { dir, backend, store, rival } = await withPulumi();
    const locked = await hold((await only(backend, '.')).store);
    await expect(rival((await store.read()).bytes)).rejects.toThrow(`pid ${process.pid}`);
    await expect(store.lock(request())).rejects.toMatchObject(coded('state-locked', 'pulumi cancel'));
    await locked.replace(markStack((await locked.read()).bytes));
    await locked.release();
    expect(await run(dir, 'pulumi stack output note')).toContain('mark-ours');
  });

  it('is not given a stack with pending operations, or another secrets provider', async () => {
    const { backend, store } = await withPulumi();
    const otherSalt = (bytes) => Buffer.from(bytes.toString().replace('"salt": "v1:x', '"salt": "v1:y'));
    await expect(rewrite(store, otherSalt)).rejects.toMatchObject(coded('state-changed', 'secrets provider'));

    await rewrite((await only(backend, '.')).store, (bytes) => {
      const state = JSON.parse(bytes.toString());
      const latest = state.checkpoint.latest ?? state.checkpoint.Latest;
      latest.pending_operations = [{ type: 'creating', resource: latest.resources[1] }];
      return Buffer.from(JSON.stringify(state));
    });
    await expect(store.lock(request())).rejects.toMatchObject(coded('pending-operations', 'pulumi refresh'));
  });
});
