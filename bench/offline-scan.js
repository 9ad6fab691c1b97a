import assert from 'node:assert/strict';
import { NOW } from './inputs.js';
import { schedfix } from './measure.js';

/** Scans a folder with all rules and the default report, which must cover every state and every stale start. */
export async function offlineScan({ dir, files, stale }, launch = schedfix) {
  const result = await launch(['scan', '--offline', '--now', NOW], { cwd: dir, code: 2 });
  assert.equal(result.stdout.match(/^ {2}\w+ +(stale|pinned)-start-time /gm).length, stale);
  assert.ok(result.stdout.includes(` of ${files.length.toLocaleString('en')} state`));
  return result;
}
