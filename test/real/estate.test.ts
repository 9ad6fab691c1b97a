// A repository as a company keeps it, made by the real tools, with its S3 backend on moto.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { init, isComplete, scan } from '../../src/index.js';
import { runTool } from '../../src/stores/run-tool.js';
import { tree } from '../stores/tree.js';
import { fixture, scratch } from '../support/files.js';
import { startMoto } from './support/moto.js';
import { createBackend } from './support/s3-backend.js';
import { TOOLS_PATH } from './support/tools.js';

const MAIN = 'resource "terraform_data" "a" { input = terraform.workspace }\n';

const FILES = {
  'shop/main.tf': `${MAIN}terraform {
    backend "s3" {
      bucket         = "states"
      key            = "shop.tfstate"
      region         = "us-east-1"
      dynamodb_table = "locks"
      use_path_style = true
    }
  }`,
  'shop/env/dev.tfvars': '',
  'shop/env/prod.tfvars': '',
  'modules/web/main.tf': MAIN,
  'live/web/terragrunt.hcl': `terraform { source = "../../modules/web" }
  remote_state {
    backend  = "local"
    generate = { path = "backend.tf", if_exists = "overwrite" }
    config   = { path = "\${get_terragrunt_dir()}/../../states/web.tfstate" }
  }`,
  'api/Pulumi.yaml': readFileSync(fixture('pulumi/Pulumi.yaml')),
  'api/Pulumi.dev.yaml': readFileSync(fixture('pulumi/Pulumi.dev.yaml')),
};

test('init and scan read every state of a fresh checkout, each once', async () => {
  const moto = await startMoto();
  onTestFinished(moto.close);
  const cwd = tree(FILES);
  const env = {
    PATH: TOOLS_PATH,
    AWS_REGION: 'us-east-1',
    AWS_ENDPOINT_URL: moto.url,
    PULUMI_HOME: scratch(),
    PULUMI_BACKEND_URL: `file://${cwd}`,
    PULUMI_CONFIG_PASSPHRASE: 'test',
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const run = async (dir, command, input?) => {
    const [tool, ...args] = command.split(' ');
    const { ok, stderr } = await runTool(tool, args, { cwd: join(cwd, dir), input });
    expect(ok, stderr).toBe(true);
  };
  const read = async (options) => {
    const result = await scan({ cwd, offline: true, strict: true, ...options });
    const sources = result.states.map(({ source, error }) => error?.message ?? source);
    return {
      sources,
      unread: result.coverage.unread.map(({ path, name }) => name ?? path),
      isComplete: isComplete(result),
    };
  };

  await createBackend({ endpoint: moto.url }, 'states', 'locks');
  await run('shop', 'terraform init');
  for (const workspace of ['dev', 'prod']) {
    await run('shop', `terraform workspace new ${workspace}`);
    await run('shop', 'terraform apply -auto-approve');
  }
  await run('live/web', 'terragrunt apply -auto-approve --non-interactive');
  await run('api', 'pulumi stack init dev');
  await run('api', 'pulumi stack import', readFileSync(fixture('pulumi/export-v3.json')));

  expect((await read({ targets: ['terraform:shop'] })).unread).toEqual(['default', 'dev']);
  expect(await read({ targets: ['terraform:sh*'], workspaces: 'all' })).toEqual({
    sources: ['terraform:shop#dev', 'terraform:shop#prod'],
    unread: [],
    isComplete: true,
  });

  rmSync(join(cwd, 'shop/.terraform'), { recursive: true });
  expect(await read({})).toMatchObject({ unread: ['live/web', 'shop'], isComplete: false });
  expect((await init({ cwd })).setUp).toEqual([]);
  expect(await read({})).toEqual({
    sources: [
      'pulumi:api#dev',
      's3://states/env:/dev/shop.tfstate',
      's3://states/env:/prod/shop.tfstate',
      'terragrunt:live/web',
    ],
    unread: [],
    isComplete: true,
  });
});
