import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withDistantAws } from '../distant-aws.js';
import { CLI, duration, race, run, times } from '../measure.js';
import { BASELINE, buildCommit } from '../release.js';
import { actionsOf, placeOf, ROLE_FLAGS, writeRoots, ZONE, ZONE_MIGRATION } from '../services.js';

const ROOTS = 200;
const ACCOUNTS = 20;

/** Plans and applies in one command, on a fresh fleet. */
function migrateWith(cli, dir) {
  const cwd = mkdtempSync(join(dir, 'fleet-'));
  const roots = Array.from({ length: ROOTS }, (_, index) =>
    actionsOf(`service-${index}`, placeOf(index, ACCOUNTS)),
  );
  const files = writeRoots(cwd, roots);
  writeFileSync(join(cwd, 'zone.yaml'), ZONE_MIGRATION);
  const stateFiles = files.map(({ state }) => state);
  return withDistantAws({ dir, stateFiles, otherMillis: 80 }, async ({ env, usage }) => {
    const args = [cli, 'migrate', 'zone.yaml', 'roots', '--write-config', '--yes', ...ROLE_FLAGS];
    const { ms } = await run(process.execPath, args, { cwd, env });
    const { calls, writes } = await usage();
    assert.equal(writes, roots.flat().length);
    for (const file of files.flatMap(Object.values)) {
      const text = readFileSync(file, 'utf8');
      assert.ok(text.includes(ZONE) && !text.includes('"UTC"'), `${file} was not migrated.`);
    }
    return { ms, calls };
  });
}

export async function zones(dir) {
  const baseline = buildCommit(dir, BASELINE);
  const [old, ours] = await race(
    3,
    () => migrateWith(baseline, dir),
    () => migrateWith(CLI, dir),
  );
  const shown = ({ ms, calls }) => `${duration(ms)}, ${calls.toLocaleString('en')} calls`;
  return [
    {
      work: `Zone migration of ${ROOTS} roots in ${ACCOUNTS} accounts, at 80 ms a call`,
      ours: shown(ours),
      peer: `The commit ${BASELINE}: ${shown(old)}`,
      result: `${times(old.ms / ours.ms)} as fast`,
    },
  ];
}
