import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CLI, duration, race, run, times } from '../measure.js';
import { buildRelease, RELEASE } from '../release.js';
import { ROLE_FLAGS } from '../services.js';

const FLEET = { states: 1000, bytesEach: 190_000, accounts: 50, s3Millis: 50, otherMillis: 80 };
const script = (name) => fileURLToPath(new URL(`../${name}.js`, import.meta.url));

export async function nightly(dir) {
  const release = buildRelease(dir);
  const server = fork(script('distant-aws'), [JSON.stringify({ dir, ...FLEET })]);
  const answer = async () => (await once(server, 'message'))[0];
  const { env, urls } = await answer();
  writeFileSync(join(dir, 'urls'), urls.join('\n'));

  const scanWith = (cli) => async () => {
    const args = [cli, 'scan', 's3://states/', ...ROLE_FLAGS, '--format', 'json'];
    const { ms, stdout } = await run(process.execPath, args, { cwd: dir, env, code: 2 });
    const { states, findings } = JSON.parse(stdout);
    assert.equal(states.filter(({ status }) => status === 'ok').length, FLEET.states);
    assert.equal(findings.filter(({ rule }) => rule === 'lost-end-time').length, FLEET.states / 10);
    server.send('calls');
    return { ms, calls: await answer() };
  };
  const fetchAll = async () => {
    const result = await run(process.execPath, [script('bare-fetch'), 'urls'], { cwd: dir });
    assert.ok(Number(result.stdout) >= FLEET.states * FLEET.bytesEach);
    server.send('calls');
    return { ms: result.ms, calls: await answer() };
  };

  try {
    const [old, ours, bare] = await race(3, scanWith(release), scanWith(CLI), fetchAll);
    const shown = ({ ms, calls }) => `${duration(ms)}, ${calls.toLocaleString('en')} calls`;
    return [
      {
        work: 'Nightly scan of 1,000 states in S3, over 50 accounts and 2 regions',
        ours: shown(ours),
        peer: `The release ${RELEASE}: ${shown(old)}`,
        result: `${times(old.ms / ours.ms)} as fast`,
      },
      {
        work: 'The same',
        ours: shown(ours),
        peer: `Bare HTTP for the states alone: ${shown(bare)}`,
        result: `${times(ours.ms / bare.ms)} its time`,
      },
    ];
  } finally {
    server.disconnect();
  }
}
