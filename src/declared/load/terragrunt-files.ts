// What a unit's terragrunt.hcl and its includes say, as far as that can be known without running Terragrunt.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { findUp } from '../../hcl/find-up.js';
import type { Position } from '../../model/block.js';
import { evaluate } from '../evaluate/expression.js';
import { noNames, withName } from '../evaluate/names.js';
import { Mapping, Namespace, Sequence, toPrimitive, Unknown, type Evaluated } from '../evaluate/value.js';
import { parseHcl } from '../../hcl/hcl.js';
import { loadParser } from '../../hcl/parser.js';
import {
  argumentOf,
  expressionOf,
  fromJson,
  literalOf,
  OPAQUE,
  sketchOf,
  spell,
  type Body,
  type Expression,
} from '../../hcl/tree.js';
import type { Files } from './files.js';

const UNIT_FILE = 'terragrunt.hcl';
/** A stack writes these two beside each unit that it generates. */
const [VALUES_FILE, AUTOINCLUDE_FILE] = ['terragrunt.values.hcl', 'terragrunt.autoinclude.hcl'];

/** Stands for a value that only Terragrunt can work out. */
export const UNKNOWN = Symbol('unknown');

interface WrittenInput {
  readonly value: unknown;
  /** Absent where it is not this unit's alone to edit. */
  readonly expression?: Expression;
  readonly position: Position;
}

export interface UnitFiles {
  /** Its `terraform` and `generate` blocks, in the shape of `terragrunt render --json`. */
  readonly settings: unknown;
  readonly inputs: ReadonlyMap<string, WrittenInput>;
  readonly hasUnknownInputs: boolean;
  /** Of the unit's `inputs` as a whole. */
  readonly position: Position;
}

interface Layer {
  readonly file: string;
  readonly body: Body;
  readonly valueOf: (expression: Expression | undefined) => unknown;
}

/** Relative to the working folder, as positions are, if it is under it. */
export function nearby(path: string, cwd: string): string {
  const below = relative(cwd, path) || '.';
  return below.startsWith('..') || isAbsolute(below) ? path : below;
}

/** Terragrunt's functions that only look at paths. `included` is the folder of the include that is being read. */
function callResult(
  name: string,
  operand: string | null,
  unit: string,
  included: string | undefined,
): unknown {
  switch (name) {
    case 'get_terragrunt_dir':
    case 'get_original_terragrunt_dir':
      return unit;
    case 'get_parent_terragrunt_dir':
      return included;
    case 'find_in_parent_folders':
      return operand === null ? undefined : findUp(operand, dirname(unit));
    case 'get_repo_root':
      return findUp('.git', unit)?.replace(/.\.git$/, '');
    case 'get_terraform_commands_that_need_vars':
      return ['apply', 'plan'];
    default:
      return undefined;
  }
}

function toJson(value: Evaluated): unknown {
  if (value instanceof Sequence) return value.items.map(toJson);
  if (value instanceof Mapping)
    return Object.fromEntries([...value.members].map(([key, member]) => [key, toJson(member)]));
  const primitive = toPrimitive(value);
  return primitive === undefined ? UNKNOWN : primitive;
}

async function readBodyOf(file: string, files: Files): Promise<Body | null> {
  const source = files.read('', file);
  const withTree = await loadParser();
  return source && files.parse(source, () => parseHcl(source, () => true, withTree));
}

/** The unit that a file is read for. */
interface Reader {
  /** An absolute path. */
  readonly unit: string;
  readonly values: Body | null;
  readonly files: Files;
}

async function readLayer(
  file: string,
  included: string | undefined,
  { unit, values, files }: Reader,
): Promise<Layer | null> {
  const body = await readBodyOf(file, files);
  if (!body) return null;

  const withPaths = (expression: Expression): Expression =>
    JSON.parse(JSON.stringify(expression), (_, node: Expression | null) => {
      if (node?.type !== 'call') return node;
      const operand = node.operands[0] ? spell(node.operands[0]) : UNIT_FILE;
      const result = callResult(node.name, operand, unit, included);
      return result === undefined ? node : fromJson(result);
    }) as Expression;
  const locals = {
    arguments: body.blocks.flatMap((block) => (block.type === 'locals' ? block.arguments : [])),
    blocks: [],
  };
  const outer = noNames();
  const local = outer.runtime.tracer.memoize((name): Evaluated => {
    const expression = expressionOf(locals, name);
    return expression ? evaluate(withPaths(expression), names) : new Unknown(`local.${name}`);
  });
  const given = (name: string): Evaluated => {
    const expression = values && expressionOf(values, name);
    return expression ? evaluate(expression, outer) : new Unknown(`values.${name}`);
  };
  const withValues = withName(outer, 'values', new Namespace('values', given));
  const names = withName(withValues, 'local', new Namespace('local', local));
  return {
    file,
    body,
    valueOf: (expression) => expression && toJson(evaluate(withPaths(expression), names)),
  };
}

