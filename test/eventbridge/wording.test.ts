// A database is stopped or running: it has no size.
import { expect, test } from 'vitest';
import { estate } from '../migrate/estate.js';
import { cli } from '../support/cli.js';
import { DATABASE } from './resources.js';

const SCALING = /.{0,60}(capacity(?! --|\])|size|minimum|maximum|at zero|\brise|\bfalls).{0,60}/gi;
const WINDOW = { from: '2031-01-15T00:00:00Z', until: '2031-01-20T00:00:00Z' };

async function output({ aws, cwd }, ...args) {
  const { stdout } = await cli(args, { cwd, env: aws.env() });
  return stdout.replaceAll('zero-capacity', 'FLAG').replace(/\s+/g, ' ');
}

test.for([
  ['stop', { shift: '1h' }, 'running instead of stopped on Wednesday evening'],
  ['stop', { pause: { until: WINDOW.until } }, 'Until then the database is running'],
  ['stop', { pause: WINDOW }, 'In the window the database is stopped at times, and running at others'],
  ['stop', { remove: true }, 'it stays running for good'],
  ['start', { pause: WINDOW }, 'would stay stopped at 2031-01-15T06:00:00Z, when it is due to start'],
  ['start', { remove: true }, 'would stay stopped for good'],
])('the review of %j speaks of stopping and starting', async ([name, operation, words]) => {
  const site = await estate(DATABASE);
  const file = site.saved([{ select: { kind: 'scheduler-schedule', name }, ...operation }]);
  const text = await output(site, 'migrate', file, '--dry-run', '--write-config');
  expect([text, text.match(SCALING)]).toEqual([expect.stringContaining(words), null]);
});

test('so do the findings', async () => {
  const site = await estate(DATABASE, {
    'schedfix.yaml': "version: 1\nexpect:\n  - during: 'Mon-Fri 19:00-23:00'\n    minAtLeast: 2\n",
  });
  const unmet = await output(site, 'scan');
  expect(unmet).toMatch(/The database "reports" is stopped at .* expect it to be running during Mon-Fri/);
  for (const file of ['main.tf', 'terraform.tfstate'])
    site.write(file, site.read(file).replace('(0 6', '(0 20'));
  const colliding = await output(site, 'scan', '--offline');
  expect(colliding).toContain('may be left stopped or running');
  expect([unmet.match(SCALING), colliding.match(SCALING)]).toEqual([null, null]);
});
