// Preloaded into the CLI: kills it halfway through the data of the disk step KILL_AT.
import { watchDisk } from './disk.js';

let steps = 0;
watchDisk(async ({ tear }) => {
  if (++steps !== Number(process.env.KILL_AT)) return;
  await tear();
  process.kill(process.pid, 'SIGKILL');
  await new Promise(() => {});
});
