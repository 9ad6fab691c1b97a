import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DEFAULT_REGION, type FakeAws } from '../../fake-aws/index.js';
import { cli } from '../../support/cli.js';
import { scratch } from '../../support/files.js';
import { run, start, succeeds } from './process.js';
import { startProviderPool } from './provider-pool.js';
import { providerFile, writeMirror, type Provider } from './providers.js';
import { TOOLS_PATH } from './tools.js';

export interface WorkspaceOptions {
  /** Contents by relative path. They may replace `provider.tf`. */
  files?: Record<string, string>;
  /** A fixture folder to start from. Its `provider.tf` is replaced. */
  fixture?: string;
  tool?: 'terraform' | 'tofu' | 'terragrunt';
  /** `null` writes no `provider.tf`. */
  provider?: Provider | null;
  account?: string;
  region?: string;
  env?: Record<string, string>;
  /** Whether to run `init`. */
  init?: boolean;
}

export type Workspace = Awaited<ReturnType<typeof workspace>>;

/** A Terraform folder that lives as long as the running test, and whose tools reach only `aws`. */
export async function workspace(aws: FakeAws, options: WorkspaceOptions = {}) {
  const { files = {}, tool = 'terraform', provider = '6.46', region = DEFAULT_REGION, init = true } = options;
  const dir = scratch(options.fixture);
  const env = {
    ...aws.env(options.account),
    AWS_REGION: region,
    PATH: TOOLS_PATH,
    TF_CLI_CONFIG_FILE: writeMirror(scratch()),
    TF_IN_AUTOMATION: '1',
    TF_INPUT: '0',
    TG_NON_INTERACTIVE: 'true',
    TG_NO_COLOR: 'true',
    ...(await startProviderPool()),
    ...options.env,
  };

  const write = (path: string, content: string): void => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  };
  const read = (path: string): string => readFileSync(join(dir, path), 'utf8');
  const runTool = (...args: string[]) => run(tool, args, { cwd: dir, env });

  if (provider) write('provider.tf', providerFile(provider, region));
  for (const [path, content] of Object.entries(files)) write(path, content);
  if (init) await succeeds(runTool('init', '-no-color'));

  return {
    dir,
    /** For any process that works on this folder, schedfix included. */
    env,
    write,
    read,
    /** Replaces the first `from` in a file, which must hold it. */
    edit(path: string, from: string, to: string): void {
      const text = read(path);
      if (!text.includes(from)) throw new Error(`${path} does not contain ${from}`);
      write(
        path,
        text.replace(from, () => to),
      );
    },
    run: runTool,
    /** The built CLI, in this folder. */
    schedfix: (...args: string[]) => cli(args, { cwd: dir, env }),
    start: (...args: string[]) => start(tool, args, { cwd: dir, env }),
    apply: (...args: string[]) => runTool('apply', '-auto-approve', '-no-color', ...args),
    /** Exits 0 for no changes, 2 for some, and 1 on an error. */
    plan: (...args: string[]) => runTool('plan', '-detailed-exitcode', '-no-color', ...args),
  };
}

/** An `s3` backend block on `aws`, with the lock file unless it is turned off. */
export function s3Backend(
  aws: FakeAws,
  backend: { bucket: string; key: string; lockFile?: boolean; lockTable?: string },
): string {
  const { bucket, key, lockFile = true, lockTable } = backend;
  const endpoints = ['s3', 'dynamodb', 'sts', 'iam'].map((service) => `${service} = "${aws.url}"`);
  return `terraform {
  backend "s3" {
    bucket                      = ${JSON.stringify(bucket)}
    key                         = ${JSON.stringify(key)}
    region                      = "${DEFAULT_REGION}"
    use_lockfile                = ${lockFile}
    dynamodb_table              = ${JSON.stringify(lockTable ?? null)}
    use_path_style              = true
    skip_credentials_validation = true
    skip_metadata_api_check     = true
    skip_requesting_account_id  = true
    endpoints                   = { ${endpoints.join(', ')} }
  }
}
`;
}
