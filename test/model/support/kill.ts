// A kill leaves the world as it stands at that moment, with a journal whose process has gone. So a command
// runs to its end here, and the world is then put back to one of the moments between its writes.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { watchDisk } from '../../faults/support/disk.js';
import { FILES, NAMES } from './estate.js';
import { PUTS, type Site } from './site.js';

interface Moment {
  writes: number;
  later?: number;
}

/** A kill, or the Put from which AWS denies a command. */
export interface Cutting {
  kill?: Moment;
  deny?: number;
}

/** Above the highest process id of any system. */
const DEAD_PID = 2 ** 30;

/** Each path below `dir`, with a file's text or `null` for a folder. */
function readTree(dir: string, tree = new Map<string, string | null>()) {
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    const path = join(dir, entry.name);
    try {
      tree.set(path, entry.isDirectory() ? null : readFileSync(path, 'latin1'));
      if (entry.isDirectory()) readTree(path, tree);
    } catch (error) {
      // Another of the command's writes may be renaming or deleting the file meanwhile.
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    }
  }
  return tree;
}

/** Returns the function that puts the checkout and the actions back as they are now. */
export function remember(site: Site): () => void {
  const [tree, actions] = [readTree(site.cwd), NAMES.map(site.live)];
  return () => {
    rmSync(site.cwd, { recursive: true });
    mkdirSync(site.cwd);
    for (const [path, text] of tree) {
      if (text === null) mkdirSync(path);
      else if (!path.endsWith('.jsonl')) writeFileSync(path, text, 'latin1');
      else writeFileSync(path, text.replace(/"pid":\d+/, `"pid":${DEAD_PID}`), 'latin1');
    }
    for (const action of actions) {
      if ('group' in action) site.aws.groupSchedules.put(action);
      else site.aws.targetActions.put(action);
    }
  };
}

/** Runs a command, and calls `note` before each change to the disk and around each Put. It is told how many have landed. */
export function runWatched(site: Site, args: readonly string[], note: (puts: number) => void) {
  let puts = 0;
  const stops = [
    watchDisk(({ name }) => name.endsWith('sync') || note(puts)),
    site.aws.before(PUTS, () => note(puts)),
    site.aws.after(PUTS, () => note(++puts)),
  ];
  // One state at a time, so that a seed gives the same moment again.
  return site.run(...args, '--concurrency', '1').finally(() => stops.forEach((stop) => stop()));
}

/**
 * Runs a command, and gives its result with a `kill` function, if it wrote anything. The kill comes after `writes`
 * writes to AWS, a state or a source, counted round again where there are fewer. It comes `later` steps after that,
 * in the journal and the locks, if so many come before the next write.
 */
export async function runKillable(site: Site, args: readonly string[], { writes, later = 0 }: Moment) {
  const moments: (() => void)[] = [];
  let [steps, written] = [0, ''];
  const result = await runWatched(site, args, (puts) => {
    if (moments.length > writes + 1) return;
    const now = [puts, ...FILES.map(site.read)].join();
    [steps, written] = [now === written ? steps + 1 : 0, now];
    if (steps === 0) moments.push(remember(site));
    else if (steps === later) moments[moments.length - 1] = remember(site);
  });
  return { result, kill: moments[writes % moments.length] };
}
