import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/files.js';

/** The content of each fenced block of that language on a page under docs/. */
export function fencedBlocks(page: string, language: string): string[] {
  const text = readFileSync(join(ROOT, 'docs', page), 'utf8');
  const fence = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'gms');
  return [...text.matchAll(fence)].map(([, block = '']) => block);
}

export const yamlBlocks = (page: string): string[] => fencedBlocks(page, 'ya?ml');
