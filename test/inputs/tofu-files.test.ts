// Only OpenTofu reads `.tofu` files.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfiguration } from '../../src/declared/configuration.js';
import { apply } from '../../src/index.js';
import { toolOf } from '../../src/stores/terraform/declarations.js';
import { tree } from '../stores/tree.js';
import { MAIN, minimumsIn, noticesIn, PASSED, planIn, scanIn } from './support.js';

const sized = (size: number): string => MAIN.replace('default = 1', `default = ${String(size)}`);
const BOTH = { 'main.tf': sized(8), 'main.tofu': sized(9) };
const lock = (host: string, header = '') => ({
  '.terraform.lock.hcl': `${header}provider "${host}/hashicorp/aws" {\n  version = "5.100.0"\n}\n`,
});
const state = (host: string) => ({
  'terraform.tfstate': JSON.stringify({
    version: 4,
    terraform_version: '1.9.0',
    serial: 1,
    lineage: 'a',
    resources: [
      {
        mode: 'managed',
        type: 'aws_vpc',
        name: 'a',
        provider: `provider["${host}/hashicorp/aws"]`,
        instances: [],
      },
    ],
  }),
});

test.each([
  ["Terraform's lock file", lock('registry.terraform.io'), 8],
  ["OpenTofu's lock file", lock('registry.opentofu.org'), 9],
  [
    'the header of a lock file',
    lock('registry.terraform.io', '# Maintained automatically by "tofu init".\n'),
    9,
  ],
  ['.terraform-version', { '.terraform-version': '1.9.0' }, 8],
  ['.tool-versions', { '.tool-versions': 'nodejs 20\nterraform 1.9.0\n' }, 8],
  ['a state that OpenTofu wrote', state('registry.opentofu.org'), 9],
  [
    'the lock file before the state',
    { ...state('registry.terraform.io'), ...lock('registry.opentofu.org') },
    9,
  ],
])('the tool is known by %s', async (_, files, minimum) => {
  const result = await scanIn(tree({ ...BOTH, ...files }));
  expect(minimumsIn(result)).toEqual([minimum]);
  expect(noticesIn(result)).not.toContain('.tofu');
});

test('where nothing shows the tool, the scan says that it took OpenTofu', async () => {
  const result = await scanIn(tree(BOTH));
  expect(minimumsIn(result)).toEqual([9]);
  expect(noticesIn(result)).toContain('as OpenTofu would');
});

test("the root's tool also decides in its modules, and a target's tool wins", async () => {
  const cwd = tree({
    'main.tf': 'module "a" {\n  source = "./a"\n}',
    'a/main.tf': sized(8),
    'a/main.tofu': sized(9),
    ...lock('registry.terraform.io'),
  });
  expect(minimumsIn(await scanIn(cwd))).toEqual([8]);
  expect((await loadConfiguration('.', { cwd, tool: 'tofu' }))?.loading.files).toContain('a/main.tofu');
});

test('an edit goes into the file that the tool reads, and is proved there again', async () => {
  const pinned = MAIN.replace('var.start', `"${PASSED}"`);
  const cwd = tree({ 'main.tf': pinned, 'main.tofu': pinned, ...lock('registry.terraform.io') });
  const { plan } = await planIn(cwd, { now: undefined, writeConfig: true, allow: ['pinned-start-time'] });
  expect((await apply(plan, { cwd })).ok).toBe(true);
  const isPinned = (file: string): boolean => readFileSync(join(cwd, file), 'utf8').includes(PASSED);
  expect([isPinned('main.tf'), isPinned('main.tofu')]).toEqual([false, true]);
});

test('where only the state says Terraform, the .tofu files are unread', async () => {
  const result = await scanIn(tree({ ...BOTH, ...state('registry.terraform.io') }));
  expect(minimumsIn(result)).toEqual([8]);
  expect(result.coverage.unread).toMatchObject([{ path: 'main.tofu' }]);
  expect(noticesIn(result)).toContain('commit its .terraform.lock.hcl');
});

test.each([
  ['main.tofu', true],
  ['other.tofu', false],
])('where only the state says Terraform, %s holds back an edit of main.tf: %s', async (file, isHeld) => {
  const pinned = MAIN.replace('var.start', `"${PASSED}"`);
  const cwd = tree({ 'main.tf': pinned, [file]: '', ...state('registry.terraform.io') });
  const { plan } = await planIn(cwd, { now: undefined, writeConfig: true, allow: ['pinned-start-time'] });
  expect(plan.heldBack.some(({ reason }) => reason.includes('.tofu file in place of main.tf'))).toBe(isHeld);
  await apply(plan, { cwd });
  expect(readFileSync(join(cwd, 'main.tf'), 'utf8').includes(PASSED)).toBe(isHeld);
});

const backend = (bucket: string): string => `terraform {\n  backend "s3" {\n    bucket = "${bucket}"\n  }\n}`;

test.each([
  ['a version file above the root', { '.opentofu-version': '1.10.0' }, 'tofu'],
  ['mise', { 'mise.toml': '[tools]\nopentofu = "1.10"\n' }, 'tofu'],
  [
    'the nearer version file',
    { '.opentofu-version': '1.10.0', 'app/.terraform-version': '1.9.0' },
    'terraform',
  ],
  ['a local in the backend', { 'app/main.tf': backend('acme-${local.stage}') }, 'tofu'],
  [
    'for_each on a provider',
    { 'app/aws.tf': 'provider "aws" {\n  alias = "a"\n  for_each = var.all\n}' },
    'tofu',
  ],
  ['nothing', {}, 'terraform'],
])('the tool to suggest follows %s', async (_, files, tool) => {
  expect(await toolOf(join(tree({ '.git/HEAD': '', 'app/main.tf': backend('acme'), ...files }), 'app'))).toBe(
    tool,
  );
});
