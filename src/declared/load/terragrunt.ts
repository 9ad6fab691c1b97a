// A Terragrunt unit: where its module is, and what the unit passes to that module.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import type { UnreadPath } from '../../model/coverage.js';
import type { Notice } from '../../model/results.js';
import { listOf } from '../../model/text.js';
import type { VarFlag } from '../../model/variables.js';
import { dig, fieldsOf, isObject, textOf } from '../../state/json/values.js';
import type { Assignment } from '../module.js';
import { argumentOf, fromJson, type Expression, type Section } from '../../hcl/tree.js';
import type { Position } from '../../model/block.js';
import { groupBy, unique } from '../../model/collections.js';
import { unknownIn, type Evaluated } from '../evaluate/value.js';
import { configurationFiles } from '../../hcl/file-names.js';
import { loadParser } from '../../hcl/parser.js';
import { generateCommand } from '../../hcl/terragrunt-stack.js';
import { mayDeclare } from '../../hcl/skim.js';
import type { Files } from './files.js';
import { callOf } from './terragrunt/closed.js';
import type { TerragruntSetting } from './terragrunt/config.js';
import { UNIT_FILE } from './terragrunt/paths.js';
import { nearby, UnitReader } from './terragrunt/reading.js';
import { UNKNOWN, versionOf, withRendered } from './terragrunt/rendered.js';
import { partAt, topOf } from './terragrunt/stack.js';
import { readUnitFiles, type UnitFiles } from './terragrunt/unit-files.js';

export interface UnitOptions {
  readonly dir: string;
  /** The output of `terragrunt render --json`. Without it, only what is literal is known. */
  readonly rendered?: unknown;
}

export interface Input extends Assignment {
  readonly value: Evaluated;
  /** The input is written in the unit's own `inputs`, which no other unit shares. */
  readonly isOwn: boolean;
}

export interface LoadedUnit {
  readonly dir: string;
  readonly names: readonly string[];
  /** `null` where the module cannot be found. */
  readonly moduleDir: string | null;
  /** The copy of the module in which Terragrunt has run `init`, if there is one. */
  readonly workingDir: string | undefined;
  readonly inputs: ReadonlyMap<string, Input>;
  /** One `merge()` of the objects that the inputs come from. */
  readonly allInputs: Expression;
  /** The unit may have more inputs than `inputs` lists. */
  readonly hasUnknownInputs: boolean;
  /** The variable flags that `extra_arguments` adds to an apply. `undefined` if they are not known. */
  readonly flags: readonly VarFlag[] | undefined;
  readonly unread: readonly UnreadPath[];
  readonly notices: readonly Notice[];
  /** All else that the unit gives to Terragrunt, such as `remote_state.config`, as one block for each file. */
  readonly settings: () => Section[];
  /** Only Terragrunt could say which module the unit runs, and Terragrunt was not asked. */
  readonly hasUnknownSource: boolean;
  /** The unit's `terraform.source`, which may hold credentials. */
  readonly source: string | undefined;
  /** For a unit that a stack generates: the outermost stack's folder, and the inputs that are out of date in the generated copy. */
  readonly stack?: { readonly dir: string; readonly staleInputs: readonly string[] };
}

