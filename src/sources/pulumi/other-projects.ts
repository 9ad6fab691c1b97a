// The other Pulumi projects that may read a project's files. No preview of the edited project would show what changes in them.
import { basename, dirname, posix, relative, resolve, sep } from 'node:path';
import { cached, unique } from '../../model/collections.js';
import { compareText } from '../../model/text.js';
import { realPath } from '../../stores/discover/found.js';
import { isPulumiProjectFile } from '../../stores/discover/names.js';
import { searchableEntries, walk } from '../../stores/discover/walk.js';
import { repositoryOf } from '../repository.js';
import { memberAt, membersOf, stringIn, type ProgramFile } from './traced.js';
import { readYaml } from './yaml-values.js';

interface ProjectImports {
  /** Real paths. */
  readonly files: ReadonlySet<string>;
  /** The project's npm dependencies. In a workspace, a dependency may be another project's folder. */
  readonly packages: readonly string[];
}

/** Projects are named by their project files, relative to `cwd`. */
export class OtherProjects {
  readonly #inRepository = new Map<string, Promise<string[]>>();
  readonly #reaches = new Map<string, Promise<ProjectImports>>();

  constructor(
    private readonly scanned: readonly string[],
    private readonly cwd: string,
  ) {}

  /** The first project other than `own` that may read the file, among those scanned or in the same Git checkout. */
  async readerOf(file: ProgramFile, own: string): Promise<string | undefined> {
    const repository = repositoryOf(
      file.realPath,
      this.scanned.map((one) => this.#folderOf(one)),
    );
    const found = await cached(this.#inRepository, repository, () => this.#projectsIn(repository));
    const manifest = await readYaml([posix.join(posix.dirname(own), 'package.json')], this.cwd);
    const isSettings = basename(file.name).startsWith('Pulumi.');
    const ownPackage = manifest && !isSettings ? stringIn(memberAt(manifest, 'name')) : '';
    for (const project of unique([...this.scanned, ...found])) {
      if (this.#folderOf(project) === this.#folderOf(own)) continue;
      const { files, packages } = await cached(this.#reaches, project, () => this.#reachOf(project));
      if (files.has(file.realPath) || packages.includes(ownPackage)) return project;
    }
    return undefined;
  }

  #folderOf(project: string): string {
    return realPath(this.cwd, dirname(project));
  }

  async #projectsIn(repository: string): Promise<string[]> {
    const folders = await walk(repository, { signal: undefined, onUnreadable: () => undefined });
    const cwd = realPath(this.cwd, '.');
    return folders
      .flatMap(({ path, files }) => files.filter(isPulumiProjectFile).map((name) => resolve(path, name)))
      .map((path) => relative(cwd, path).replaceAll(sep, '/'))
      .sort(compareText);
  }

  /** What a project's program imports, and the files in its own folder and in that of its `main`, which may be links. */
  async #reachOf(project: string): Promise<ProjectImports> {
    const dir = posix.dirname(project);
    const settings = await readYaml([project], this.cwd);
    const main = settings ? stringIn(memberAt(settings, 'main')) : '';
    const modules = new (await import('./script/modules.js')).Modules(dir, this.cwd);
    await modules.entry(main);
    const files = new Set(modules.realPaths);
    for (const folder of unique([resolve(this.cwd, dir), resolve(this.cwd, dir, main)]))
      for (const { name } of await searchableEntries(folder).catch(() => []))
        files.add(realPath(folder, name));
    const manifest = await readYaml([posix.join(dir, 'package.json')], this.cwd);
    const packages = ['dependencies', 'devDependencies'].flatMap((key) =>
      manifest ? [...membersOf(memberAt(manifest, key)).keys()] : [],
    );
    return { files, packages };
  }
}
