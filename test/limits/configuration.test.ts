import { expect, test } from 'vitest';
import { schedule } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { cli } from '../support/cli.js';

const call = (name, source, more = '') => `module "${name}" {\n source = "${source}"\n ${more}\n}\n`;

/** Each level calls the next one under each of `names`, and the last holds a schedule. */
function levels(depth, names) {
  const calls = (level) => names.map((name) => call(name, `../${level + 1}`)).join('');
  return {
    'main.tf': call('top', './modules/1'),
    ...Object.fromEntries(
      Array.from({ length: depth - 1 }, (_, index) => [`modules/${index + 1}/main.tf`, calls(index + 1)]),
    ),
    [`modules/${depth}/main.tf`]: schedule(''),
  };
}

function counted(modules, resources) {
  return {
    'main.tf': call('m', './modules/m', `count = ${modules}`),
    'modules/m/main.tf': schedule(`count = ${resources}`),
  };
}

const nested = { ...counted(1000, 0), 'main.tf': call('n', './modules/n', 'count = 1000') };

test.each([
  ['over 100,000 module calls', levels(22, ['a', 'b'])],
  ['modules over 100 levels deep', levels(101, ['a'])],
  ['over 50,000 instances of resources', counted(1000, 1000)],
  ['over 20,000 instances of modules', { ...nested, 'modules/n/main.tf': call('m', '../m', 'count = 1000') }],
])('a configuration with %s makes the scan incomplete, in a 512 MB heap', async (limit, files) => {
  const env = { NODE_OPTIONS: '--max-old-space-size=512' };
  const { code, json } = await cli(['scan', '.', '--offline', '--format', 'json'], { cwd: tree(files), env });
  expect(code).toBe(1);
  expect(json.states).toMatchObject([
    { status: 'incomplete', problems: [{ code: 'too-large', message: expect.stringContaining(limit) }] },
  ]);
});
