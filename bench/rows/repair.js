import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeLargeState } from '../inputs.js';
import { duration, megabytes, race, times, weighSchedfix } from '../measure.js';

/** The state must differ in its serial and its cleared starts, and in nothing else. */
function checkRepaired(original, repaired) {
  const [expected, actual] = [original, repaired].map((path) => JSON.parse(readFileSync(path, 'utf8')));
  expected.serial++;
  for (const { type, instances } of expected.resources) {
    if (type === 'aws_autoscaling_schedule')
      for (const { attributes } of instances) attributes.start_time = null;
  }
  assert.ok(JSON.stringify(actual) === JSON.stringify(expected), 'The repaired state is not as expected.');
}

export async function repair(dir) {
  const [original, state] = [join(dir, 'original'), join(dir, 'terraform.tfstate')];
  const { bytes } = writeLargeState(original, 110e6);
  const [{ ms, peak }] = await race(3, async () => {
    copyFileSync(original, state);
    const result = await weighSchedfix(['repair', state, '--offline', '--yes'], { cwd: dir });
    checkRepaired(original, state);
    return result;
  });
  return [
    {
      work: `Repair of one ${megabytes(bytes)} state`,
      ours: `${megabytes(peak)} at the peak, ${duration(ms)}`,
      peer: "The file's size",
      result: `${times(peak / bytes)} the size`,
    },
  ];
}
