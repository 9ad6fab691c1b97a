// Usage: npm run bench [-- ROW...]. docs/performance.md explains the method.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { bundle } from '../scripts/bundle.js';
import { fleet } from './rows/fleet.js';
import { forecast } from './rows/forecast.js';
import { live } from './rows/live.js';
import { repair } from './rows/repair.js';
import { scaling } from './rows/scaling.js';
import { startup } from './rows/startup.js';

const BENCHMARKS = { fleet, live, startup, repair, scaling, forecast };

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

const rows = [];
for (const name of new Set(chosen)) {
  console.error(`Measuring ${name}`);
  const dir = join(root, name);
  mkdirSync(dir);
  rows.push(...(await BENCHMARKS[name](dir)));
  rmSync(dir, { recursive: true });
}

const table = [
  ['Work', 'schedfix', 'Peer', 'Result', 'Goal', 'Met'],
  Array(6).fill('---'),
  ...rows.map(({ work, ours, peer, result, goal, met }) => [
    work,
    ours,
    peer,
    result,
    goal ?? 'none',
    goal ? (met ? 'yes' : 'no') : '',
  ]),
];
console.log(table.map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
console.log(
  `\n${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ` +
    `${process.platform} ${process.arch}, Node ${process.versions.node}. Load average at the start: ${load.toFixed(1)}.`,
);
