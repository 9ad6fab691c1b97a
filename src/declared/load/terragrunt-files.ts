// What a unit's terragrunt.hcl and its includes say, as far as that can be known without running Terragrunt.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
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
import { findUp } from './repository.js';

const UNIT_FILE = 'terragrunt.hcl';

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

async function readLayer(
  file: string,
  unit: string,
  included: string | undefined,
  files: Files,
): Promise<Layer | null> {
  const source = files.read('', file);
  const withTree = await loadParser();
  const body = source && files.parse(source, () => parseHcl(source, () => true, withTree));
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
  const names = withName(outer, 'local', new Namespace('local', local));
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
  /** Some include merges the members of each input, and does not just give way to the unit's. */
  readonly isDeep: boolean;
}

async function readLayers(file: string, cwd: string, files: Files): Promise<Layers> {
  const unit = dirname(resolve(cwd, file));
  const own = existsSync(resolve(cwd, file)) ? await readLayer(file, unit, undefined, files) : null;
  const includes = (own?.body.blocks ?? []).filter(
    (block) => block.type === 'include' && literalOf(block, 'merge_strategy') !== 'no_merge',
  );
  const included: (Layer | null)[] = [];
  for (const include of includes) {
    const path = own?.valueOf(expressionOf(include, 'path'));
    const absolute = typeof path === 'string' && !path.endsWith('.json') ? resolve(unit, path) : null;
    included.push(
      absolute === null ? null : await readLayer(nearby(absolute, cwd), unit, dirname(absolute), files),
    );
  }
  const [only] = included.length === 1 ? included : [];
  return {
    own: only ? await readLayer(file, unit, dirname(resolve(cwd, only.file)), files) : own,
    included,
    isDeep: includes.some((include) => literalOf(include, 'merge_strategy') === 'deep'),
  };
}

function mergeInputs({ own, included, isDeep }: Layers): Pick<UnitFiles, 'inputs' | 'hasUnknownInputs'> {
  const inputs = new Map<string, WrittenInput>();
  let hasUnknownInputs = false;
  for (const layer of [...included, own]) {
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
        const isBlended = isDeep && typeof value === 'object' && (inputs.has(name) || hasUnknownInputs);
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

function mergeSettings({ own, included }: Layers): unknown {
  const extraArguments = new Map<string, unknown>();
  const generate: unknown[] = [];
  let source: unknown = null;
  for (const layer of [...included, own]) {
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
