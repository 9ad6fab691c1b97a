// A project's program, as far as it can be read without running it.
import { posix } from 'node:path';
import { formatPosition, type Position } from '../../model/block.js';
import type { Declared } from '../../model/resource.js';
import type { Subject } from '../../model/subject.js';
import { unique } from '../../model/collections.js';
import type { Field, FieldValues } from '../../model/values.js';
import { attributeOf } from '../../state/attributes.js';
import type { StackConfig } from './config.js';
import type { ProgramResource } from './declarations.js';
import { readText } from './files.js';
import { isNullish, memberAt, required, stringIn, untraced, type Traced, type Untraced } from './traced.js';
import { yamlDeclarations } from './yaml-program.js';
import { readYaml, yamlNames } from './yaml-values.js';

export interface Program {
  /** The resources that it declares for one stack, or why the program cannot be followed. */
  declarations(config: StackConfig): readonly ProgramResource[] | Untraced;
  /** For a language that is not parsed: a guess from the text of the line that sets the field. */
  hint?(subject: Subject, field: Field, config: StackConfig): Traced | undefined;
  /** Why the program's entry point cannot be read. */
  readonly trouble?: Untraced;
}

/** How many lines below a resource's source position are searched for its arguments. */
const NEARBY_LINES = 20;

async function nodeProgram(
  dir: string,
  main: string,
  files: readonly string[],
  cwd: string,
): Promise<Program> {
  const [{ Modules }, { ScriptTracer }] = await Promise.all([
    import('./script/modules.js'),
    import('./script/tracer.js'),
  ]);
  const modules = new Modules(dir, cwd);
  const starts = [await modules.entry(main)];
  for (const file of files) starts.push(await modules.load(file));
  return {
    declarations(config) {
      const tracer = new ScriptTracer(config);
      for (const start of starts) {
        const failure = start && 'editor' in start && tracer.start(start);
        if (failure) return failure;
      }
      return tracer.declarations;
    },
    trouble: starts.find((start) => start !== undefined && 'reason' in start),
  };
}

/** Tells `time_zone="UTC"` from `TimeZone: pulumi.String(cfg.Require("zone"))`. */
function hintIn(
  lines: readonly string[],
  from: Position,
  argument: string,
  config: StackConfig,
): Traced | undefined {
  const name = argument.replace(/[A-Z]/g, '_?$&');
  const setting = new RegExp(String.raw`\b${name}["']?\s*[:=(]\s*(?:pulumi\.\w+\()?(.*)`, 'i');
  const given = lines.slice(from.line - 1, from.line + NEARBY_LINES).map((line) => setting.exec(line)?.[1]);
  const index = given.findIndex((text) => text !== undefined);
  const at = { ...from, line: from.line + index };
  if (/^["'\d-]/.test(given[index] ?? ''))
    return untraced(
      at,
      `is written at ${formatPosition(at)}, in a language that is not edited. Make the change by hand.`,
    );
  const key = /^\w+\.(?:get|require)\w*\(["']([^"']+)["']\)/i.exec(given[index] ?? '')?.[1];
  const value = key === undefined ? undefined : config.get(key);
  return value && value.type !== 'collection' && !isNullish(value) ? required(value) : undefined;
}

async function unparsedProgram(files: readonly string[], cwd: string): Promise<Program> {
  const texts = await Promise.all(files.map((file) => readText(file, cwd)));
  const linesOf = new Map(
    texts.flatMap((one) => (one && 'text' in one ? [[one.name, one.text.split('\n')]] : [])),
  );
  return {
    declarations: () => [],
    hint({ programPosition: from, kind, declared }, field, config) {
      const argument = attributeOf(kind, field)?.pulumi.at(-1);
      if (!from || !argument || (declared as Declared<FieldValues>)[field] === 'omitted') return undefined;
      return hintIn(linesOf.get(from.file) ?? [], from, argument, config);
    },
  };
}

/** `settings` are those of Pulumi.yaml, in the folder `dir`. */
export async function openProgram(
  settings: Traced,
  dir: string,
  subjects: readonly Subject[],
  cwd: string,
): Promise<Program> {
  const runtime = memberAt(settings, 'runtime');
  const language = stringIn(runtime) || stringIn(memberAt(runtime, 'name'));
  const main = stringIn(memberAt(settings, 'main'));
  const files = unique(subjects.flatMap(({ programPosition }) => programPosition?.file ?? []));
  if (language === 'nodejs') return nodeProgram(dir, main, files, cwd);
  // With a compiler, the YAML is the output of a command.
  if (language !== 'yaml' || stringIn(memberAt(memberAt(runtime, 'options'), 'compiler')))
    return unparsedProgram(files, cwd);
  const names = ['Main.json', 'Main.yaml', ...(main ? yamlNames('Pulumi') : [])];
  const program =
    (await readYaml(
      names.map((name) => posix.join(dir, main, name)),
      cwd,
    )) ?? settings;
  return {
    declarations: (config) => yamlDeclarations(program, config),
    ...(program.type === 'untraced' && { trouble: program }),
  };
}
