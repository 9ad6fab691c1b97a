import type { Position } from '../../model/block.js';
import { groupBy } from '../../model/collections.js';
import { generatedType, literalOf, type Body, type Section } from '../../hcl/tree.js';
import { isOverride } from '../../hcl/file-names.js';
import type { TextFile } from './files.js';

export interface ParsedFile extends TextFile {
  readonly body: Body;
}

/** A top-level block with its overrides. */
export interface Merged {
  readonly section: Section;
  readonly file: TextFile;
  readonly body: Body;
  /** The position of the last override. */
  readonly override?: Position;
}

/** A folder's top-level blocks of one type: those in its override files, or those in the others. */
export type BlocksByType = (type: string, overrides: boolean) => readonly (readonly [Section, TextFile])[];

export function blocksByType(files: readonly ParsedFile[]): BlocksByType {
  const [overriding, others] = [true, false].map((overrides) =>
    groupBy(
      files
        .filter(({ file }) => isOverride(file) === overrides)
        .flatMap((file) => file.body.blocks.map((block) => [block, file] as const)),
      ([{ type }]) => type,
    ),
  );
  return (type, overrides) => (overrides ? overriding : others)?.get(type) ?? [];
}

/** The blocks of one type by name. A block that is defined twice is left out, since Terraform accepts neither. */
export function mergeBlocks(byType: BlocksByType, type: string): Map<string, Merged> {
  const merged = new Map<string, Merged>();
  const repeated = new Set<string>();
  for (const [section, file] of byType(type, false)) {
    const name = nameOf(section);
    if (merged.has(name)) repeated.add(name);
    merged.set(name, { section, file, body: section });
  }
  for (const [section, file] of byType(type, true)) {
    const base = merged.get(nameOf(section));
    // Only a provider may be defined in an override file alone.
    if (!base && type !== 'provider') continue;
    const body = base ? override(base.body, section) : section;
    merged.set(nameOf(section), { section, file, ...base, body, override: section.position });
  }
  for (const name of repeated) merged.delete(name);
  return merged;
}

const PREFIXES = { resource: '', module: 'module.', variable: 'var.', output: 'output.' };

/** The names that are declared more than once, as an expression would refer to them. */
export function repeatedNames(byType: BlocksByType): Map<string, Position[]> {
  const locals = byType('locals', false)
    .flatMap(([section]) => section.arguments)
    .map(({ name, position }) => ({ name: `local.${name}`, position }));
  const blocks = Object.entries(PREFIXES).flatMap(([type, prefix]) =>
    byType(type, false).map(([section]) => ({
      name: prefix + nameOf(section),
      position: section.position,
    })),
  );
  return new Map(
    [...groupBy([...locals, ...blocks], ({ name }) => name)]
      .filter(([, all]) => all.length > 1)
      .map(([name, all]) => [name, all.map(({ position }) => position)]),
  );
}

/** All `locals` blocks as one. */
export function mergeLocals(byType: BlocksByType): Body {
  const base = {
    arguments: byType('locals', false).flatMap(([{ arguments: all }]) => all),
    blocks: [],
  };
  return byType('locals', true).reduce<Body>((locals, [section]) => override(locals, section), base);
}

function nameOf(section: Section): string {
  const alias = section.type === 'provider' ? literalOf(section, 'alias') : undefined;
  return section.labels.join('.') + (typeof alias === 'string' ? `.${alias}` : '');
}

/** An override's argument replaces the one of the same name, and its block replaces all of that type. Only `lifecycle` merges. */
function override(base: Body, patch: Body): Body {
  const names = new Set(patch.arguments.map(({ name }) => name));
  const types = new Set(patch.blocks.map(generatedType));
  const lifecycle = base.blocks.find(({ type }) => type === 'lifecycle');
  return {
    arguments: [...base.arguments.filter(({ name }) => !names.has(name)), ...patch.arguments],
    blocks: [
      ...base.blocks.filter((block) => !types.has(generatedType(block))),
      ...patch.blocks.map((block) =>
        block.type === 'lifecycle' && lifecycle ? { ...block, ...override(lifecycle, block) } : block,
      ),
    ],
  };
}
