// Installs the real tools that `npm run test:real` runs, from conda-forge, and prints their folder.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const TOOLS = resolve(process.env.SCHEDFIX_TOOLS || join(homedir(), '.cache/schedfix-tools'));

const ENVIRONMENTS = [
  {
    name: 'main',
    flags: [],
    packages: [
      'terraform=1.15.5',
      'opentofu=1.11.5',
      'terraform-provider-aws=6.46.0',
      'moto=5.1.22',
      'pulumi-core=3.125.0',
      'terragrunt=1.0.6',
      'jaq=2.3.0',
      'actionlint=1.7.12',
    ],
  },
  // A provider old enough to erase a target action's window.
  { name: 'aws-5.38', flags: ['--no-deps'], packages: ['terraform-provider-aws=5.38.0'] },
];

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** micromamba writes a package's record once its files are in place. */
function isComplete(records, packages) {
  const installed = existsSync(records) ? readdirSync(records) : [];
  return packages.every((spec) => installed.some((file) => file.startsWith(`${spec.replace('=', '-')}-`)));
}

for (const { name, flags, packages } of ENVIRONMENTS) {
  const prefix = join(TOOLS, name);
  const records = join(prefix, 'conda-meta');
  if (isComplete(records, packages)) continue;

  console.error(`Installing ${packages.join(', ')} into ${prefix}`);
  const verb = existsSync(records) ? 'install' : 'create';
  const args = [verb, '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...flags, ...packages];
  const { error, status } = spawnSync('micromamba', args, { stdio: ['ignore', process.stderr, 'inherit'] });
  if (error?.code === 'ENOENT') {
    fail(
      'micromamba is not on PATH, and the real tools are installed with it. Install it ' +
        '(https://mamba.readthedocs.io) and try again. `npm test` does not need it.',
    );
  }
  if (status !== 0) fail(`micromamba could not install into ${prefix}: ${error?.message ?? 'see above'}.`);
}

console.log(TOOLS);
