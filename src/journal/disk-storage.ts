import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileError, isMissing } from '../stores/refusals.js';
import type { Header } from './records.js';
import type { Storage } from './storage.js';

export class DiskStorage implements Storage {
  readonly name: string;
  readonly path: string;

  constructor(name: string, cwd: string) {
    this.name = name;
    this.path = resolve(cwd, name);
  }

  pathOf(...below: string[]): string {
    return join(this.path, 'runs', ...below);
  }

  list(run = ''): Promise<string[]> {
    return readdir(this.pathOf(run)).catch((cause: unknown) => {
      if (isMissing(cause)) return [];
      throw fileError(this.name, 'read', cause);
    });
  }

  read(run: string, file: string): Promise<Buffer> {
    return readFile(this.pathOf(run, file)).catch((cause: unknown) => {
      throw fileError(join(this.name, 'runs', run, file), 'read', cause);
    });
  }

  async readJournal(run: string, file: string): ReturnType<Storage['readJournal']> {
    return { bytes: await this.read(run, file) };
  }

  /** First comes the checkout around the data folder, so that a copied checkout never reaches back into the original. */
  basesOf({ cwd: recorded, cwdFromData }: Header, cwd: string): string[] {
    const around = cwdFromData === null ? [] : [resolve(this.path, cwdFromData)];
    return around.includes(cwd) ? [cwd] : [...around, recorded];
  }
}
