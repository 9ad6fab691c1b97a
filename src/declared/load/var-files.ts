// No message here quotes a value: var files hold secrets.
import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { SchedfixError } from '../../model/errors.js';
import { compareText } from '../../model/text.js';
import { parseHcl } from '../../hcl/hcl.js';
import { JSON_COMMENT, parseJsonValues } from '../../hcl/json.js';
import { loadParser } from '../../hcl/parser.js';
import type { Body, Expression } from '../../hcl/tree.js';
import { configurationFiles } from '../../hcl/file-names.js';
import type { Files, Trouble } from './files.js';

/** How far below the root module to look for files such as `env/prod.tfvars`. */
const SEARCH_DEPTH = 3;

/** The files that Terraform loads by itself, the weakest first. */
export function automaticVarFiles(names: readonly string[]): string[] {
  return [
    ...names.filter((name) => /^terraform\.tfvars(\.json)?$/.test(name)),
    ...names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name)),
  ];
}

/** Whether Terraform reads the file only when a `-var-file` names it. */
export function isOptionalVarFile(file: string): boolean {
  return /\.tfvars(\.json)?$/.test(file) && automaticVarFiles([basename(file)]).length === 0;
}

/** Most roots have neither a folder nor a var file to pass, which one listing shows at a fraction of a search's cost. */
function isBare(root: string): boolean {
  try {
    return readdirSync(root, { withFileTypes: true }).every(
      (entry) => entry.name.startsWith('.') || (entry.isFile() && !isOptionalVarFile(entry.name)),
    );
  } catch {
    return false;
  }
}

/** The files in or just below a root that a `-var-file` could name. A subfolder with its own configuration is skipped. */
export async function findVarFiles(root: string): Promise<string[]> {
  if (isBare(root)) return [];
  const { glob } = await import('tinyglobby');
  const options = { cwd: root, deep: SEARCH_DEPTH, ignore: ['**/node_modules/**'] };
  const found = await glob('**/*.{tfvars,tf,tofu}{,.json}', options);
  const configured = new Set(configurationFiles(found).map((file) => dirname(file)));
  const automatic = automaticVarFiles(found);
  return found
    .filter((file) => /\.tfvars(\.json)?$/.test(file))
    .filter((file) => (dirname(file) === '.' ? !automatic.includes(file) : !configured.has(dirname(file))))
    .sort(compareText);
}

/** What Terraform refuses in a var file, though it parses. */
function mistakeIn({ blocks: [block], arguments: given }: Body): Required<Trouble> | undefined {
  if (block)
    return {
      line: block.position.line,
      trouble: 'holds a block',
      remedy: 'Set each variable as NAME = VALUE.',
    };
  const seen = new Set<string>();
  for (const { name, expression, position } of given) {
    if (seen.has(name))
      return { line: position.line, trouble: `sets ${name} a second time`, remedy: 'Keep one of the two.' };
    seen.add(name);
    const reference = referenceIn(expression);
    if (reference)
      return {
        line: reference.at?.line ?? position.line,
        trouble: `uses a name or a function in ${name}, which Terraform refuses`,
        remedy: 'If that is text, put it in double quotes.',
      };
  }
  return undefined;
}

/** `null`, with a notice, where the file cannot be used. */
export async function readVarFile(file: string, files: Files): Promise<Body | null> {
  const source = files.read('', file);
  if (!source) return null;
  const withTree = await loadParser();
  const parse = file.endsWith('.json') ? parseJsonValues : parseHcl;
  const parsed = files.parse(source, () => parse(source, () => true, withTree));
  const body = parsed && {
    ...parsed,
    arguments: parsed.arguments.filter(({ name }) => name !== JSON_COMMENT),
  };
  const mistake = body && mistakeIn(body);
  if (mistake) files.noteRefused(file, mistake);
  return mistake ? null : body;
}

/** A file that the user named is refused wherever Terraform would refuse it. */
export async function readNamedVarFile(file: string, files: Files): Promise<Body> {
  const body = await readVarFile(file, files);
  if (body) return body;
  const { line = 1, trouble = '', remedy = formOf(file) } = files.troubleWith(file) ?? {};
  throw new SchedfixError(
    'invalid-var-file',
    trouble.startsWith('could not be read')
      ? `The var file ${file} ${trouble.includes('ENOENT') ? 'does not exist' : trouble}. Check the path.`
      : `${file}:${line}: This var file ${trouble}. ${remedy}`,
  );
}

function formOf(file: string): string {
  if (file.endsWith('.json')) return 'It must hold one JSON object, with no comments or trailing commas.';
  return /\.json$/i.test(file)
    ? 'Terraform reads JSON only from a name that ends in .json, in lower case. Rename it.'
    : 'Each variable is set as NAME = VALUE, and only a file named *.json can hold JSON.';
}

function referenceIn(expression: Expression): Expression | undefined {
  const within = (parts: readonly Expression[]): Expression | undefined =>
    parts.map(referenceIn).find(Boolean);
  switch (expression.type) {
    case 'name':
    case 'attribute':
    case 'call':
      return expression;
    case 'template':
      return within(expression.parts);
    case 'tuple':
      return within(expression.items);
    case 'object':
      return within(expression.entries.map(([, value]) => value));
    default:
      return undefined;
  }
}
