// A Terragrunt unit: where its module is, and what it passes to it.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import type { UnreadPath } from '../../model/coverage.js';
import type { VarFlag } from '../../model/variables.js';
import { dig, fieldsOf, isObject, listOf, textOf } from '../../state/json/values.js';
import type { Assignment } from '../module.js';
import { fromJson, spell, type Expression } from '../../hcl/tree.js';
import { configurationFiles } from '../../hcl/file-names.js';
import { mayDeclare } from '../../hcl/skim.js';
import { Files } from './files.js';
import { nearby, readUnitFiles, UNKNOWN, type UnitFiles } from './terragrunt-files.js';

export interface UnitOptions {
  readonly dir: string;
  /** The output of `terragrunt render --json`. Without it, only what is literal is known. */
  readonly rendered?: unknown;
}

export interface LoadedUnit {
  readonly dir: string;
  readonly names: readonly string[];
  /** `null` where the module cannot be found. */
  readonly moduleDir: string | null;
  /** The copy of the module in which Terragrunt has run `init`, if there is one. */
  readonly workingDir: string | undefined;
  readonly inputs: ReadonlyMap<string, Assignment>;
  /** It may have inputs beyond those. */
  readonly hasUnknownInputs: boolean;
  /** What its `extra_arguments` add to an apply. `undefined` if that is not known. */
  readonly flags: readonly VarFlag[] | undefined;
  readonly unread: readonly UnreadPath[];
}

/** `configDir` is the unit's own folder, unless its module is known already. */
export async function readUnit(
  { dir, rendered }: UnitOptions,
  configDir: string,
  cwd: string,
  files: Files,
): Promise<LoadedUnit> {
  const written = await readUnitFiles(dir, cwd, files);
  const settings = rendered ?? written.settings;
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
    inputs: inputsOf(dig(rendered, 'inputs'), written),
    hasUnknownInputs: rendered === undefined && written.hasUnknownInputs,
    flags: flagsOf(dig(settings, 'terraform', 'extra_arguments'), (path) => {
      const absolute = resolve(cwd, dir, path);
      return existsSync(absolute) ? nearby(absolute, cwd) : undefined;
    }),
    unread: unread.flatMap((reason) => (reason ? { path: dir, reason, command: null } : [])),
  };
}

/** The absolute paths of the local modules that these folders run as Terragrunt units, also through a computed source. */
export async function modulesOfUnits(dirs: readonly string[], cwd: string): Promise<Set<string>> {
  const files = new Files((path) => resolve(cwd, path));
  const modules = new Set<string>();
  for (const dir of dirs) {
    const source = dig((await readUnitFiles(dir, cwd, files)).settings, 'terraform', 'source');
    if (typeof source === 'string' && resolve(cwd, dir, source) !== resolve(cwd, dir))
      modules.add(resolve(cwd, dir, source));
  }
  return modules;
}

function inputsOf(rendered: unknown, written: UnitFiles): Map<string, Assignment> {
  // Where the text lists every input, one that only Terragrunt gives is being removed by an edit on trial.
  const unlisted = written.hasUnknownInputs && isObject(rendered) ? Object.keys(rendered) : [];
  const inputs = new Map<string, Assignment>();
  for (const name of [...written.inputs.keys(), ...unlisted]) {
    const { value, expression, position = written.position } = written.inputs.get(name) ?? {};
    const worked = dig(rendered, name);
    const grafted = graft(worked === undefined ? value : worked, expression);
    inputs.set(name, { expression: grafted, position, by: 'inputs' });
  }
  return inputs;
}

/**
 * A value with its literal parts taken from the text, where they can be edited. While an edit is tried the value is
 * still the old one, so the text wins.
 */
function graft(value: unknown, written: Expression | undefined): Expression {
  if (written?.type === 'literal') return written;
  if (written?.type === 'tuple')
    return { ...written, items: written.items.map((item, index) => graft(listOf(value)[index], item)) };
  if (written?.type !== 'object' || written.entries.some(([key]) => key.type !== 'literal'))
    return fromJson(value);
  return {
    ...written,
    entries: written.entries.map(([key, item]) => [key, graft(dig(value, spell(key) ?? ''), item)]),
  };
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
async function locateModule(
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
  // A mark holds the hash of its source's query, such as `ref=v1.2.0`. A copy of another version says nothing.
  const parameters = new URLSearchParams(query);
  parameters.sort();
  const version = createHash('sha1').update(parameters.toString()).digest('base64url');
  const [newest] = marks
    .filter((mark) => isLocal || readFileSync(mark, 'utf8') === version)
    .sort((left, right) => statSync(right).mtimeMs - statSync(left).mtimeMs);
  const workingDir = newest && nearby(join(dirname(newest), subfolder), cwd);
  return { dir: isLocal ? nearby(path, cwd) : workingDir, workingDir };
}
