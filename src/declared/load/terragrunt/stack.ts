// `terragrunt stack generate` copies each part of a stack from its source, and writes the part's values beside the copy.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { GENERATED_FOLDER, STACK_FILE, VALUES_FILE } from '../../../hcl/terragrunt-stack.js';
import { blocksOf, expressionOf, type Expression, type Section } from '../../../hcl/tree.js';
import { isWithin } from '../../../model/paths.js';
import { aliasOf, objectOf, scopeOf } from './closed.js';
import { Config, type TerragruntContext } from './config.js';
import { isFolder } from './paths.js';
import type { UnitReader } from './reading.js';

/** A `unit` or `stack` block of a stack that is deployed. Paths are absolute. */
export interface StackPart {
  readonly stack: Config;
  readonly block: Section;
  /** The folder of the stack, which is generated too if `parent` is set. */
  readonly home: string;
  readonly parent: StackPart | undefined;
  /** Where the part is generated. If only Terragrunt knows its path, a folder that does not exist. */
  readonly dir: string;
  readonly source: string | undefined;
  /** The local folder that the part is copied from. A remote source has none. */
  readonly template: string | undefined;
}

/** The source file that a stack copies to `path`, or `path` itself if no local source has that file. */
export function originOf(path: string, part: StackPart | undefined): string {
  if (!part) return path;
  const { dir, template, parent } = part;
  if (!isWithin(dir, path)) return originOf(path, parent);
  const copied = template && join(template, relative(dir, path));
  return copied && existsSync(copied) ? originOf(copied, parent) : path;
}

export function valuesOf({ stack, block }: StackPart): Expression {
  return stack.argumentIn(block, 'values') ?? objectOf([]);
}

/** How a folder's files are read from their sources, with the values that `part` gives. */
export function contextOf(dir: string, reading: UnitReader, part?: StackPart): TerragruntContext {
  let values: Expression | undefined;
  return {
    dir,
    original: dir,
    reading,
    originOf: (path) => originOf(path, part),
    values: () => (values ??= part ? valuesOf(part) : generatedValues(dir, reading)),
  };
}

/** The values as the last `terragrunt stack generate` wrote them. */
export function generatedValues(dir: string, reading: UnitReader): Expression | undefined {
  const config = Config.open(join(dir, VALUES_FILE), { ...contextOf(dir, reading), values: () => undefined });
  if (!config) return undefined;
  return scopeOf(
    () => config.body.arguments.map(({ name }) => name),
    (name) => {
      const value = config.argument(config.body, name);
      return value && aliasOf(value);
    },
  );
}

function includesItself(part: StackPart | undefined): boolean {
  for (let above = part?.parent; above; above = above.parent)
    if (above.template !== undefined && above.template === part?.template) return true;
  return false;
}

/** Rules a block out by the written end of its `path`, since evaluating every block for every unit is slow. */
function mayGenerate(block: Section, dir: string): boolean {
  const path = expressionOf(block, 'path');
  const end = path?.type === 'template' ? path.parts.at(-1) : path;
  const name = end?.type === 'literal' ? basename(String(end.value)) : '';
  return name.endsWith('.') || dir.includes(name);
}

/** The parts of the stack in `home`. `parent` generates that stack. `toward` keeps only the parts that may hold that folder. */
export function partsOfStack(
  home: string,
  reading: UnitReader,
  parent?: StackPart,
  toward?: string,
): StackPart[] {
  const stack = Config.open(join(home, STACK_FILE), contextOf(home, reading, parent));
  if (!stack || includesItself(parent)) return [];
  const blocks = blocksOf(stack.body, 'unit', 'stack').filter(
    (block) => toward === undefined || mayGenerate(block, toward),
  );
  return blocks.map((block) => {
    const [path, source, isBeside] = ['path', 'source', 'no_dot_terragrunt_stack'].map((name) =>
      reading.textOf(stack.argumentIn(block, name)),
    );
    const dir = resolve(
      home,
      isBeside === 'true' ? '' : GENERATED_FOLDER,
      path ?? `(${block.labels.join()})`,
    );
    const local = source && originOf(resolve(home, source), parent);
    return {
      stack,
      block,
      home,
      parent,
      dir,
      source,
      template: local && isFolder(local) ? local : undefined,
    };
  });
}

/** The part that generates a folder, if any. The folder need not have been generated yet. */
export function partAt(dir: string, reading: UnitReader): StackPart | undefined {
  const among = (parts: readonly StackPart[]): StackPart | undefined =>
    parts.find((part) => part.dir === dir) ??
    parts
      .filter((part) => part.block.type === 'stack' && isWithin(part.dir, dir))
      .map((part) => among(partsOfStack(part.dir, reading, part, dir)))
      .find(Boolean);
  // The outermost stack comes first, since a stack file further in may be a generated copy.
  const below = (home: string): StackPart | undefined =>
    (dirname(home) === home ? undefined : below(dirname(home))) ??
    among(partsOfStack(home, reading, undefined, dir));
  return below(dirname(dir));
}

/** The outermost stack's folder, where `terragrunt stack generate` regenerates the part. */
export function topOf({ home, parent }: StackPart): string {
  return parent ? topOf(parent) : home;
}

/** Whether generating the part takes anything from a file. `reading` must be the part's own, and must have read no unit. */
export function isSourceOf(part: StackPart, file: string, reading: UnitReader): boolean {
  part.stack.settings(part.block);
  return (
    (part.template !== undefined && isWithin(part.template, file)) ||
    reading.used.some((use) => use.file === file)
  );
}
