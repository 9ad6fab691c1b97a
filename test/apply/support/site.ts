import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { apply, formatPlan, listRuns, plan, rollback } from '../../../src/index.js';
import { fakeAws } from '../../fake-aws/for-test.js';
import type { FakeAwsOptions } from '../../fake-aws/index.js';
import { cli } from '../../support/cli.js';
import { scratch } from '../../support/files.js';
import { terraformState } from './states.js';

export const STATE = 'terraform.tfstate';
export type Site = Awaited<ReturnType<typeof emptySite>>;

/** A working folder and a fake AWS, which both the library and the CLI are pointed at. */
export async function emptySite(behaviour?: FakeAwsOptions, dataDir?: string) {
  const [cwd, aws] = [scratch(), await fakeAws({ putMillis: 0, ...behaviour })];
  for (const [name, value] of Object.entries(aws.env())) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());

  const path = (name: string) => join(cwd, name);
  const read = (name = STATE) => readFileSync(path(name), 'utf8');
  const write = (name: string, content: string | Buffer) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  const names = () =>
    readdirSync(cwd, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(cwd, join(entry.parentPath, entry.name)))
      .sort();

  return {
    cwd,
    aws,
    dataDir,
    path,
    read,
    write,
    names,
    files: () => Object.fromEntries(names().map((name) => [name, read(name)])),
    /** Writes a state, and makes AWS agree with it. */
    deploy(text: string, name = STATE) {
      write(name, text);
      aws.seedState(JSON.parse(text));
    },
    loseWindow: (name = 'promo') => aws.targetActions.update(name, { startTime: null, endTime: null }),
    /** The writes that the scaling services and ECS were sent. */
    puts: () => aws.writes().filter(({ service }) => service !== 's3' && service !== 'dynamodb'),

    cli: (args: string[], options = {}) => cli(args, { cwd, ...options }),
    /** Saves a plan as `plan.json`. */
    async plan(options = {}) {
      const result = await plan({ cwd, ...options });
      write('plan.json', formatPlan(result.plan));
      return result.plan;
    },
    apply: (options = {}) => apply('plan.json', { cwd, dataDir, ...options }),
    rollback: (options = {}) => rollback({ cwd, dataDir, ...options }),
    runs: () => listRuns({ cwd, dataDir }),
  };
}

/** One state that needs a write to AWS (`promo` has lost its window) and a patch (`nightly` has a stale start). */
export async function brokenSite(behaviour?: FakeAwsOptions) {
  const site = await emptySite(behaviour);
  site.deploy(terraformState());
  site.loseWindow();
  return site;
}

/** Each outcome as its status, and its error's code if it has one. */
export function statuses({ outcomes }) {
  return outcomes.map(({ status, error }) => (error ? `${status}: ${error.code}` : status));
}
