// An edit of a YAML or JSON file that a build writes would be lost at the next build.
import { basename, dirname } from 'node:path';
import { isDataFile } from '../../hcl/file-names.js';
import { runTool } from '../../stores/run-tool.js';

const LEADING_COMMENTS = /^(\s*(#.*|---))*/;
const MARK = /\bdo not (edit|modify)\b|@generated|\b(auto-?|code |automatically )generated\b/i;

/** Why a file, given by its real path, looks like a build's output. */
export async function whyBuilt(file: string, text: string): Promise<string | undefined> {
  if (!isDataFile(file)) return undefined;
  if (MARK.test(LEADING_COMMENTS.exec(text)?.[0] ?? ''))
    return "The file's opening comment says that it is generated. Make the change in what generates it.";
  // Outside a checkout, or without Git, nothing is ignored.
  const check = runTool('git', ['check-ignore', '--quiet', '--', basename(file)], { cwd: dirname(file) });
  return (await check.then(
    ({ ok }) => ok,
    () => false,
  ))
    ? 'Git ignores the file, so it may be generated, and an edit could not be merged. Make the change in what writes it.'
    : undefined;
}
