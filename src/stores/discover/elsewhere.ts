// The folders of a search whose states only a tool can reach. A search runs none, so they go into its coverage.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellCommand } from '../../model/text.js';
import { decodeText } from '../../state/encoding.js';
import { declaredBackend, readConfiguration } from '../terraform/configuration.js';
import { readBackend, toolOf } from '../terraform/folder.js';
import { displayPath, scanCommand, type Unread } from './found.js';
import { isPulumiProjectFile } from './names.js';
import { findUnits } from './terragrunt.js';
import type { Folder } from './walk.js';

export async function unitsAndProjects(folders: readonly Folder[], cwd: string): Promise<Unread[]> {
  const unread = (await findUnits(folders)).map(({ path: unit }): Unread => {
    const path = displayPath(cwd, unit);
    return { entry: { path, reason: 'a Terragrunt unit', command: scanCommand(`terragrunt:${path}`) } };
  });
  for (const folder of folders) {
    const file = folder.files.find(isPulumiProjectFile);
    if (file === undefined) continue;
    const path = displayPath(cwd, folder.path);
    const text = await readFile(join(folder.path, file)).then(decodeText, () => '');
    unread.push({
      entry: { path, reason: 'a Pulumi project', command: scanCommand(`pulumi:${path}`) },
      project: /^name:\s*["']?([\w.-]+)/m.exec(text)?.[1],
    });
  }
  return unread;
}

/** For a root that has no state in sight: whether it declares a backend, where it may have one. */
export async function uninitialisedBackend(dir: string, cwd: string): Promise<Unread[]> {
  const { terraform, terragrunt } = await readConfiguration(dir);
  const backend = declaredBackend(terraform);
  if (terragrunt !== undefined || backend === undefined || (await readBackend(dir))?.type === backend)
    return [];
  const [path, tool] = [displayPath(cwd, dir), await toolOf(dir)];
  const command = `${shellCommand([tool, `-chdir=${path}`, 'init'])} && ${scanCommand(`${tool}:${path}`)}`;
  return [{ entry: { path, reason: `the state in an uninitialised "${backend}" backend`, command } }];
}
