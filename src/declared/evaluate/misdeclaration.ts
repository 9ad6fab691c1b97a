// A name that is declared nowhere, or twice. Terraform refuses either, so no plan or flag would make the value known.
import { timesOf, type Module } from '../module.js';

const NOWHERE = 'which is declared nowhere';
const UNREAD = 'which may be declared in a file that could not be read';

/** Whether a module lacks what a reference names: `var.zone` has the `root` `var` and the `name` `zone`. `each` and `data` are not checked. */
function isMissing(
  { variables, locals, outputs, calls, resources }: Module,
  root: string,
  name: string,
): boolean {
  switch (root) {
    case 'var':
      return !variables.has(name);
    case 'local':
      return !locals.arguments.some((local) => local.name === name);
    case 'output':
      return !outputs.has(name);
    case 'module':
      return !calls.has(`module.${name}`);
    default:
      return root.includes('_') && !resources.has(`${root}.${name}`);
  }
}

/** What is wrong with the declaration of a name such as `local.zone`, worded to follow that name. */
export function misdeclaration(module: Module, root: string, name: string): string | undefined {
  const places = module.repeats.get(`${root}.${name}`);
  if (places) return `which is declared ${timesOf(places)}`;
  if (!isMissing(module, root, name)) return undefined;
  return module.partial ? UNREAD : NOWHERE;
}

/** The advice for a value that is unknown because a name is undeclared, declared twice or in an unread file. `cause` ends as `misdeclaration` words it. */
export function remedyForMisdeclared(cause: string): string | undefined {
  if (cause.endsWith(NOWHERE))
    return 'Declare it, or correct the name. If a tool generates its file, run that tool first.';
  if (cause.endsWith(UNREAD)) return 'Mend that file.';
  return /, which is declared (twice|\d+ times)$/.test(cause) ? 'Keep one declaration.' : undefined;
}
