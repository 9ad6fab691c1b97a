import { defineConfig } from 'vitest/config';

/** A drill repeats a whole run once for each step at which it can fail, so together they take minutes. */
const DRILLS = 'test/faults/!(*.fuzz).test.ts';

const shared = {
  setupFiles: ['test/support/loopback-only.ts'],
  testTimeout: 120_000,
  hookTimeout: 60_000,
};

export default defineConfig({
  test: {
    projects: [
      {
        test: { ...shared, name: 'quick', include: ['test/**/*.test.ts'], exclude: ['test/real/**', DRILLS] },
      },
      { test: { ...shared, name: 'faults', include: [DRILLS] } },
    ],
    globalSetup: ['test/support/build.ts'],
    // Most tests wait on a child process, so every core can take a worker.
    maxWorkers: '100%',
  },
});
