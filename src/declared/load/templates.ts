import { parseTemplate } from '../../hcl/json.js';
import { loadParser } from '../../hcl/parser.js';
import type { Expression } from '../../hcl/tree.js';
import { cached } from '../../model/collections.js';

/** Reads files for `templatefile()`. Every instance of a block may render the same file, which is parsed once. */
export async function templateReader(
  readFile: (path: string) => string | undefined,
): Promise<(path: string) => Expression | undefined> {
  const withTree = await loadParser();
  const templates = new Map<string, Expression | undefined>();
  return (path) =>
    cached(templates, path, () => {
      const text = readFile(path);
      return text === undefined ? undefined : parseTemplate(text, withTree);
    });
}
