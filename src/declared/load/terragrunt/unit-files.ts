// What a unit's files say, as far as that can be known without running Terragrunt.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { AUTOINCLUDE_FILE } from '../../../hcl/terragrunt-stack.js';
import { blocksOf, expressionOf, sketchOf, type Expression } from '../../../hcl/tree.js';
import type { Position } from '../../../model/block.js';
import { unknownFrom } from './closed.js';
import { Config, type TerragruntContext, type TerragruntSetting } from './config.js';
import { mergeInputs, type Inputs, type Layer } from './inputs.js';
import { UNIT_FILE } from './paths.js';
import type { UnitReader } from './reading.js';
import { toJson, UNKNOWN, versionOf, withRendered } from './rendered.js';
import { contextOf, generatedValues, partAt, valuesOf, type StackPart } from './stack.js';

/** The file that a `generate` block writes. */
interface Generated {
  readonly path: string | undefined;
  /** As far as the block's own text shows. */
  readonly contents: string;
  readonly position: Position;
}

export interface UnitFiles extends Inputs {
  readonly reading: UnitReader;
  /** `null` where the unit's own file cannot be read. */
  readonly own: Config | null;
  readonly settings: readonly TerragruntSetting[];
  /** The closed `terraform.source`, if the unit has one. */
  readonly source: Expression | undefined;
  readonly generated: readonly Generated[];
  /** Its `terraform` and `generate` blocks, in the shape of `terragrunt render --json`. */
  readonly asRendered: unknown;
}

/** A stack's `values` for a unit. What only Terragrunt can compute is taken from the generated values file. */
function valuesFor(part: StackPart, reading: UnitReader): Expression {
  const { unedited, unit } = reading;
  const now = versionOf(valuesOf(part), reading);
  const old = unedited === reading ? part : partAt(unit, unedited);
  const generated = generatedValues(unit, unedited);
  if (!old || !generated) return now.expression;
  const before = versionOf(valuesOf(old), unedited);
  return withRendered(now, before, toJson(before.value, toJson(unedited.valueOf(generated))));
}

/** Before 1.1, Terragrunt ignores an `autoinclude` block. Only the generated file shows that the block applies. */
function autoincludeOf(
  context: TerragruntContext,
  part: StackPart | undefined,
): Pick<Layer, 'inputs'> & { config?: Config | null } {
  const path = join(context.dir, AUTOINCLUDE_FILE);
  if (!existsSync(path)) return { inputs: undefined };
  const config = Config.open(path, context);
  if (!part) return { config, inputs: config ? config.inputs : unknownFrom() };
  const { stack, block } = part;
  const [inner] = blocksOf(block, 'autoinclude');
  return {
    config,
    inputs: inner && stack.argument(inner, 'inputs', [block.type, ...block.labels, inner.type]),
  };
}

function terraformOf(
  configs: readonly (Config | null)[],
  reading: UnitReader,
): Pick<UnitFiles, 'source' | 'generated' | 'asRendered'> {
  const extraArguments = new Map<string, unknown>();
  const generated: Generated[] = [];
  let source: Expression | undefined;
  for (const config of configs) {
    if (!config) {
      source = unknownFrom();
      continue;
    }
    const valueOf = (closed: Expression): unknown => toJson(reading.valueOf(closed));
    for (const block of blocksOf(config.body, 'generate'))
      generated.push({
        position: block.position,
        path: reading.textOf(config.argumentIn(block, 'path')),
        contents: sketchOf(expressionOf(block, 'contents')),
      });
    for (const block of blocksOf(config.body, 'terraform')) {
      source = config.argumentIn(block, 'source') ?? source;
      for (const extra of blocksOf(block, 'extra_arguments')) {
        const settings = config.settings(extra).map(({ name, expression }) => [name, valueOf(expression)]);
        extraArguments.set(extra.labels.join(), Object.fromEntries(settings));
      }
    }
  }
  const terraform = {
    source: source ? (reading.textOf(source) ?? UNKNOWN) : null,
    extra_arguments: Object.fromEntries(extraArguments),
  };
  return { source, generated, asRendered: { terraform, generate: Object.fromEntries(generated.entries()) } };
}

/** With `part`, the unit is read as the next `terragrunt stack generate` will write it, and otherwise as it stands. */
export function readUnitFiles(reading: UnitReader, part?: StackPart): UnitFiles {
  const values = part && valuesFor(part, reading);
  const context = { ...contextOf(reading.unit, reading, part), ...(values && { values: () => values }) };
  const own = Config.open(join(reading.unit, UNIT_FILE), context);
  const over = autoincludeOf(context, part);
  const inputsOf = (config: Config | null): Layer['inputs'] => (config ? config.inputs : unknownFrom());
  const layers: Layer[] = [
    ...(own?.merged ?? []).map(({ config, strategy }): Layer => ({
      inputs: inputsOf(config),
      strategy: strategy === 'deep' ? 'deep' : 'shallow',
    })),
    { inputs: inputsOf(own), strategy: 'unknown' },
    { inputs: over.inputs, strategy: 'unknown' },
  ];
  const configs = [...(own?.merged ?? []).map(({ config }) => config), own];
  if (over.config !== undefined) configs.push(over.config);
  const ofPart = part?.stack
    .settings(part.block, [part.block.type, ...part.block.labels])
    .filter(({ name }) => !/\.(values|autoinclude\.inputs)$/.test(name));
  return {
    reading,
    own,
    ...mergeInputs(layers, reading),
    ...terraformOf(configs, reading),
    settings: [...configs.flatMap((config) => config?.settings() ?? []), ...(ofPart ?? [])],
  };
}
