// Usage: npm run bench [-- ROW...]. docs/performance.md explains the method.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { bundle } from '../scripts/bundle.js';
import { fleet } from './rows/fleet.js';
import { forecast } from './rows/forecast.js';
import { live } from './rows/live.js';
import { migration } from './rows/migration.js';
import { nightly } from './rows/nightly.js';
import { planning } from './rows/planning.js';
import { repair } from './rows/repair.js';
import { repository } from './rows/repository.js';
import { scaling } from './rows/scaling.js';
import { startup } from './rows/startup.js';
import { zones } from './rows/zones.js';

const BENCHMARKS = {
  nightly,
  zones,
  migration,
  planning,
  fleet,
  repository,
  live,
  startup,
  repair,
  scaling,
  forecast,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = chosen.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}`);
  process.exit(1);
}

const [load] = loadavg();
await bundle();
const root = mkdtempSync(join(tmpdir(), 'schedfix-bench-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(1));

const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
printRow('Work', 'schedfix', 'Peer', 'Result');
printRow('---', '---', '---', '---');
for (const name of new Set(chosen)) {
  console.error(`Measuring ${name}`);
  const dir = join(root, name);
  mkdirSync(dir);
  try {
    for (const { work, ours, peer, result } of await BENCHMARKS[name](dir))
      printRow(work, ours, peer, result);
  } catch (error) {
    // The other benchmarks are still worth their minutes.
    console.error(error);
    process.exitCode = 1;
  }
  rmSync(dir, { recursive: true });
}

console.log(
  `\n${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ` +
    `${process.platform} ${process.arch}, Node ${process.versions.node}. Load average at the start: ${load.toFixed(1)}.`,
);