/** The objects that make up `inputs`, the weakest first. */
function mergedParts(expression: Expression | undefined): Expression[] {
  if (expression?.type !== 'call' || expression.name !== 'merge' || expression.expandsLast)
    return expression ? [expression] : [];
  return expression.operands.flatMap(mergedParts);
}

interface Layers {
  readonly own: Layer | null;
  /** The weakest first. `null` for one that cannot be found or read. */
  readonly included: readonly (Layer | null)[];
  /** What a stack merges over the unit, if anything. */
  readonly over: readonly (Layer | null)[];
  /** Some include merges the members of each input, and does not just give way to the unit's. */
  readonly isDeep: boolean;
}

async function readLayers(file: string, cwd: string, files: Files): Promise<Layers> {
  const unit = dirname(resolve(cwd, file));
  const beside = (name: string): string | undefined =>
    existsSync(join(unit, name)) ? join(dirname(file), name) : undefined;
  const [valuesFile, autoinclude] = [beside(VALUES_FILE), beside(AUTOINCLUDE_FILE)];
  const reader = { unit, files, values: valuesFile ? await readBodyOf(valuesFile, files) : null };
  const own = beside(UNIT_FILE) ? await readLayer(file, undefined, reader) : null;
  const includes = (own?.body.blocks ?? []).filter(
    (block) => block.type === 'include' && literalOf(block, 'merge_strategy') !== 'no_merge',
  );
  const included: (Layer | null)[] = [];
  for (const include of includes) {
    const path = own?.valueOf(expressionOf(include, 'path'));
    const absolute = typeof path === 'string' && !path.endsWith('.json') ? resolve(unit, path) : null;
    included.push(
      absolute === null ? null : await readLayer(nearby(absolute, cwd), dirname(absolute), reader),
    );
  }
  const [only] = included.length === 1 ? included : [];
  return {
    own: only ? await readLayer(file, dirname(resolve(cwd, only.file)), reader) : own,
    included,
    over: autoinclude ? [await readLayer(autoinclude, undefined, reader)] : [],
    isDeep: includes.some((include) => literalOf(include, 'merge_strategy') === 'deep'),
  };
}

function mergeInputs({
  own,
  included,
  over,
  isDeep,
}: Layers): Pick<UnitFiles, 'inputs' | 'hasUnknownInputs'> {
  const inputs = new Map<string, WrittenInput>();
  let hasUnknownInputs = false;
  for (const layer of [...included, own, ...over]) {
    for (const part of layer ? mergedParts(expressionOf(layer.body, 'inputs')) : [OPAQUE]) {
      const members = layer?.valueOf(part);
      if (!layer || typeof members !== 'object') {
        // It may replace any input that came before.
        hasUnknownInputs = true;
        inputs.clear();
        continue;
      }
      for (const [name, value] of Object.entries<unknown>({ ...members })) {
        const [, written] =
          (part.type === 'object' && part.entries.findLast(([key]) => spell(key) === name)) || [];
        const mayBlend = (isDeep || over.includes(layer)) && typeof value === 'object' && value !== null;
        const isBlended = mayBlend && (inputs.has(name) || hasUnknownInputs);
        inputs.set(name, {
          value: isBlended ? UNKNOWN : value,
          // Other units read an included file too.
          expression: layer === own && !isBlended ? written : undefined,
          position: { file: layer.file, line: (written ?? part).at?.line ?? 1 },
        });
      }
    }
  }
  return { inputs, hasUnknownInputs };
}

function mergeSettings({ own, included, over }: Layers): unknown {
  const extraArguments = new Map<string, unknown>();
  const generate: unknown[] = [];
  let source: unknown = null;
  for (const layer of [...included, own, ...over]) {
    if (!layer) {
      source = UNKNOWN;
      continue;
    }
    for (const block of layer.body.blocks) {
      if (block.type === 'generate') generate.push({ contents: sketchOf(expressionOf(block, 'contents')) });
      if (block.type !== 'terraform') continue;
      source = layer.valueOf(expressionOf(block, 'source')) ?? source;
      for (const extra of block.blocks.filter(({ type }) => type === 'extra_arguments')) {
        const settings = extra.arguments.map(({ name, expression }) => [name, layer.valueOf(expression)]);
        extraArguments.set(extra.labels.join(), Object.fromEntries(settings));
      }
    }
  }
  return { terraform: { source, extra_arguments: Object.fromEntries(extraArguments) }, generate };
}

export async function readUnitFiles(dir: string, cwd: string, files: Files): Promise<UnitFiles> {
  const file = join(dir, UNIT_FILE);
  const layers = await readLayers(file, cwd, files);
  const position = (layers.own && argumentOf(layers.own.body, 'inputs')?.position) ?? { file, line: 1 };
  return { ...mergeInputs(layers), settings: mergeSettings(layers), position };
}
