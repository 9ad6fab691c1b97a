import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import type { FakeAws } from '../../../fake-aws/index.js';
import { cli, startCli } from '../../../support/cli.js';
import { ROOT, scratch } from '../../../support/files.js';
import { run } from '../process.js';
import { TOOLS_PATH } from '../tools.js';
import type { Properties } from './resources.js';

const STAND_INS = {
  'pulumi-language-nodejs': 'language-host.ts',
  'pulumi-language-yaml': 'yaml-host.ts',
  'pulumi-resource-aws': 'provider.ts',
};

const bundles = new Map<string, string>();

async function bundle(source: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(source, import.meta.url))],
    banner: { js: `#!${process.execPath}` },
    bundle: true,
    platform: 'node',
    logLevel: 'error',
    write: false,
  });
  return outputFiles.map(({ text }) => text).join('');
}

/** Puts the stand-ins in `bin`, under the names that the CLI looks for on PATH. */
async function installStandIns(bin: string): Promise<void> {
  for (const [name, source] of Object.entries(STAND_INS)) {
    const code = bundles.get(name) ?? (await bundle(source));
    bundles.set(name, code);
    writeFileSync(join(bin, name), code, { mode: 0o755 });
  }
}

/** A program's resources by name. The input `{ secret: TEXT }` is a secret, and `{ perStack: TEXT }` ends in the stack's name. */
export type Program = Record<string, { type: string; inputs: Properties; options?: Properties }>;

const INDEX = `const pulumi = require('@pulumi/pulumi');
// The package's own index takes seconds to load every service.
const classes = {
  'aws:autoscaling/schedule:Schedule': () => require('@pulumi/aws/autoscaling').Schedule,
  'aws:appautoscaling/scheduledAction:ScheduledAction': () => require('@pulumi/aws/appautoscaling').ScheduledAction,
  'aws:ssm/parameter:Parameter': () => require('@pulumi/aws/ssm').Parameter,
};
for (const [name, { type, inputs, options }] of Object.entries(require('./program.json'))) {
  for (const [key, value] of Object.entries(inputs)) {
    if (value.secret) exports[key] = inputs[key] = pulumi.secret(value.secret);
    if (value.perStack) inputs[key] = value.perStack + pulumi.getStack();
  }
  // A class drops the inputs that it does not know, which the tests use to plant a secret.
  const keepInputs = ({ props, opts }) => ({ props: { ...inputs, ...props }, opts });
  new (classes[type]())(name, inputs, { ...options, transformations: [keepInputs] });
}
`;

export interface StoredResource {
  urn: string;
  inputs: Properties;
  outputs: Properties;
  initErrors?: string[];
}

/** A project named `shop` on a `file://` backend, that lives as long as the running test. */
export async function pulumiProject(aws: FakeAws, program: Program) {
  const root = scratch();
  const folder = (name: string): string => {
    mkdirSync(join(root, name));
    return join(root, name);
  };
  const [dir, backend, bin, tmp] = [folder('shop'), folder('backend'), folder('bin'), folder('tmp')];
  const env = {
    ...aws.env(),
    PATH: [bin, TOOLS_PATH].join(delimiter),
    TMPDIR: tmp,
    PULUMI_HOME: folder('home'),
    PULUMI_BACKEND_URL: `file://${backend}`,
    PULUMI_CONFIG_PASSPHRASE: 'test',
  };
  const write = (name: string, content: string): void => writeFileSync(join(dir, name), content);
  const declare = (resources: Program): void => write('program.json', JSON.stringify(resources));
  const pulumi = (...args: string[]) => run('pulumi', [...args, '--non-interactive'], { cwd: dir, env });
  const checkpointPath = (stack = 'dev'): string => join(backend, `.pulumi/stacks/shop/${stack}.json`);

  await installStandIns(bin);
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  write('Pulumi.yaml', 'name: shop\nruntime: nodejs\n');
  write('index.js', INDEX);
  declare(program);

  return {
    dir,
    backend,
    bin,
    tmp,
    env,
    write,
    declare,
    pulumi,
    checkpointPath,
    up: (...args: string[]) => pulumi('up', '--yes', '--skip-preview', ...args),
    schedfix: (args: string[], more?: NodeJS.ProcessEnv) => cli(args, { cwd: dir, env: { ...env, ...more } }),
    startSchedfix: (args: string[]) => startCli(args, { cwd: dir, env }),
    /** A resource as the backend holds it. */
    stored(name: string, stack?: string): StoredResource | undefined {
      const { checkpoint } = JSON.parse(readFileSync(checkpointPath(stack), 'utf8'));
      // An import writes the key with a capital.
      const { resources } = checkpoint.latest ?? checkpoint.Latest;
      return resources.find(({ urn }: StoredResource) => urn.endsWith(`::${name}`));
    },
  };
}
