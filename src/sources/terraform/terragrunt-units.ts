// What each Terragrunt unit of a repository reads and runs, without running Terragrunt.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { locateModule } from '../../declared/load/terragrunt.js';
import { UNIT_FILE } from '../../declared/load/terragrunt/paths.js';
import { nearby, UnitReader } from '../../declared/load/terragrunt/reading.js';
import { partAt, partsOfStack, topOf, type StackPart } from '../../declared/load/terragrunt/stack.js';
import { readUnitFiles } from '../../declared/load/terragrunt/unit-files.js';
import { isDataFile, isTerragruntFile } from '../../hcl/file-names.js';
import { mayDeclare } from '../../hcl/skim.js';
import { loadParser } from '../../hcl/parser.js';
import { generateCommand, STACK_FILE } from '../../hcl/terragrunt-stack.js';
import { withDescendants } from '../../hcl/tree.js';
import type { Position } from '../../model/block.js';
import { groupBy, once, unique } from '../../model/collections.js';
import { isWithin } from '../../model/paths.js';
import type { ValuePath } from '../../model/plan.js';
import { realPath } from '../../stores/discover/found.js';
import { findUnits } from '../../stores/discover/terragrunt.js';
import type { Folder } from '../../stores/discover/walk.js';
import { dataPathsOf } from './data-paths.js';
import {
  GAP,
  inLoop,
  mayLeadTo,
  NO_NAMES,
  patternsOf,
  type PatternScope,
  type KeyPath,
} from './path-patterns.js';

/** Files and folders are asked for by their real paths. */
export interface TerragruntUnit {
  /** The local module that the unit runs, and the folder that a stack copies the unit from. */
  readonly modules: readonly string[];
  /** The strings in the unit's settings, which include the names of its var files. */
  readonly strings: string;
  /** The text of the unit's files that do not parse, and of the module calls that it generates. */
  readonly unparsed: string;
  /** Set where no scan can evaluate the unit until the user has run a command. */
  readonly unready: { readonly cause: string; readonly remedy: string } | undefined;
  /** The patterns of the paths that an input may hold. */
  input(name: string, steps: KeyPath): string[];
  /** The patterns of the YAML and JSON files that the unit's inputs name. */
  dataPaths(): string[];
  /** Whether the value at a path of a file may reach the unit's inputs or settings. */
  uses(file: string, path: ValuePath): boolean;
  /** Whether a `source` that only Terragrunt can work out may be this folder. */
  mayRun(dir: string): boolean;
  /** Where the unit reads a path that only Terragrunt can compute, if that path may be `file`. */
  computedPathTo(file: string): Position | undefined;
}

const REMOTE = /^([\w+]+::|[\w+]{2,}:\/\/|git@|[\w-]+\.[a-z]+\/)/;

function scopeOf(reading: UnitReader): PatternScope {
  return { ...NO_NAMES, textOf: (closed) => reading.textOf(closed) };
}

function mayBeSource(dir: string, source: string, unit: string): boolean {
  const [pattern = ''] = source.split('?');
  return !REMOTE.test(pattern) && mayLeadTo(pattern, unit, dir);
}

/** A file, and the copies of it that `part` and the enclosing stacks generate. */
function withCopies(file: string, part: StackPart | undefined): string[] {
  if (!part) return [file];
  const { template, dir, parent } = part;
  const copies = template && isWithin(template, file) ? [join(dir, relative(template, file))] : [];
  return [...copies, ...withCopies(file, parent)];
}

async function whyUnready(
  { unit, cwd }: UnitReader,
  part: StackPart | undefined,
  source: string | undefined,
): Promise<TerragruntUnit['unready']> {
  if (part && !existsSync(unit))
    return { cause: 'is not generated', remedy: `Run "${generateCommand(nearby(topOf(part), cwd))}"` };
  if (source === undefined || !REMOTE.test(source) || (await locateModule(unit, source, cwd)).dir)
    return undefined;
  return {
    cause: 'has a module that is not downloaded',
    remedy: `Run "terragrunt init" in ${nearby(unit, cwd)}`,
  };
}

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** The part, or a stack around that part, whose computed `source` may be the template. */
function mayCopy(part: StackPart | undefined, template: string, reading: UnitReader): StackPart | undefined {
  if (!part) return undefined;
  const source = part.source === undefined ? part.stack.argumentIn(part.block, 'source') : undefined;
  const patterns = source ? patternsOf(source, scopeOf(reading)) : [];
  return patterns.some((pattern) => mayBeSource(template, pattern, part.home))
    ? part
    : mayCopy(part.parent, template, reading);
}

