// A summary that says there is nothing names, in the same sentence, what it leaves out.
import { expect, test } from 'vitest';
import { action, estate, schedule } from '../migrate/estate.js';
import { cli } from '../support/cli.js';

const SALE = 'aws_appautoscaling_scheduled_action.sale';
const OVERDUE = `overdue-action (error) on ${SALE}`;

/** The sale's end has passed, and AWS has lost it. */
async function run(line, files) {
  const sale = action('sale', 'cron(0 8 * * ? *)', 3, { end_time: '2031-01-01T00:00:00Z' });
  const { cwd, aws } = await estate([sale, schedule('up', '0 13 * * *', 6, { min_size: 0 })], {
    'm.yaml': 'version: 1\nsteps:\n  - { select: { name: up }, set: { maxSize: 12 } }\n',
    ...files,
  });
  aws.targetActions.update('sale', { endTime: null });
  return cli(line.split(' '), { cwd });
}

async function said(line, files) {
  const { stdout, stderr } = await run(line, files);
  return (stdout + stderr).replaceAll('\\', '').replace(/\s+/g, ' ');
}

test.for([
  [
    `repair --rule lost-end-time --address ${SALE} --yes`,
    `changes nothing, but --rule hides 1 finding: ${OVERDUE}; --address leaves out 1 resource.`,
  ],
  [
    'repair --rule lost-end-time --dry-run --format markdown',
    `It changes nothing, but --rule hides 1 finding: ${OVERDUE}.`,
  ],
  ['scan --skip-rule overdue-action', `of 1 state, but --skip-rule hides 1 finding: ${OVERDUE}.`],
  ['scan --address *.up', 'No findings in 1 resource of 1 state, but --address leaves out 1 resource.'],
  ['scan --rule lost-end-time --format markdown', 'no findings, but 1 is left out'],
  ['scan --rule lost-end-time --format html', `No findings, but --rule hides 1 finding: ${OVERDUE}.`],
  [
    'scan --rule lost-end-time --format junit',
    `<testcase classname="coverage" name="--rule hides 1 finding: ${OVERDUE}"> <skipped`,
  ],
  ['scan --rule lost-end-time --format sarif', `--rule hides 1 finding: ${OVERDUE}`],
  [
    'scan --rule lost-end-time --format json',
    '"hidden": { "findings": [ { "flag": "--rule", "rule": "overdue-action"',
  ],
  ['migrate m.yaml --address *.up --yes', 'The plan changes nothing, but --address leaves out 1 resource.'],
  ['migrate m.yaml --rule lost-end-time --yes', 'Nothing to migrate.'],
  ['list --address none', 'No scheduled actions were found, but --address leaves out 2 resources.'],
  ['capacity absent', 'No scheduled actions were found, but 1 state could not be checked in full.'],
  ['timeline absent', 'No scheduled actions were found, but 1 state could not be checked in full.'],
  ['adopt absent', 'Nothing to adopt, but 1 state could not be checked in full.'],
])('%s', async ([line, words]) => {
  expect(await said(line)).toContain(words);
});

test.for([
  [`--address ${SALE} --yes`, 2],
  ['--address *.up --yes', 0],
  ['--dry-run', 0],
  ['--dry-run --detailed-exitcode', 2],
])('an idle repair whose --rule hides an error, with %s, exits %i', async ([flags, code]) => {
  expect((await run(`repair --rule lost-end-time ${flags}`)).code).toBe(code);
});

test('only a repair that leaves nothing out has nothing to repair', async () => {
  expect(await said('repair --yes', { 'schedfix.yaml': 'rules: { overdue-action: off }\n' })).toBe(
    'Nothing to repair. ',
  );
});

test('--min-severity names what it hides', async () => {
  const settings = { 'schedfix.yaml': 'rules: { overdue-action: info }\n' };
  expect(await said('scan --min-severity warning', settings)).toContain(
    'but --min-severity hides 1 finding: overdue-action (info)',
  );
});

test('what is unread or ignored stands in the sentence too', async () => {
  const files = {
    'more.tf': 'module "asg" {\n  source = "terraform-aws-modules/autoscaling/aws"\n}\n',
    'schedfix.yaml': 'ignore: [{ rule: overdue-action, address: "*", reason: known }]\n',
  };
  expect(await said('repair --dry-run', files)).toContain(
    'The plan changes nothing, but 1 place is unread; 1 finding is ignored.',
  );
});

test.for(['html', 'markdown'])(
  "a migration's %s has no count of findings, since it looked for none",
  async (format) => {
    const page = (await said(`migrate m.yaml --dry-run --format ${format}`)).replace(
      /<(script|style)>.*?<\/\1>/g,
      '',
    );
    expect(page.replace(/<[^>]*>/g, '')).not.toMatch(/(\d|no) (finding|error|warning)/i);
  },
);
