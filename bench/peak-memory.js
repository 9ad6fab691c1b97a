// Preloaded into a measured process.
import { writeSync } from 'node:fs';

process.on('exit', () => writeSync(2, `\npeak kB: ${process.resourceUsage().maxRSS}\n`));
