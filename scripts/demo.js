// Scans the example against a recording: no AWS account, no network and no write.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { bundle } from './bundle.js';

const EVIDENCE = ['--live-from', 'live.json', '--now', '2026-12-25T12:00:00Z'];
const STEPS = [
  { args: ['scan'], exitCode: 2 },
  { args: ['timeline'], exitCode: 0 },
  { args: ['capacity', '--days', '2'], exitCode: 0 },
  { args: ['repair', '--dry-run'], exitCode: 0 },
];
const env = {
  ...process.env,
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_ACCESS_KEY_ID: 'demo',
  AWS_SECRET_ACCESS_KEY: 'demo',
  AWS_EC2_METADATA_DISABLED: 'true',
};

await bundle();
for (const { args, exitCode } of STEPS) {
  const words = [...args, ...EVIDENCE];
  console.log(`\n$ schedfix ${words.join(' ')}\n`);
  const { status } = spawnSync(process.execPath, [resolve('dist/cli.js'), ...words], {
    cwd: 'examples/demo',
    env,
    stdio: 'inherit',
  });
  if (status !== exitCode) process.exit(1);
}
