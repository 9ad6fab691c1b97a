import { join } from 'node:path';
import { writeFleet } from '../inputs.js';
import { duration, megabytes, race, times, weighSchedfix } from '../measure.js';
import { offlineScan } from '../offline-scan.js';

async function compare(small, large) {
  const [before, after] = await race(
    3,
    () => offlineScan(small, weighSchedfix),
    () => offlineScan(large, weighSchedfix),
  );
  return { before, after };
}

function timeRow(work, { before, after }) {
  const ratio = after.ms / before.ms;
  return {
    work,
    ours: `${duration(after.ms)}, ${megabytes(after.peak)}`,
    peer: `Itself, on a tenth: ${duration(before.ms)}, ${megabytes(before.peak)}`,
    result: `${times(ratio)} the time`,
  };
}

export async function scaling(dir) {
  const fleet = (name, count, options) => writeFleet(join(dir, name), count, options);
  const heavy = fleet('heavy', 2000, { judged: 200 });
  const bytes = await compare(fleet('light', 2000, { judged: 200, idleBytes: 0 }), heavy);
  const states = await compare(fleet('few', 200), fleet('many', 2000));
  const size = await compare(
    fleet('medium', 1, { bytesEach: 11e6 }),
    fleet('large', 1, { bytesEach: 110e6 }),
  );
  const growth = bytes.after.peak / bytes.before.peak;
  return [
    timeRow('Ten times the states: 2,000', states),
    timeRow('Ten times the size: one state of 110 MB', size),
    {
      work: `Ten times the fleet's bytes: ${megabytes(heavy.bytes)}, in as many states and schedules`,
      ours: `${megabytes(bytes.after.peak)} at the peak`,
      peer: `Itself, on a tenth: ${megabytes(bytes.before.peak)}`,
      result: `${times(growth)} the memory`,
    },
  ];
}
