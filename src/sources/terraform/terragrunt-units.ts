// What each Terragrunt unit of a repository reads and runs, without running Terragrunt.
import { readFileSync, realpathSync } from 'node:fs';
import { basename, join, posix, resolve, sep } from 'node:path';
import { unaliased } from '../../declared/load/terragrunt/closed.js';
import { UNIT_FILE } from '../../declared/load/terragrunt/paths.js';
import { Reading } from '../../declared/load/terragrunt/reading.js';
import { partAt, partsOfStack, topOf, type Part } from '../../declared/load/terragrunt/stack.js';
import { readUnitFiles } from '../../declared/load/terragrunt/unit-files.js';
import { isTerragruntFile } from '../../hcl/file-names.js';
import { mayDeclare } from '../../hcl/skim.js';
import { loadParser } from '../../hcl/parser.js';
import { STACK_FILE } from '../../hcl/terragrunt-stack.js';
import { withDescendants, type Expression } from '../../hcl/tree.js';
import type { Position } from '../../model/block.js';
import { groupBy, unique } from '../../model/collections.js';
import { isWithin } from '../../model/paths.js';
import type { ValuePath } from '../../model/plan.js';
import { findUnits } from '../../stores/discover/terragrunt.js';
import type { Folder } from '../../stores/discover/walk.js';

/** Files and folders are asked for by their real paths. */
export interface Unit {
  /** The local module that the unit runs, and the folder that a stack copies the unit from. */
  readonly modules: readonly string[];
  /** The strings in its settings, among which are the names of its var files. */
  readonly strings: string;
  /** Its files that do not parse, and the module calls that it generates. */
  readonly unparsed: string;
  /** Whether the value at a path of a file may reach the unit's inputs or settings. */
  uses(file: string, path: ValuePath): boolean;
  /** Whether a `source` that only Terragrunt can work out may be this folder. */
  mayRun(dir: string): boolean;
  /** Where the unit reads a file by a path that only Terragrunt can work out, and that may be this file's. */
  computedPathTo(file: string): Position | undefined;
}

/** In a pattern, a part of the text that only Terragrunt knows. */
const GAP = '\0';
const MAX_PATTERNS = 32;
const REMOTE = /^([\w+]+::|[\w+]{2,}:\/\/|git@|[\w-]+\.[a-z]+\/)/;

/** The texts that an expression may give, such as `../modules/GAP`. */
function patternsOf(closed: Expression, reading: Reading): string[] {
  const [text, bare] = [reading.textOf(closed), unaliased(closed)];
  if (text !== undefined) return [text];
  const inner = (part: Expression): string[] => patternsOf(part, reading);
  const joined = (starts: string[], part: Expression): string[] => {
    const texts = inner(part).flatMap((end) => starts.map((start) => start + end));
    return texts.length > MAX_PATTERNS ? [GAP] : texts;
  };
  if (bare.type === 'conditional') return [bare.yes, bare.no].flatMap(inner);
  if (bare.type === 'template') return bare.parts.reduce(joined, ['']);
  if (bare.type !== 'call' || !bare.operands[0]) return [GAP];
  if (bare.name === 'format')
    return inner(bare.operands[0]).map((form) => form.replace(/%[^a-z]*[a-z]/g, GAP));
  return bare.name === 'find_in_parent_folders'
    ? bare.operands.flatMap((name) => joined([GAP], name))
    : [GAP];
}

function mayEnd(path: string, pattern: string): boolean {
  const end = posix.normalize(`_${pattern.split(/\0|\.\.(?=\/|$)|^\.(?=\/)/).at(-1) ?? ''}`).slice(1);
  return path.split(sep).join('/').endsWith(end.replace(/\/$/, ''));
}

function mayBeSource(dir: string, source: string, unit: string): boolean {
  const [pattern = ''] = source.split('?');
  const [start = '', ...rest] = pattern.split(GAP);
  if (REMOTE.test(start)) return false;
  if (rest.length === 0) return dir === real(resolve(unit, start));
  const mayStart =
    start === '' || rest.join().includes('..') || isWithin(real(resolve(unit, `${start}_/..`)), dir);
  return mayStart && mayEnd(dir, pattern);
}

function real(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** The part, or a stack around that part, whose computed `source` may be the template. */
function mayCopy(part: Part | undefined, template: string, reading: Reading): Part | undefined {
  if (!part) return undefined;
  const source = part.source === undefined ? part.stack.argumentIn(part.block, 'source') : undefined;
  const patterns = source ? patternsOf(source, reading) : [];
  return patterns.some((pattern) => mayBeSource(template, pattern, part.home))
    ? part
    : mayCopy(part.parent, template, reading);
}

function unitAt(reading: Reading, templates: readonly string[]): Unit {
  const { unit: dir } = reading;
  const part = partAt(dir, reading);
  const { own, source, settings, generated } = readUnitFiles(reading, part);
  const used = groupBy(reading.used, ({ file }) => real(file));
  const unparsed = [...reading.unparsed, join(dir, `${UNIT_FILE}.json`)].map(textOf).join('\n');
  const known = reading.textOf(source);
  // A unit that cannot be read shows its module only by a mention.
  const sources = own && source && known === undefined ? patternsOf(source, reading) : [];
  const computed = reading.unknownPaths.map((path) => ({ at: path.at, patterns: patternsOf(path, reading) }));
  const isYetToDownload = part !== undefined && !own && part.template === undefined;
  const literals = withDescendants(settings.map(({ expression }) => expression));
  return {
    modules: [known && resolve(dir, known), part?.template].flatMap((module) => module ?? []),
    strings: [...literals.flatMap((each) => (each.type === 'literal' ? each.value : [])), unparsed].join(
      '\n',
    ),
    unparsed: [
      unparsed,
      ...generated.map(({ contents }) => contents).filter((code) => mayDeclare(code, 'module')),
    ].join('\n'),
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
      // A path of which nothing is known is not taken to lead into a module, or to a unit's own file.
      const isShared = /\.(hcl|ya?ml|json)$/.test(file) && ![UNIT_FILE, STACK_FILE].includes(basename(file));
      const mayLead = (pattern: string): boolean =>
        pattern.endsWith(GAP) ? isShared : mayEnd(file, pattern);
      const { at } = computed.find(({ patterns }) => patterns.some(mayLead)) ?? {};
      return at?.file === undefined ? undefined : { file: at.file, line: at.line };
    },
  };
}

/** The parts of a stack, and those of the stacks in it. */
function withNested(parts: readonly Part[], reading: Reading): Part[] {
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
): Promise<Map<string, Unit>> {
  const withTree = await loadParser();
  const readingOf = (dir: string): Reading => new Reading(dir, cwd, withTree);
  const parts = folders
    .filter(({ path, files }) => files.includes(STACK_FILE) && !partAt(path, readingOf(path)))
    .flatMap(({ path }) => withNested(partsOfStack(path, readingOf(path)), readingOf(path)));
  const templates = unique(parts.flatMap(({ template }) => template ?? []));
  const parents = new Set(parts.map(({ parent }) => parent));
  const dirs = [
    ...(await findUnits(folders)).map(({ path }) => path).filter((path) => !templates.includes(path)),
    ...parts.filter((part) => !parents.has(part) && !templates.includes(topOf(part))).map(({ dir }) => dir),
  ];
  return new Map(
    unique(dirs).map((dir) => {
      signal?.throwIfAborted();
      return [dir, unitAt(readingOf(dir), templates)];
    }),
  );
}
