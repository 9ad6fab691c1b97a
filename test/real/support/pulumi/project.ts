import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { FakeAws } from '../../../fake-aws/index.js';
import { cli, startCli } from '../../../support/cli.js';
import { ROOT, scratch } from '../../../support/files.js';
import { run } from '../process.js';
import { TOOLS_PATH } from '../tools.js';
import type { Properties } from './resources.js';

/** A program's resources by name. The input `{ secret: TEXT }` is a secret, and `{ perStack: TEXT }` ends in the stack's name. */
export type Program = Record<string, { type: string; inputs: Properties; options?: Properties }>;

const INDEX = `const pulumi = require('@pulumi/pulumi');
const aws = require('@pulumi/aws');
const classes = {
  'aws:autoscaling/schedule:Schedule': aws.autoscaling.Schedule,
  'aws:appautoscaling/scheduledAction:ScheduledAction': aws.appautoscaling.ScheduledAction,
  'aws:ssm/parameter:Parameter': aws.ssm.Parameter,
};
for (const [name, { type, inputs, options }] of Object.entries(require('./program.json'))) {
  for (const [key, value] of Object.entries(inputs)) {
    if (value.secret) exports[key] = inputs[key] = pulumi.secret(value.secret);
    if (value.perStack) inputs[key] = value.perStack + pulumi.getStack();
  }
  // A class drops the inputs that it does not know, which the tests use to plant a secret.
  const keepInputs = ({ props, opts }) => ({ props: { ...inputs, ...props }, opts });
  new classes[type](name, inputs, { ...options, transformations: [keepInputs] });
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
    PATH: [bin, process.env.STAND_INS, TOOLS_PATH].join(delimiter),
    TMPDIR: tmp,
    PULUMI_HOME: folder('home'),
    PULUMI_BACKEND_URL: `file://${backend}`,
    PULUMI_CONFIG_PASSPHRASE: 'test',
  };
  const write = (name: string, content: string): void => writeFileSync(join(dir, name), content);
  const declare = (resources: Program): void => write('program.json', JSON.stringify(resources));
  const pulumi = (...args: string[]) => run('pulumi', [...args, '--non-interactive'], { cwd: dir, env });
  const checkpointPath = (stack = 'dev'): string => join(backend, `.pulumi/stacks/shop/${stack}.json`);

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
