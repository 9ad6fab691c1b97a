import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { vi } from 'vitest';
import { startFakeAws, type Call } from '../../fake-aws/index.js';
import { cli } from '../../support/cli.js';
import { writeState } from '../../support/states.js';
import { DAY, HOUR, MINUTE } from '../oracle/timing.js';
import type { MigrationStep, Values } from '../oracle/types.js';
import { ACTIONS, SOURCES, START, STATES, type Name } from './estate.js';

/** A command syncs its files dozens of times, which costs nothing in memory. */
const SCRATCH = existsSync('/dev/shm') ? '/dev/shm' : tmpdir();

export const PUTS = { when: ({ operation }: Call) => operation.startsWith('Put') };

export type Site = Awaited<ReturnType<typeof openSite>>;

/** The estate in a folder, with a fake AWS that agrees with it and a clock that moves only when told to. */
export async function openSite(behaviour = {}) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(START) });
  const aws = await startFakeAws({ putMillis: 0, runActions: true, ...behaviour });
  const home = realpathSync(mkdtempSync(join(SCRATCH, 'schedfix-test-')));
  const cwd = join(home, 'checkout');
  const path = (file: string) => join(cwd, file);
  const read = (file: string) => readFileSync(path(file), 'utf8');
  const write = (file: string, text: string) => {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), text);
  };
  const tableOf = (name: Name) => (ACTIONS[name].isOnGroup ? aws.groupSchedules : aws.targetActions);
  const wait = (millis: number) => {
    vi.setSystemTime(Date.now() + millis);
    // The fake plays the runs that are due when it is next read.
    aws.groups.all();
  };

  for (const [file, text] of Object.entries(SOURCES)) write(file, text);
  for (const [file, resources] of Object.entries(STATES)) aws.seedState(writeState(cwd, file, resources));
  aws.groups.update('web', { minSize: 4, maxSize: 8, desiredCapacity: 5 });

  return {
    aws,
    cwd,
    path,
    read,
    write,
    wait,
    /** Waits for the next time that it is 25 past this hour in UTC. */
    waitUntil(hour: number) {
      const minute = Math.floor(Date.now() / MINUTE) * MINUTE;
      wait(DAY - ((minute - hour * HOUR - 25 * MINUTE) % DAY) - (Date.now() - minute));
    },
    live: (name: Name) => tableOf(name).get(name),
    /** As in the console, a group schedule with a new expression or zone starts at its next run. */
    changeByHand(name: Name, values: Partial<Values>) {
      const restarts = ACTIONS[name].isOnGroup && ('schedule' in values || 'timeZone' in values);
      tableOf(name).update(name, { ...values, ...(restarts && { startTime: null }) });
    },
    /** Writes a migration of one step beside the checkout, and gives the name to pass to `migrate`. */
    migration(step: MigrationStep) {
      writeFileSync(join(home, 'migration.yaml'), JSON.stringify({ version: 1, steps: [step] }));
      return '../migration.yaml';
    },
    /** Each command takes a second, so that runs have different names and an order. */
    async run(...args: string[]) {
      wait(1000);
      aws.calls.length = 0;
      return cli(args, { cwd, env: aws.env() });
    },
    async close() {
      vi.useRealTimers();
      rmSync(home, { recursive: true });
      await aws.close();
    },
  };
}
