// What a run removed from a state, a file or AWS, which it keeps among its backups.
import { SchedfixError, toProblem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { Withheld } from '../model/plan.js';
import type { Excerpt } from '../state/excerpts.js';
import type { DataFolder } from './data-folder.js';
import type { ConfigurationWrite } from './records.js';

export function formatExcerpts(excerpts: readonly Excerpt[]): Buffer {
  return Buffer.from(`${JSON.stringify(excerpts, null, 2)}\n`);
}

export async function readExcerpts(folder: DataFolder, run: string, file: string): Promise<Excerpt[]> {
  return JSON.parse((await readRemoved(folder, run, file)).toString()) as Excerpt[];
}

/** The writes, each with the removed text that the journal leaves out and a backup holds. */
export function withCuts(
  folder: DataFolder,
  run: string,
  writes: readonly ConfigurationWrite[],
): Promise<(ConfigurationWrite & { withheld?: Withheld })[]> {
  return Promise.all(
    writes.map(async (write) =>
      write.cuts === undefined
        ? write
        : {
            ...write,
            withheld: JSON.parse((await readRemoved(folder, run, write.cuts)).toString()) as Withheld,
          },
    ),
  );
}

/** A backup's name holds the start of its hash, so a file that matches its name is as it was stored. */
export async function readRemoved(folder: DataFolder, run: string, file: string): Promise<Buffer> {
  const bytes = await folder.read(run, file).catch((error: unknown) => {
    if (toProblem(error).code !== 'not-found') throw error;
  });
  if (bytes && file.includes(sha256(bytes).slice(0, 16))) return bytes;
  throw new SchedfixError(
    'invalid-journal',
    `${file} of the run ${run} holds what was removed, and is ${bytes ? 'damaged' : 'missing'}. Restore the data folder as schedfix wrote it.`,
  );
}