async function unitAt(reading: UnitReader, templates: readonly string[]): Promise<TerragruntUnit> {
  const { unit: dir } = reading;
  const part = partAt(dir, reading);
  const { own, source, settings, generated, byName, unknownParts } = readUnitFiles(reading, part);
  const used = groupBy(reading.used, ({ file }) => realPath(dir, file));
  const unparsed = [...reading.unparsed, join(dir, `${UNIT_FILE}.json`)].map(textOf).join('\n');
  const known = reading.textOf(source);
  // A unit that cannot be read shows its module only by a mention.
  const sources = own && source && known === undefined ? patternsOf(source, scopeOf(reading)) : [];
  const scope = scopeOf(reading);
  const computed = reading.unknownPaths.map(({ path, dir: base, loops }) => ({
    at: path.at,
    base,
    patterns: patternsOf(path, loops.reduce(inLoop, scope)),
  }));
  const isYetToDownload = part !== undefined && !own && part.template === undefined;
  const literals = withDescendants(settings.map(({ expression }) => expression));
  return {
    modules: [known, part?.template].flatMap((module) => (module ? realPath(dir, module) : [])),
    strings: [...literals.flatMap((each) => (each.type === 'literal' ? each.value : [])), unparsed].join(
      '\n',
    ),
    unparsed: [
      unparsed,
      ...generated.map(({ contents }) => contents).filter((code) => mayDeclare(code, 'module')),
    ].join('\n'),
    unready: await whyUnready(reading, part, known),
    input(name, steps) {
      const input = byName.get(name);
      if (input) return patternsOf(input, scope, steps);
      return unknownParts.flatMap((inputs) => patternsOf(inputs, scope, [name, ...steps]));
    },
    dataPaths: once(() =>
      [...byName.values()].flatMap((input) => dataPathsOf(input, scope)).filter(isDataFile),
    ),
    uses(file, path) {
      const isUsed = used
        .get(file)
        ?.some((use) => use.path.every((step, index) => step === (path[index] ?? step)));
      if (isUsed === true || basename(file) === STACK_FILE) return isUsed === true;
      const isAbove = isWithin(resolve(file, '..'), dir);
      if (isTerragruntFile(basename(file))) return isAbove && !own;
      return unparsed.includes(basename(file)) || (isYetToDownload && isAbove && file.endsWith('.hcl'));
    },
    mayRun: (module) => sources.some((pattern) => mayBeSource(module, pattern, dir)),
    computedPathTo(file) {
      const copier = templates
        .filter((template) => isWithin(template, file))
        .map((template) => mayCopy(part, template, reading))
        .find(Boolean);
      if (copier) return copier.block.position;
      // A path whose end is unknown is assumed to name a shared HCL, YAML or JSON file, never a module's or a unit's own file.
      const isShared = /\.(hcl|ya?ml|json)$/.test(file) && ![UNIT_FILE, STACK_FILE].includes(basename(file));
      const mayLead = (pattern: string, base: string): boolean =>
        (isShared || !pattern.endsWith(GAP)) &&
        withCopies(file, part).some((copy) => mayLeadTo(pattern, base, copy));
      const { at } =
        computed.find(({ patterns, base }) => patterns.some((pattern) => mayLead(pattern, base))) ?? {};
      return at?.file === undefined ? undefined : { file: at.file, line: at.line };
    },
  };
}

/** The units and stacks of a stack, including those of nested stacks. */
function withNested(parts: readonly StackPart[], reading: UnitReader): StackPart[] {
  return parts.flatMap((part) => {
    const inner = part.block.type === 'stack' ? partsOfStack(part.dir, reading, part) : [];
    return [part, ...withNested(inner, reading)];
  });
}

/** By folder: the units on disk, and those that a stack has yet to generate. A stack's templates are no units. */
export async function unitsIn(
  folders: readonly Folder[],
  cwd: string,
  signal: AbortSignal | undefined,
): Promise<Map<string, TerragruntUnit>> {
  const withTree = await loadParser();
  const readingOf = (dir: string): UnitReader => new UnitReader(dir, cwd, withTree);
  const parts = folders
    .filter(({ path, files }) => files.includes(STACK_FILE) && !partAt(path, readingOf(path)))
    .flatMap(({ path }) => withNested(partsOfStack(path, readingOf(path)), readingOf(path)));
  const templates = unique(parts.flatMap(({ template }) => template ?? []));
  const parents = new Set(parts.map(({ parent }) => parent));
  const dirs = [
    ...(await findUnits(folders)).map(({ path }) => path).filter((path) => !templates.includes(path)),
    ...parts.filter((part) => !parents.has(part) && !templates.includes(topOf(part))).map(({ dir }) => dir),
  ];
  const units = new Map<string, TerragruntUnit>();
  for (const dir of unique(dirs)) {
    signal?.throwIfAborted();
    units.set(dir, await unitAt(readingOf(dir), templates));
  }
  return units;
}
