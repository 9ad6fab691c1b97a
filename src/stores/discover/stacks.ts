// Terragrunt's stacks. `terragrunt stack generate` copies each part of a stack from its source, which is a template and no unit.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { findUp } from '../../hcl/find-up.js';
import { generateCommand, GENERATED_FOLDER, STACK_FILE } from '../../hcl/terragrunt-stack.js';
import { blocksOf, expressionOf, literalOf, type Body, type Expression } from '../../hcl/tree.js';
import { readFiles } from '../terraform/declarations.js';
import { displayPath, type Unread } from './found.js';
import type { Folder } from './walk.js';

/** What a search sees, without the evaluator, of a `unit` or `stack` block, or of a whole file that does not parse. Paths are absolute. */
export interface SkimmedPart {
  readonly stack: string;
  readonly name?: string;
  /** The unit's source, where that is known without Terragrunt. A URL gives a path that no folder has. */
  readonly template?: string;
  readonly isGenerated: boolean;
}

/** The text of a source that is made of literals, locals and the functions that give a folder. Any other may be a URL. */
function sourceText(source: Expression | undefined, stack: string, declared: Body): string | undefined {
  const textOf = (part: Expression | undefined, seen: readonly string[]): string | undefined => {
    if (part?.type === 'literal') return String(part.value);
    if (part?.type === 'template') {
      const texts = part.parts.map((inner) => textOf(inner, seen));
      return texts.includes(undefined) ? undefined : texts.join('');
    }
    if (part?.type === 'attribute' && part.of.type === 'name' && part.of.name === 'local') {
      const [value] = blocksOf(declared, 'locals').flatMap((block) => expressionOf(block, part.name) ?? []);
      return seen.includes(part.name) ? undefined : textOf(value, [...seen, part.name]);
    }
    if (part?.type !== 'call') return undefined;
    const operand = textOf(part.operands[0], seen);
    switch (part.name) {
      case 'get_terragrunt_dir':
        return stack;
      case 'get_repo_root':
      case 'get_path_to_repo_root': {
        const git = findUp('.git', stack);
        return git && dirname(git);
      }
      case 'find_in_parent_folders':
        return operand && findUp(operand, dirname(stack));
      case 'dirname':
        return operand && dirname(operand);
      default:
        return undefined;
    }
  };
  return textOf(source, []);
}

export async function stackParts(folders: readonly Folder[]): Promise<SkimmedPart[]> {
  const parts: SkimmedPart[] = [];
  for (const { path: stack } of folders.filter(({ files }) => files.includes(STACK_FILE))) {
    const declared = await readFiles(stack, [STACK_FILE]);
    if (declared.broken.length > 0)
      parts.push({ stack, isGenerated: existsSync(join(stack, GENERATED_FOLDER)) });
    for (const block of blocksOf(declared, 'unit', 'stack')) {
      const home =
        literalOf(block, 'no_dot_terragrunt_stack') === true ? stack : join(stack, GENERATED_FOLDER);
      const source = sourceText(expressionOf(block, 'source'), stack, declared);
      parts.push({
        stack,
        name: [block.type, ...block.labels].join('.'),
        template: source && resolve(stack, source),
        isGenerated: existsSync(join(home, String(literalOf(block, 'path') ?? ''))),
      });
    }
  }
  return parts;
}

/** The parts of the stacks that are deployed, and so are no template of another. */
export function deployedParts(parts: readonly SkimmedPart[]): SkimmedPart[] {
  const templates = new Set(parts.map(({ template }) => template));
  return parts.filter(({ stack }) => !templates.has(stack));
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
