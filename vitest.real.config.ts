import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/real/**/*.test.ts'],
    globalSetup: ['test/support/build.ts', 'test/real/support/global-setup.ts'],
    setupFiles: ['test/support/loopback-only.ts'],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    // Each AWS provider process takes a core and most of a gigabyte.
    maxWorkers: 2,
  },
});
