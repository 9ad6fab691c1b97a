// What a stack's Pulumi.yaml adds to its resources.
import { posix } from 'node:path';
import type { Environment } from '../environment/open.js';
import { cached } from '../model/collections.js';
import type { UnreadPath } from '../model/coverage.js';
import type { PulumiProject, Resource } from '../model/resource.js';
import { displayPath } from '../stores/discover/found.js';
import {
  alwaysRefreshes,
  readProjectFile,
  type PulumiSettingsFile,
} from '../stores/pulumi/settings-files.js';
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

/** A project file that cannot be used says nothing, which is not the same as leaving every option unset. */
type UnusableProject = Pick<PulumiSettingsFile, 'path' | 'invalidAt'>;

function withUnusable(
  read: ReadState,
  { path, invalidAt }: UnusableProject,
): ReadState & { unread: UnreadPath[] } {
  const trouble = invalidAt === undefined ? 'could not be read' : 'is not valid YAML';
  const notice = {
    message: `It ${trouble}, so whether an update refreshes first is taken as unknown. Correct it.`,
    position: { file: path, line: invalidAt ?? 1 },
  };
  const unread = [{ path, reason: 'configuration that could not be read', command: null }];
  return { ...read, notices: [...read.notices, notice], unread };
}

/** Gives a function that adds its project to each resource of a stack. Any other state comes back as it is. */
export function projectReader(
  env: Environment,
): (read: ReadState) => Promise<ReadState & { unread?: UnreadPath[] }> {
  const files = new Map<string, Promise<PulumiSettingsFile | UnusableProject | null>>();
  const fileIn = (dir: string): Promise<PulumiSettingsFile | UnusableProject | null> =>
    cached(files, dir, () =>
      readProjectFile(dir, env.cwd).catch(() => ({ path: posix.join(dir, 'Pulumi.yaml') })),
    );

  const projectOf = async (read: ReadState): Promise<PulumiProject | UnusableProject | undefined> => {
    const { source, location, state } = read;
    const isStack = location.type === 'pulumi-cli';
    if (isStack && location.inlineProject !== undefined) {
      const inline = (await env.of(source)).owner?.inline;
      const [file] = inline?.files ?? [];
      return file?.invalidAt === undefined ? inline && { refreshes: alwaysRefreshes(inline.project) } : file;
    }
    let unusable: UnusableProject | undefined;
    for (const dir of isStack ? [location.dir] : foldersAround(read)) {
      const file = await fileIn(dir);
      if (!file) continue;
      if (!('content' in file) || file.invalidAt !== undefined) unusable ??= file;
      else if (isStack || file.content.name === state.lineage?.split('/')[0])
        return {
          file: file.path,
          refreshes: alwaysRefreshes(file.content),
          ...(isStack && { isEditable: true }),
        };
    }
    return unusable;
  };

  return async (read) => {
    const { state } = read;
    const project = state.tool === 'pulumi' && (await projectOf(read));
    if (!project) return read;
    if ('path' in project) return withUnusable(read, project);
    const resources = state.resources.map((resource) => inProject(resource, project, env.cwd));
    return { ...read, state: { ...state, resources } };
  };
}
