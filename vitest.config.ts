import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.js';

/** A drill repeats a whole run for each step at which it can fail, or fills a limit, so together they take minutes. */
const drills = globSync('test/{faults,limits}/*.test.ts', { ignore: '**/*.fuzz.test.ts' });
const quick = globSync('test/**/*.test.ts', { ignore: ['test/real/**', ...drills] });

/** Loading the product takes longer than most files' tests, so files share a process unless they replace a module. */
const mocking = quick.filter((file) => /\bvi\.(mock|doMock|resetModules)\(/.test(readFileSync(file, 'utf8')));
const sharing = quick.filter((file) => !mocking.includes(file));

const project = (name: string, include: string[], isolate: boolean) => ({
  test: {
    name,
    include,
    isolate,
    setupFiles: ['test/support/undo-stubs.ts', 'test/support/loopback-only.ts'],
    // Where this is set, every Node process that a test starts spends a tenth of a second on certificates.
    env: { NODE_EXTRA_CA_CERTS: '', TEST_CLI: isolate ? 'built' : (process.env.TEST_CLI ?? 'in-process') },
    // A drill makes much short-lived garbage.
    execArgv: ['--max-semi-space-size=64'],
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});

export default defineConfig({
  test: {
    projects: [
      project('quick', sharing, false),
      project('quick-isolated', mocking, true),
      project('faults', drills, true),
    ],
    globalSetup: ['test/support/build.ts'],
    sequence: { sequencer: LongestFirst },
    // The extra worker uses the time that others spend waiting for a retry or a timeout.
    maxWorkers: availableParallelism() + 1,
  },
});
