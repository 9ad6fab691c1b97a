// A stack whose program is a function has no folder that lasts, so each use of the CLI gets a new one.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import type { Target } from '../../model/location.js';
import type { Search } from '../discover/found.js';

/** Runs `work` in a temporary folder that only its owner can enter. `files` are written as JSON, which is YAML too. */
export async function inScratchFolder<T>(
  files: Readonly<Record<string, object>>,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'schedfix-pulumi-'));
  try {
    for (const [name, content] of Object.entries(files))
      await writeFile(join(folder, name), JSON.stringify(content));
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Such as `pulumi-inline:shop@1f3a9c2e#dev`. The `backend` tells two tenants' stacks of one name apart. */
export function inlineSource(project: string, stack: string, backend?: string): string {
  return `pulumi-inline:${project}${backend === undefined ? '' : `@${backend}`}#${stack}`;
}

export function searchInline({ target }: Target): Search {
  const [, inlineProject, stack] = /^pulumi-inline:([\w.-]+)(?:@\w+)?#(.+)$/.exec(target) ?? [];
  if (inlineProject === undefined || stack === undefined)
    throw new SchedfixError('usage', `${target} is not of the form pulumi-inline:PROJECT#STACK.`);
  const location = { type: 'pulumi-cli', dir: '.', stack, inlineProject } as const;
  return { candidates: [{ found: { source: target, location, configDir: null, tentative: false } }] };
}
