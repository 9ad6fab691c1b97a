import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { OtherProjects } from '../../../src/sources/pulumi/other-projects.js';
import { scratch } from '../../support/files.js';
import { draft, OPEN, schedule } from './project.js';

const FILES = {
  '.git/HEAD': '',
  'package.json': '{ "name": "@shop/hours" }',
  'index.js': `const aws = require("@pulumi/aws");
new aws.autoscaling.Schedule("open", { recurrence: require("./lib").OPEN });`,
  'lib/index.js': 'module.exports = require("./hours");',
  'lib/hours.js': `exports.OPEN = "${OPEN}";`,
  'lib/sizes.js': 'exports.MAX = 4;',
  'mall/Pulumi.yaml': 'name: mall\nruntime: nodejs\n',
};
const draftWith = (files: object) =>
  draft(
    { ...FILES, ...files },
    { dev: [schedule('open', { recurrence: OPEN })] },
    { open: { schedule: '0 14 * * *' } },
  );

test.each([
  ['requires the file', { 'mall/index.js': 'require("../lib/hours");' }],
  ['imports the file through another', { 'mall/index.ts': 'import { OPEN } from "../lib";' }],
  ['imports the file on use', { 'mall/index.ts': 'export = async () => import("../lib/hours.js");' }],
  ['runs the same program', { 'mall/Pulumi.yaml': 'name: mall\nruntime: nodejs\nmain: ../\n' }],
  ['depends on the package', { 'mall/package.json': '{ "dependencies": { "@shop/hours": "*" } }' }],
])('an edit is held back for a project that %s', async (_, files) => {
  expect(await draftWith(files)).toMatchObject({
    entries: [],
    reasons: [expect.stringContaining('lib/hours.js:1, which the project of mall/Pulumi.yaml may read too')],
  });
});

test('a project that imports only other files holds nothing back', async () => {
  const { edited } = await draftWith({ 'mall/index.js': 'require("../lib/sizes");' });
  expect(edited).toEqual({ 'lib/hours.js': 'exports.OPEN = "0 14 * * *";' });
});

test('a scanned project counts outside a Git checkout too', async () => {
  const cwd = realpathSync(scratch());
  const files = {
    'd/Pulumi.yaml': '',
    'd/hours.js': '',
    'e/Pulumi.yaml': '',
    'e/index.js': 'require("../d/hours");',
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const others = new OtherProjects(['d/Pulumi.yaml', 'e/Pulumi.yaml'], cwd);
  const hours = { name: 'd/hours.js', realPath: join(cwd, 'd/hours.js') };
  expect(await others.readerOf(hours, 'd/Pulumi.yaml')).toBe('e/Pulumi.yaml');
});
