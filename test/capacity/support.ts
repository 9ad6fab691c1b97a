import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FakeAws } from '../fake-aws/index.js';
import { cli } from '../support/cli.js';
import { fixture } from '../support/files.js';

export const SIZES = 'terraform/sizes-tf1.15.5-aws6.46.0';
export const SIZES_STATE = fixture(`${SIZES}/terraform.tfstate`);
export const OREGON = { region: 'us-west-2' };

/** The built CLI in a folder, printing JSON. */
export function schedfixIn(cwd: string, aws: FakeAws) {
  return (...args: string[]) => cli([...args, '--format', 'json'], { cwd, env: aws.env() });
}

/** A tool-written state with only some of its resources. */
export function stateWith(path: string, ...names: string[]): string {
  const state = JSON.parse(readFileSync(path, 'utf8'));
  const resources = state.resources.filter(({ name }) => names.includes(name));
  return JSON.stringify({ ...state, resources }, null, 2);
}

export function read(dir: string, file: string): string {
  return readFileSync(join(dir, file), 'utf8');
}

/** Replaces the first `from` in a file, which must hold it. */
export function edit(dir: string, file: string, from: string | RegExp, to: string): void {
  const [before, after] = [read(dir, file), read(dir, file).replace(from, to)];
  if (before === after) throw new Error(`${file} does not contain ${from}`);
  writeFileSync(join(dir, file), after);
}
