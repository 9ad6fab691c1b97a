// Plan 2, journal 2 and migration 1, as a release wrote them for one migration. They are never regenerated.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { apply, migrate, readPlan, rollback } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { fixture, scratch } from '../support/files.js';

const EDITED = ['main.tf', 'prod.tfvars', 'terraform.tfstate'];
const stored = (path) => fixture(`stored-v2/${path}`);
const read = (...path) => readFileSync(join(...path), 'utf8');
const filesIn = (dir) => EDITED.map((file) => read(dir, file).replace(/"serial": \d+/, ''));

/** A copy of the project and a fake AWS as they stood before or after the run, a minute after it. */
async function open(stage) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2031-01-08T12:01:00Z'), shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const aws = await fakeAws({ putMillis: 0 });
  aws.seedState(stored(`${stage}/terraform.tfstate`));
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  return { aws, cwd: scratch(`stored-v2/${stage}`) };
}

function expectUndone({ aws, cwd }) {
  expect(filesIn(cwd)).toEqual(filesIn(stored('before')));
  expect(aws.groupSchedules.get('down').schedule).toBe('0 2 * * TUE-SAT');
  expect(aws.targetActions.get('open').endTime).toBe('2031-03-01T00:00:00Z');
}

test('the plan opens whole, and applies', async () => {
  const { aws, cwd } = await open('before');
  expect(await readPlan(join(cwd, 'plan.json'))).toEqual(JSON.parse(read(cwd, 'plan.json')));
  expect((await apply('plan.json', { cwd })).ok).toBe(true);
  expect(filesIn(cwd)).toEqual(filesIn(stored('after')));
  expect(aws.groupSchedules.get('down').schedule).toBe('0 21 * * MON-FRI');
});

test('the migration file and the settings still ask for the same changes', async () => {
  const { cwd } = await open('before');
  const changesOf = ({ entries }) => entries.flatMap(({ steps }) => steps.flatMap(({ changes }) => changes));
  const { plan } = await migrate({ cwd, steps: 'migration.yaml', writeConfig: true });
  expect(changesOf(plan)).toEqual(changesOf(JSON.parse(read(cwd, 'plan.json'))));
});

test('the journal rolls back', async () => {
  const site = await open('after');
  expect((await rollback({ cwd: site.cwd, dataDir: 'data' })).ok).toBe(true);
  expectUndone(site);
});

test('the journal in a bucket rolls back', async () => {
  const site = await open('after');
  rmSync(join(site.cwd, 'data'), { recursive: true });
  for (const entry of readdirSync(stored('bucket'), { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) site.aws.s3.put('journals', relative(stored('bucket'), path), read(path));
  }
  expect((await rollback({ cwd: site.cwd, dataDir: 's3://journals/prod/' })).ok).toBe(true);
  expectUndone(site);
});
