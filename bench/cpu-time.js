// Preloaded into a measured process.
import { writeSync } from 'node:fs';

process.on('exit', () => {
  const { user, system } = process.cpuUsage();
  writeSync(2, `\nCPU ms: ${(user + system) / 1000}\n`);
});
