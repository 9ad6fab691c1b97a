// What a stack's Pulumi.yaml adds to its resources.
import { posix } from 'node:path';
import type { Environment } from '../environment/open.js';
import { cached } from '../model/collections.js';
import type { PulumiProject, Resource } from '../model/resource.js';
import { displayPath } from '../stores/discover/found.js';
import { alwaysRefreshes, readProjectFile, type SettingsFile } from '../stores/pulumi/settings-files.js';
import type { ReadState } from './read-fleet.js';

/** Where the project of a file may be: a self-managed backend, an export or a preview is often kept in its folder. */
function foldersAround({ location, configDir }: ReadState): string[] {
  const beside =
    location.type === 'file' ? posix.dirname(location.path.replace(/(?<=^|\/)\.pulumi\/.*/, 'x')) : null;
  return [configDir, beside, '.'].filter((dir) => dir !== null);
}

function inProject(resource: Resource, project: PulumiProject, cwd: string): Resource {
  const { programPosition: inProgram } = resource;
  if (!inProgram || project.file === undefined) return { ...resource, project };
  const file = displayPath(cwd, posix.join(posix.dirname(project.file), inProgram.file));
  const programPosition = { file, line: inProgram.line };
  return { ...resource, project, programPosition, origin: programPosition };
}

/** Gives a function that adds its project to each resource of a stack. Any other state comes back as it is. */
export function projectReader(env: Environment): (read: ReadState) => Promise<ReadState> {
  const files = new Map<string, Promise<SettingsFile | null>>();
  const projectOf = async (read: ReadState): Promise<PulumiProject | undefined> => {
    const { source, location, state } = read;
    const isStack = location.type === 'pulumi-cli';
    if (isStack && location.inlineProject !== undefined) {
      const inline = (await env.of(source)).owner?.inline;
      return inline && { refreshes: alwaysRefreshes(inline.project) };
    }
    for (const dir of isStack ? [location.dir] : foldersAround(read)) {
      const file = await cached(files, dir, () => readProjectFile(dir, env.cwd).catch(() => null));
      if (file && (isStack || file.content.name === state.lineage?.split('/')[0]))
        return { file: file.path, refreshes: alwaysRefreshes(file.content) };
    }
    return undefined;
  };

  return async (read) => {
    const { state } = read;
    const project = state.tool === 'pulumi' && state.resources.length > 0 && (await projectOf(read));
    if (!project) return read;
    const resources = state.resources.map((resource) => inProject(resource, project, env.cwd));
    return { ...read, state: { ...state, resources } };
  };
}
