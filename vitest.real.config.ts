import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.js';

export default defineConfig({
  test: {
    include: ['test/real/**/*.test.ts'],
    globalSetup: [
      'test/support/build.ts',
      'test/real/support/global-setup.ts',
      'test/real/support/pulumi/stand-ins.ts',
    ],
    setupFiles: ['test/support/loopback-only.ts'],
    // Every Node process would spend a tenth of a second on certificates, and the Go tools as long on garbage.
    env: { NODE_EXTRA_CA_CERTS: '', GOGC: '400' },
    testTimeout: 600_000,
    hookTimeout: 600_000,
    sequence: { sequencer: LongestFirst },
    // The extra worker uses the time that others spend waiting. Each may hold most of a gigabyte of AWS providers.
    maxWorkers: Math.min(availableParallelism() + 1, 6),
  },
});
