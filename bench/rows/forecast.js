import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fixture, NOW } from '../inputs.js';
import { duration, race, schedfix, times } from '../measure.js';

const env = { NODE_OPTIONS: `--import ${new URL('../cpu-time.js', import.meta.url)}` };

/** Daily actions on one group, 11 minutes apart. Every other one raises the minimum above the maximum just left. */
function writeGroup(path, actions) {
  const state = JSON.parse(readFileSync(fixture('stale-start-aws6.46/terraform.tfstate'), 'utf8'));
  const schedule = state.resources.find(({ name }) => name === 'Test');
  const instances = Array.from({ length: actions }, (_, index) => ({
    index_key: index,
    attributes: {
      ...schedule.instances[0].attributes,
      scheduled_action_name: `step-${index}`,
      recurrence: `${(index * 11) % 60} ${Math.floor((index * 11) / 60)} * * *`,
      time_zone: 'America/New_York',
      start_time: null,
      min_size: [1, 9, 2, 9][index % 4],
      max_size: index % 2 ? -1 : 4,
      desired_capacity: -1,
    },
  }));
  writeFileSync(path, JSON.stringify({ ...state, resources: [{ ...schedule, instances }] }));
}

const WORK = [
  {
    name: 'Offline scan',
    args: ['scan'],
    code: 2,
    check: ({ findings }, actions) =>
      assert.equal(findings.filter(({ rule }) => rule === 'invalid-sizes').length, actions / 2),
  },
  {
    name: 'Capacity 366 days ahead',
    args: ['capacity', '--at', '2027-12-26T04:59:00Z'],
    code: 0,
    check: ({ capacity }, actions) => assert.equal(capacity[0].setBy, `step-${actions - 2}`),
  },
];

export async function forecast(dir) {
  const rows = [];
  for (const { name, args, code, check } of WORK) {
    const contenders = [12, 124].map((actions) => {
      const path = join(dir, `${actions}.tfstate`);
      writeGroup(path, actions);
      return async () => {
        const words = [...args, path, '--offline', '--now', NOW, '--format', 'json'];
        const { stdout, stderr } = await schedfix(words, { cwd: dir, env, code });
        check(JSON.parse(stdout), actions);
        return { ms: Number(/^CPU ms: ([\d.]+)$/m.exec(stderr)[1]) };
      };
    });
    const [few, many] = await race(5, ...contenders);
    rows.push({
      work: `${name}, with 124 actions on one group`,
      ours: `${duration(many.ms)} of CPU`,
      peer: `Itself, with 12: ${duration(few.ms)}`,
      result: `${times(many.ms / few.ms)} the CPU time`,
    });
  }
  return rows;
}
