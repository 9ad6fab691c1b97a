// Terragrunt's stacks. `terragrunt stack generate` copies each part of a stack from its source, which is a template and no unit.
import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { blocksOf, expressionOf, literalOf, type Expression } from '../../hcl/tree.js';
import { shellCommand } from '../../model/text.js';
import { readFiles } from '../terraform/declarations.js';
import { displayPath, type Unread } from './found.js';
import type { Folder } from './walk.js';

const [STACK_FILE, GENERATED_FOLDER] = ['terragrunt.stack.hcl', '.terragrunt-stack'];

/** A `unit` or `stack` block, or a whole file that does not parse. Paths are absolute. */
export interface StackPart {
  readonly stack: string;
  readonly name?: string;
  /** Its source, where that is among the folders of the search. */
  readonly template?: string;
  readonly isGenerated: boolean;
}

/** A computed source, such as `${get_repo_root()}/units/app`, is known by its literal end. */
function templateOf(
  source: Expression | undefined,
  stack: string,
  folders: readonly Folder[],
): string | undefined {
  if (source?.type === 'literal') return resolve(stack, String(source.value));
  const last = source?.type === 'template' ? source.parts.at(-1) : undefined;
  if (last?.type !== 'literal') return undefined;
  const end = resolve(sep, `./${String(last.value)}`);
  const [only, other] = folders.filter(({ path }) => path.endsWith(end) && !path.includes(GENERATED_FOLDER));
  return other ? undefined : only?.path;
}

export async function stackParts(folders: readonly Folder[]): Promise<StackPart[]> {
  const parts: StackPart[] = [];
  for (const { path: stack } of folders.filter(({ files }) => files.includes(STACK_FILE))) {
    const declared = await readFiles(stack, [STACK_FILE]);
    if (declared.broken.length > 0)
      parts.push({ stack, isGenerated: existsSync(join(stack, GENERATED_FOLDER)) });
    for (const block of blocksOf(declared, 'unit', 'stack')) {
      const home =
        literalOf(block, 'no_dot_terragrunt_stack') === true ? stack : join(stack, GENERATED_FOLDER);
      parts.push({
        stack,
        name: [block.type, ...block.labels].join('.'),
        template: templateOf(expressionOf(block, 'source'), stack, folders),
        isGenerated: existsSync(join(home, String(literalOf(block, 'path') ?? ''))),
      });
    }
  }
  return parts;
}

/** The parts of the stacks that are deployed, and so are no template of another. */
export function deployedParts(parts: readonly StackPart[]): StackPart[] {
  const templates = new Set(parts.map(({ template }) => template));
  return parts.filter(({ stack }) => !templates.has(stack));
}

export function generateCommand(dir: string): string {
  return shellCommand(['terragrunt', 'stack', 'generate', ...(dir === '.' ? [] : ['--working-dir', dir])]);
}

export async function ungeneratedParts(folders: readonly Folder[], cwd: string): Promise<Unread[]> {
  return deployedParts(await stackParts(folders))
    .filter(({ isGenerated }) => !isGenerated)
    .map(({ stack, name }) => {
      const path = displayPath(cwd, stack);
      const reason = 'a Terragrunt stack that is not generated';
      // No state has this identity, so no other target can pass for reading the part.
      return {
        entry: { path, reason, name, command: generateCommand(path) },
        identity: `ungenerated ${stack}`,
      };
    });
}
