// Preloaded into the CLI: kills it at the disk step KILL_AT, halfway through its data if there is a KILL_TORN.
import { watchDisk } from './disk.js';

let steps = 0;
watchDisk(async ({ tear }) => {
  if (++steps !== Number(process.env.KILL_AT)) return;
  if (process.env.KILL_TORN) await tear();
  process.kill(process.pid, 'SIGKILL');
  await new Promise(() => {});
});
