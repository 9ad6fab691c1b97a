import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withDistantAws } from '../distant-aws.js';
import { CLI, duration, megabytes, race, times, weighSchedfix } from '../measure.js';
import { BASELINE, buildCommit } from '../release.js';
import { actionsOf, END, groupSchedule, placeOf, writeRoots, ZONE_MIGRATION } from '../services.js';

const ACTIONS = 4000;
const PLACE = placeOf(0, 1);

const FOR_EACH = `variable "schedules" {
  type = map(object({ recurrence = string, zone = string }))
}

resource "aws_autoscaling_schedule" "nightly" {
  for_each               = var.schedules
  scheduled_action_name  = "nightly"
  autoscaling_group_name = each.key
  recurrence             = each.value.recurrence
  time_zone              = each.value.zone
  end_time               = "${END}"
  min_size               = 1
  max_size               = 4
  desired_capacity       = 2
}
`;

/** Roots that all manage the same two actions. Gives the path of one state. */
export function writeCopies(cwd, count) {
  return writeRoots(cwd, Array(count).fill(actionsOf('web', PLACE)))[0].state;
}

/** One root whose var file gives each of `count` groups a schedule. Gives the path of its state. */
export function writeVarFileRoot(cwd, count) {
  const groups = Array.from({ length: count }, (_, index) => `group-${index}`);
  const resources = groups.map((group) => groupSchedule('nightly', group, PLACE).stored);
  const instances = resources.map(({ instances: [instance] }, index) => ({
    index_key: groups[index],
    ...instance,
  }));
  const [{ state }] = writeRoots(cwd, [[{ stored: { ...resources[0], instances }, declared: FOR_EACH }]]);
  const lines = groups.map((group) => `  "${group}" = { recurrence = "0 3 * * *", zone = "UTC" }\n`);
  writeFileSync(join(state, '../terraform.tfvars'), `schedules = {\n${lines.join('')}}\n`);
  return state;
}

/** Gives `work` a function that plans the zone migration of what `write` makes, and checks that the plan patches `actions`. */
function withEstate(cwd, write, actions, work) {
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'zone.yaml'), ZONE_MIGRATION);
  return withDistantAws({ dir: cwd, stateFiles: [write(cwd)] }, ({ env }) =>
    work(async (cli) => {
      const args = [
        'migrate',
        'zone.yaml',
        'roots',
        '--write-config',
        '--save-plan',
        'plan.json',
        '--role-name',
        'scaling',
      ];
      const result = await weighSchedfix(args, { cli, cwd, env });
      const { entries, heldBack } = JSON.parse(readFileSync(join(cwd, 'plan.json'), 'utf8'));
      const patches = entries.flatMap(({ steps }) => steps).filter(({ type }) => type === 'patch-state');
      assert.deepEqual([patches.length, heldBack], [actions, []]);
      return result;
    }),
  );
}

export async function planning(dir) {
  const baseline = buildCommit(dir, BASELINE);
  const planCopies = (count) =>
    withEstate(
      join(dir, `copies-${count}`),
      (cwd) => writeCopies(cwd, count),
      2 * count,
      (plan) => race(3, () => plan(CLI)),
    );
  const [[few], [many]] = [await planCopies(200), await planCopies(600)];
  const [old, ours] = await withEstate(
    join(dir, 'var-file'),
    (cwd) => writeVarFileRoot(cwd, ACTIONS),
    ACTIONS,
    (plan) =>
      race(
        3,
        () => plan(baseline),
        () => plan(CLI),
      ),
  );
  const shown = ({ ms, peak }) => `${duration(ms)}, ${megabytes(peak)}`;
  return [
    {
      work: 'Planning over 600 copies of one state',
      ours: shown(many),
      peer: `Itself, over 200: ${shown(few)}`,
      result: `${times(many.ms / few.ms)} the time`,
    },
    {
      work: `Planning ${ACTIONS.toLocaleString('en')} actions from one var file`,
      ours: shown(ours),
      peer: `The commit ${BASELINE}: ${shown(old)}`,
      result: `${times(old.ms / ours.ms)} as fast, in ${times(ours.peak / old.peak)} the memory`,
    },
  ];
}
