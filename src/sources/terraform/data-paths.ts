// The YAML and JSON files that a folder's code may read, as far as its strings show.
import { resolve } from 'node:path';
import { expressionsIn, spell, type Body, type Expression } from '../../hcl/tree.js';

/** In a path, these stand for the module's folder, the root's folder, and a computed part. */
const [MODULE, ROOT, ANY] = ['\u0001', '\u0002', '*'];
const FOLDERS: Readonly<Record<string, string>> = {
  'path.module': MODULE,
  'path.root': ROOT,
  'path.cwd': ROOT,
};
const WILDCARDS: Readonly<Record<string, string>> = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*' };
const NAMES_DATA = /\.(ya?ml|json)(\.\w+)?$/i;

function pathIn(expression: Expression | undefined): string {
  if (expression?.type === 'template') return expression.parts.map(pathIn).join('');
  if (expression?.type === 'literal') return String(expression.value).replace(/%\w|\{[^}]*\}/g, ANY);
  return FOLDERS[spell(expression) ?? ''] ?? ANY;
}

/** Such as `../config/*.yaml` for `"../config/${var.env}.yaml"`. */
export function dataPathsIn(body: Body): string[] {
  return expressionsIn(body).flatMap((part) => {
    if (part.type !== 'call') return NAMES_DATA.test(pathIn(part)) ? pathIn(part) : [];
    const [first = '', second = ''] = part.operands.map(pathIn);
    if (part.name === 'fileset') return `${first}/${second}`;
    // A path that is computed whole has its string elsewhere.
    return ['file', 'templatefile'].includes(part.name) && /\w/.test(first) ? first : [];
  });
}

/** Whether a path that is written in the folder `module` may lead to `file`, when the folder `root` is applied. */
export function mayLeadTo(path: string, file: string, module: string, root: string): boolean {
  const bases = path.startsWith(MODULE) ? [module] : path.startsWith(ROOT) ? [root] : [module, root];
  const rest = path.replace(MODULE, '.').replace(ROOT, '.');
  const globs = rest.startsWith(`${ANY}/`)
    ? [`**/${rest.slice(2).replace(/^(\.\.?\/)+/, '')}`]
    : bases.map((base) => resolve(base, rest).replaceAll('\\', '/'));
  return globs.some((glob) => {
    const source = glob.replace(/\*\*\/?|\W/g, (sign) => WILDCARDS[sign] ?? `\\${sign}`);
    return new RegExp(`^${source}$`).test(file.replaceAll('\\', '/'));
  });
}
