import { isDataFile } from '../../hcl/file-names.js';
import { parseTemplate } from '../../hcl/json.js';
import type { WithTree } from '../../hcl/parser.js';
import type { Expression, Source } from '../../hcl/tree.js';
import { cached } from '../../model/collections.js';
import type { FileReaders } from '../evaluate/names.js';
import { readYaml } from '../evaluate/yaml.js';
import { isInToolCache } from './files.js';
import type { Repository } from './repository.js';

/** Every instance of a block may read the same file, which is parsed once. */
export function fileReaders(repository: Repository, withTree: WithTree): FileReaders {
  const parsed = new Map<string, Expression | undefined>();
  const once = (
    form: string,
    path: string,
    parse: (source: Source) => Expression | undefined,
  ): Expression | undefined =>
    cached(parsed, `${form} ${path}`, () => {
      const source = repository.read(path);
      return source && parse(source);
    });
  return {
    readFile: (path) => repository.read(path)?.text,
    onUndecoded: repository.noteUndecoded.bind(repository),
    listFiles: (dir, pattern) => repository.list(dir, pattern),
    readTemplate: (path) => once('template', path, ({ text }) => parseTemplate(text, withTree)),
    readData: (path, isTemplate) =>
      once(`data ${String(isTemplate)}`, path, (source) =>
        isDataFile(source.file) && !isInToolCache(`/${source.file}`)
          ? readYaml(source, isTemplate)
          : undefined,
      ),
  };
}
