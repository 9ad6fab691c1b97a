import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withDistantAws } from '../distant-aws.js';
import { CLI, duration, race, run, times } from '../measure.js';
import { BASELINE, buildCommit } from '../release.js';
import { ROLE_FLAGS } from '../services.js';

const FLEET = { states: 1000, bytesEach: 190_000, accounts: 50 };
const BARE_FETCH = fileURLToPath(new URL('../bare-fetch.js', import.meta.url));

async function compare(dir, { env, urls, usage }) {
  const baseline = buildCommit(dir, BASELINE);
  writeFileSync(join(dir, 'urls'), urls.join('\n'));

  const scanWith = (cli) => async () => {
    const args = [cli, 'scan', 's3://states/', ...ROLE_FLAGS, '--format', 'json'];
    const { ms, stdout } = await run(process.execPath, args, { cwd: dir, env, code: 2 });
    const { states, findings } = JSON.parse(stdout);
    assert.equal(states.filter(({ status }) => status === 'ok').length, FLEET.states);
    assert.equal(findings.filter(({ rule }) => rule === 'lost-end-time').length, FLEET.states / 10);
    return { ms, ...(await usage()) };
  };
  const fetchAll = async () => {
    const result = await run(process.execPath, [BARE_FETCH, 'urls'], { cwd: dir });
    assert.ok(Number(result.stdout) >= FLEET.states * FLEET.bytesEach);
    return { ms: result.ms, ...(await usage()) };
  };

  const [old, ours, bare] = await race(3, scanWith(baseline), scanWith(CLI), fetchAll);
  const shown = ({ ms, calls }) => `${duration(ms)}, ${calls.toLocaleString('en')} calls`;
  return [
    {
      work: 'Nightly scan of 1,000 states in S3, over 50 accounts and 2 regions',
      ours: shown(ours),
      peer: `The commit ${BASELINE}: ${shown(old)}`,
      result: `${times(old.ms / ours.ms)} as fast`,
    },
    {
      work: 'The same',
      ours: shown(ours),
      peer: `Bare HTTP for the states alone: ${shown(bare)}`,
      result: `${times(ours.ms / bare.ms)} its time`,
    },
  ];
}

export function nightly(dir) {
  return withDistantAws({ dir, bucket: FLEET, s3Millis: 50, otherMillis: 80 }, (aws) => compare(dir, aws));
}