/** `configDir` is the unit's own folder, unless its module is known already. */
export async function readUnit(
  { dir, rendered }: UnitOptions,
  configDir: string,
  cwd: string,
  files: Files,
): Promise<LoadedUnit> {
  const reading = new UnitReader(resolve(cwd, dir), cwd, await loadParser(), files);
  const part = partAt(reading.unit, reading);
  const written = readUnitFiles(reading, part);
  // Terragrunt renders the unit as it is on disk: without the trial edit, and as last generated.
  const standing = part || reading.unedited !== reading ? readUnitFiles(reading.unedited) : written;
  const settings = rendered ?? written.asRendered;
  const position = (written.own && argumentOf(written.own.body, 'inputs')?.position) ?? {
    file: join(dir, UNIT_FILE),
    line: 1,
  };
  const source = dig(settings, 'terraform', 'source');
  const names = files.list(dir);
  const hasOwnFiles = configurationFiles(names).length > 0;
  const copied =
    typeof source === 'string' && source !== '' ? await locateModule(dir, source, cwd) : undefined;
  const located = copied ? copied.dir : hasOwnFiles ? dir : undefined;
  const moduleDir = (configDir === dir ? located : configDir) ?? null;

  const generates = Object.values(fieldsOf(dig(settings, 'generate'))).some((block) =>
    mayDeclare(textOf(dig(block, 'contents')) ?? '', 'resource', 'module', 'moved'),
  );
  const addsBlocks =
    generates || (hasOwnFiles && moduleDir !== null && resolve(cwd, moduleDir) !== resolve(cwd, dir));
  const stack = part && { dir: nearby(topOf(part), cwd), staleInputs: changedInputs(written, standing) };
  const unread = [
    moduleDir === null && 'a Terragrunt unit whose module is not downloaded',
    moduleDir === dir && source === UNKNOWN && 'the source of a Terragrunt unit',
    addsBlocks && 'blocks that a Terragrunt unit adds to its module',
  ];
  return {
    dir,
    names,
    moduleDir,
    workingDir: copied?.workingDir,
    inputs: inputsOf(written, standing, rendered, position),
    allInputs: callOf('merge', ...written.knownParts),
    hasUnknownInputs: rendered === undefined && written.unknownParts.length > 0,
    hasUnknownSource: source === UNKNOWN,
    source: textOf(source),
    settings: () => settingsOf(written, position),
    stack,
    notices: stack?.staleInputs.length
      ? [
          {
            message: `Its generated files are out of date for ${listOf(stack.staleInputs)}, so it was judged as its stack now declares it. Run "${generateCommand(stack.dir)}" before the next apply.`,
          },
        ]
      : [],
    flags: flagsOf(dig(settings, 'terraform', 'extra_arguments'), (path) => {
      const absolute = resolve(cwd, dir, path);
      return existsSync(absolute) ? nearby(absolute, cwd) : undefined;
    }),
    unread: unread.flatMap((reason) => (reason ? { path: dir, reason, command: null } : [])),
  };
}

/** The absolute paths of the local modules that these folders run as Terragrunt units, also through a computed source. */
export async function modulesOfUnits(dirs: readonly string[], cwd: string): Promise<Set<string>> {
  const withTree = await loadParser();
  const modules = new Set<string>();
  for (const dir of dirs) {
    const reading = new UnitReader(resolve(cwd, dir), cwd, withTree);
    const source = reading.textOf(readUnitFiles(reading).source);
    if (source !== undefined && resolve(cwd, dir, source) !== resolve(cwd, dir))
      modules.add(resolve(cwd, dir, source));
  }
  return modules;
}

function settingsOf({ settings, unknownParts }: UnitFiles, inputs: Position): Section[] {
  const unknown: TerragruntSetting = {
    name: 'inputs',
    position: inputs,
    expression: { type: 'tuple', items: unknownParts },
  };
  return Array.from(
    groupBy([...settings, unknown], ({ position }) => position.file),
    ([file, own]) => ({
      type: file,
      labels: [],
      position: { file, line: 1 },
      start: 0,
      end: 0,
      arguments: own.map((setting) => ({ ...setting, start: 0 })),
      blocks: [],
    }),
  );
}

function changedInputs(now: UnitFiles, before: UnitFiles): string[] {
  const digestIn = ({ byName, reading }: UnitFiles, name: string): string | undefined => {
    const input = byName.get(name);
    return input && reading.digestOf(input);
  };
  return unique([...now.byName.keys(), ...before.byName.keys()]).filter(
    (name) => digestIn(now, name) !== digestIn(before, name),
  );
}

