import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/files.js';

/** The content of each fenced YAML block on a page under docs/. */
export function yamlBlocks(page: string): string[] {
  const text = readFileSync(join(ROOT, 'docs', page), 'utf8');
  return [...text.matchAll(/^```ya?ml\n(.*?)^```$/gms)].map(([, block = '']) => block);
}
