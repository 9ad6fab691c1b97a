import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { duration, schedfix, times } from '../measure.js';
import { actionsOf, END, placeOf, ROLE_FLAGS, targetAction, writeRoots } from '../services.js';
import { importTestSupport } from '../test-support.js';

const STATES = 1000;
const ACCOUNTS = 20;
const CANARIES = 5;
const NEW_END = '2098-01-01T00:00:00Z';

/** Gives `work` a folder with a root for each list of actions, and a fake AWS that agrees with them. */
async function withEstate(cwd, roots, work) {
  mkdirSync(cwd);
  const { startFakeAws } = await importTestSupport(cwd);
  const aws = await startFakeAws({ putMillis: 0 });
  const files = writeRoots(cwd, roots);
  for (const { state } of files) aws.seedState(state);
  writeFileSync(join(cwd, 'end.yaml'), `version: 1\nsteps:\n  - set: { endTime: ${NEW_END} }\n`);
  const cli = (args, options) => schedfix([...args, ...ROLE_FLAGS], { cwd, env: aws.env(), ...options });

  try {
    const { ms } = await cli(['migrate', 'end.yaml', 'roots', '--write-config', '--save-plan', 'plan.json']);
    const applyMs = await work(
      aws,
      async (flags, options) => (await cli(['apply', 'plan.json', '--yes', ...flags], options)).ms,
    );
    checkWrittenOnce(aws.writes(), roots.flat().length);
    for (const file of files.flatMap(Object.values)) {
      const text = readFileSync(file, 'utf8');
      assert.ok(text.includes(NEW_END) && !text.includes(END), `${file} was not migrated.`);
    }
    return { ms: ms + applyMs, calls: aws.calls.length, writes: aws.writes().length };
  } finally {
    await aws.close();
  }
}

function checkWrittenOnce(writes, actions) {
  const written = writes.map(
    ({ input }) => `${input.AutoScalingGroupName ?? input.ResourceId} ${input.ScheduledActionName}`,
  );
  assert.deepEqual([written.length, new Set(written).size], [actions, actions]);
}

/** A canary, an apply that is killed when half of the actions are written, and another that resumes it. */
function migrateFleet(dir, states) {
  const roots = Array.from({ length: states }, (_, index) =>
    actionsOf(`service-${index}`, placeOf(index, ACCOUNTS)),
  );
  return withEstate(join(dir, `fleet-${states}`), roots, async (aws, apply) => {
    const canary = await apply(['--limit', String(CANARIES)]);
    assert.equal(aws.writes().length, roots.slice(0, CANARIES).flat().length);
    // AWS has taken this write, and schedfix never hears of it.
    const halfway = {
      when: ({ operation }) => operation.startsWith('Put'),
      nth: states - aws.writes().length,
    };
    const killed = await apply([], {
      code: null,
      onStart: (child) => aws.after(halfway, () => child.kill('SIGKILL')),
    });
    return canary + killed + (await apply([]));
  });
}

function migrateTarget(dir, count) {
  const actions = Array.from({ length: count }, (_, nth) =>
    targetAction(`step-${nth}`, 'web', placeOf(0, 1), nth),
  );
  return withEstate(join(dir, `target-${count}`), [actions], (_, apply) => apply([]));
}

export async function migration(dir) {
  const [few, many] = [await migrateTarget(dir, 12), await migrateTarget(dir, 120)];
  const [tenth, whole] = [await migrateFleet(dir, STATES / 10), await migrateFleet(dir, STATES)];
  const usage = ({ ms, calls }) => `${duration(ms)}, ${calls.toLocaleString('en')} calls`;
  const perWrite = (result) =>
    `${usage(result)}, ${(result.calls / result.writes).toFixed(2)} for each write`;
  const growth = (small, large) =>
    `${times(large.ms / small.ms)} the time, ${times(large.calls / small.calls)} the calls`;
  return [
    {
      work: 'Migration of 1,000 states in 20 accounts, with a canary and a kill',
      ours: `${usage(whole)}, each of ${whole.writes.toLocaleString('en')} actions written once`,
      peer: `Itself, on a tenth: ${usage(tenth)}`,
      result: growth(tenth, whole),
    },
    {
      work: 'Migration of 120 actions on one target',
      ours: perWrite(many),
      peer: `Itself, with 12: ${perWrite(few)}`,
      result: growth(few, many),
    },
  ];
}