/** `whole` is the position of the unit's `inputs`. */
function inputsOf(now: UnitFiles, before: UnitFiles, unit: unknown, whole: Position): Map<string, Input> {
  const rendered = fieldsOf(dig(unit, 'inputs'));
  const unlisted = Object.keys(rendered).filter((name) => !before.byName.has(name));
  // An input that the unit's files set and Terragrunt's rendering lacks does not apply, as when Terragrunt ignores a stack's autoinclude.
  const isDropped = (name: string): boolean => {
    const old = unit === undefined || name in rendered ? undefined : before.byName.get(name);
    const value = old ? before.reading.valueOf(old) : null;
    return value !== null && !unknownIn(value);
  };
  const listed = [...now.byName.keys()].filter((name) => !isDropped(name));
  const expressionOf = (name: string): Expression => {
    const [written, old] = [now.byName.get(name), before.byName.get(name)];
    if (!written) return fromJson(rendered[name]);
    if (!old || rendered[name] === undefined) return written;
    return withRendered(versionOf(written, now.reading), versionOf(old, before.reading), rendered[name]);
  };
  return new Map(
    unique([...unlisted, ...listed]).map((name) => {
      const expression = expressionOf(name);
      const { file = whole.file, line = whole.line } = now.byName.get(name)?.at ?? {};
      const [value, isOwn] = [now.reading.valueOf(expression), file === whole.file && !!expression.at];
      return [name, { expression, position: { file, line }, by: 'inputs', value, isOwn }];
    }),
  );
}

function flagsOf(blocks: unknown, locate: (path: string) => string | undefined): VarFlag[] | undefined {
  const flags: VarFlag[] = [];
  for (const block of Object.values(isObject(blocks) ? blocks : {})) {
    const commands = dig(block, 'commands');
    if (Array.isArray(commands) && !commands.includes('apply') && !commands.includes('plan')) continue;
    const environment = dig(block, 'env_vars') ?? {};
    if (!isObject(environment) || Object.keys(environment).some((name) => name.startsWith('TF_VAR_'))) return;

    const [words, required, optional] = ['arguments', 'required_var_files', 'optional_var_files'].map(
      (name) => {
        const list = dig(block, name) ?? [];
        return Array.isArray(list) && list.every((item) => typeof item === 'string') ? list : undefined;
      },
    );
    if (!words || !required || !optional) return;
    const all = [
      ...words,
      ...[...required, ...optional.filter(locate)].flatMap((file) => ['-var-file', file]),
    ];
    for (const [index, word] of all.entries()) {
      const [, flag, operand = all[index + 1] ?? ''] = /^--?(var|var-file)(?:=(.*))?$/s.exec(word) ?? [];
      const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(operand) ?? [];
      const file = flag === 'var-file' ? locate(operand) : undefined;
      if (file !== undefined) flags.push({ file });
      else if (flag === 'var' && name !== undefined) flags.push({ name, value });
      else if (flag) return;
    }
  }
  return flags;
}

/** Where a unit's module is, and the copy of it in which Terragrunt has run `init`. */
export async function locateModule(
  unit: string,
  source: string,
  cwd: string,
): Promise<{ dir: string | undefined; workingDir: string | undefined }> {
  const [address = '', query = ''] = source.split('?');
  const subfolder = address.replace(/^.*?:\/\/\/?/, '').split('//')[1] ?? '';
  const path = resolve(cwd, unit, source);
  const isLocal = isAbsolute(source) || source.startsWith('.') || existsSync(path);

  const { glob } = await import('tinyglobby');
  const marks = await glob('.terragrunt-cache/*/*/.terragrunt-source-version', {
    cwd: resolve(cwd, unit),
    absolute: true,
  });
  // The version file holds the hash of the source's query, such as `ref=v1.2.0`. A copy of another version is ignored.
  const parameters = new URLSearchParams(query);
  parameters.sort();
  const version = createHash('sha1').update(parameters.toString()).digest('base64url');
  const [newest] = marks
    .filter((mark) => isLocal || readFileSync(mark, 'utf8') === version)
    .sort((left, right) => statSync(right).mtimeMs - statSync(left).mtimeMs);
  const workingDir = newest && nearby(join(dirname(newest), subfolder), cwd);
  return { dir: isLocal ? nearby(path, cwd) : workingDir, workingDir };
}
