import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { MAIN, minimumsIn, NOW, PASSED, SECRET } from '../inputs/support.js';
import { run, succeeds } from './support/process.js';
import { workspace } from './support/workspace.js';

const UNIT = `include "root" {
  path = find_in_parent_folders("root.hcl")
}
terraform {
  source = "git::file://\${get_parent_terragrunt_dir()}/shared//web?ref=v1"
}
inputs = {
  password = "${SECRET}"
  size     = tonumber(get_env("SIZE"))
  start    = "${PASSED}"
}
`;

test("Terragrunt renders a unit's inputs, which are judged against the module that it downloads", async () => {
  const files = {
    'root.hcl': 'inputs = { env = "prod" }',
    'prod/terragrunt.hcl': UNIT,
    'shared/web/main.tf': MAIN,
  };
  const env = { SIZE: '8', TG_TF_PATH: 'terraform' };
  const repository = await workspace(await fakeAws(), { files, env, provider: null, init: false });
  const git = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Add the module'], ['tag', 'v1']])
    await succeeds(
      run('git', [...git, ...args], { cwd: join(repository.dir, 'shared'), env: repository.env }),
    );

  const scan = (target: string) =>
    repository.schedfix('scan', target, '--offline', '--now', NOW, '--format', 'json');
  const rendered = await scan('terragrunt:prod');
  expect(rendered.json.findings).toMatchObject([
    { rule: 'pinned-start-time', origin: { file: 'prod/terragrunt.hcl', line: 10 } },
    { rule: 'invalid-sizes', declared: 8, origin: { file: 'prod/terragrunt.hcl', line: 9 } },
  ]);
  expect(rendered.stdout + rendered.stderr).not.toContain(SECRET);

  // A folder search finds the same copy of the module, but runs no function of Terragrunt's.
  const literal = await scan('prod');
  expect([literal.json.findings.map(({ rule }) => rule), minimumsIn(literal.json)]).toEqual([
    ['pinned-start-time'],
    [],
  ]);

  repository.edit('prod/terragrunt.hcl', `"${SECRET}"`, `"${SECRET}" oops`);
  const broken = await scan('terragrunt:prod');
  expect([broken.code, broken.stdout + broken.stderr]).toEqual([1, expect.not.stringContaining(SECRET)]);
});
