// Every file is read through `Files`, so that an edit can be tried by loading again with other text in its place.
import { join, resolve } from 'node:path';
import { unique } from '../../model/collections.js';
import { SchedfixError } from '../../model/errors.js';
import { compareText, didYouMean } from '../../model/text.js';
import type { VarFlag } from '../../model/variables.js';
import { evaluate } from '../evaluate/expression.js';
import { noNames } from '../evaluate/names.js';
import { formulaOf, isCollection } from '../evaluate/value.js';
import type { Assignment, Module, RootValues } from '../module.js';
import { parseHcl } from '../../hcl/hcl.js';
import { loadParser } from '../../hcl/parser.js';
import {
  expressionOf,
  fromJson,
  literal,
  OPAQUE,
  spell,
  unplaced,
  type Body,
  type Expression,
} from '../../hcl/tree.js';
import type { Files } from './files.js';
import type { LoadedUnit } from './terragrunt.js';
import { callOf } from './terragrunt/closed.js';
import { automaticVarFiles, findVarFiles, readNamedVarFile, readVarFile } from './var-files.js';

export interface RootFolder {
  readonly cwd: string;
  readonly dir: string;
  readonly names: readonly string[];
  readonly unit?: LoadedUnit;
}

/** The variable values that come from outside a root's folder. */
export interface GivenValues {
  /** In command-line order: the later flag wins. */
  readonly flags?: readonly VarFlag[];
  /** `flags` holds every var file that is in use, so the others in the folder mean nothing. */
  readonly namesVarFiles?: boolean;
  /** The user paired the folder with the state. The state is neither in that folder nor in its backend. */
  readonly namesFolder?: boolean;
  /** The `TF_VAR_*` variables, by the name after the prefix. */
  readonly environment?: ReadonlyMap<string, string>;
  /** A plan's `variables`, which override every other source. An `undefined` value means: use the value in the files. */
  readonly planned?: Readonly<Record<string, unknown>>;
}

/** Variable values that the real apply probably uses, though the user has not named them. */
export interface Guesses {
  /** The values with `TF_VAR_*` applied, if that sets anything. */
  readonly withEnvironment?: RootValues;
  /** The values with each var file that was found but not named, and with `TF_VAR_*`. */
  readonly byVarFile: ReadonlyMap<string, RootValues>;
}

type Assignments = (readonly [variable: string, assignment: Assignment])[];

/** Var files that were found, by path. `null` for a file that cannot be read, and so may set anything. */
type FoundFiles = ReadonlyMap<string, Assignments | null>;

const NO_GUESSES: Guesses = { byVarFile: new Map() };

/**
 * Applies Terraform's precedence. From the weakest: a unit's inputs, the environment, the files that Terraform loads by
 * itself, a unit's extra arguments, the flags.
 */
export async function readRootValues(
  root: Module | null,
  folder: RootFolder,
  given: GivenValues,
  files: Files,
): Promise<{ values: RootValues; guesses: Guesses }> {
  const flagged = await fromFlags(given.flags ?? [], root, files);
  if (!root || root.variables.size === 0) return { values: layered([], []), guesses: NO_GUESSES };
  const all = [...root.variables.keys()];
  if (given.planned) {
    const written = [...joined(await readFound(automaticPaths(folder), 'var-file', files)), ...flagged];
    const planned = fromPlan(given.planned, new Map(written), files);
    return {
      values: layered(
        planned,
        all.filter((name) => !(name in (given.planned ?? {}))),
      ),
      guesses: NO_GUESSES,
    };
  }

  const { cwd, dir, unit } = folder;
  const others = given.namesVarFiles || unit ? [] : await findVarFiles(resolve(cwd, dir));
  const found = await readFound(
    others.map((name) => join(dir, name)),
    'guessed',
    files,
  );
  const automatic = await readFound(automaticPaths(folder), 'var-file', files);
  const inputs = unit ? fromInputs(unit, root) : [];
  const extra = unit?.flags?.filter((flag) => 'file' in flag || root.variables.has(flag.name)) ?? [];
  const loaded = [...withNullInputs(automatic, inputs, unit), ...(await fromFlags(extra, root, files))];
  const environment = await fromEnvironment(given.environment ?? new Map(), root);

  // Sources that cannot be read, such as HCP Terraform's variables, may override anything but a flag.
  const isOutOfSight =
    root.runsRemotely || (unit && !unit.flags) || [...automatic.values(), ...found.values()].includes(null);
  const unlisted = unit?.hasUnknownInputs ? without(all, [...inputs, ...loaded]) : [];
  const elsewhere = isOutOfSight ? all : [...namesOf(joined(found)), ...unlisted];
  const byEnvironment = without(namesOf(environment), [...loaded, ...flagged]);
  const values = layered(
    [...inputs, ...loaded, ...flagged],
    [...without(elsewhere, flagged), ...byEnvironment],
  );

  const guess = (strongest: Assignments, doubtful: readonly string[]): RootValues =>
    layered([...inputs, ...environment, ...loaded, ...strongest], without(doubtful, strongest));
  const byVarFile = [...(given.flags?.length ? [] : found)].flatMap(([file, own]) =>
    own?.some(([name]) => root.variables.has(name))
      ? [[file, guess(own, isOutOfSight ? all : without(elsewhere, [...environment, ...loaded]))] as const]
      : [],
  );
  const withEnvironment = byEnvironment.length > 0 ? guess(flagged, elsewhere) : undefined;
  return {
    values: { ...values, inputs: unit?.allInputs },
    guesses: { withEnvironment, byVarFile: new Map(byVarFile) },
  };
}

/** A later assignment wins. */
function layered(assignments: Assignments, doubtful: readonly string[]): RootValues {
  const assigned = new Map(assignments);
  const settled = [...assigned].flatMap(([name, { by }]) =>
    by === 'guessed' || by === 'environment' ? [] : name,
  );
  return { assigned, doubtful: new Set(doubtful), settled: new Set(settled) };
}

/** Terragrunt copies a unit's files over those of its module. */
function automaticPaths({ dir, names, unit }: RootFolder): string[] {
  const all = unique([...names, ...(unit?.names ?? [])]).sort(compareText);
  return automaticVarFiles(all).map((name) => join(unit?.names.includes(name) ? unit.dir : dir, name));
}

/** Terragrunt passes inputs as `TF_VAR_*`, so a variable with no type receives a collection as a JSON string. */
function fromInputs({ inputs }: LoadedUnit, root: Module): Assignments {
  return [...inputs].flatMap(([name, input]) => {
    const variable = root.variables.get(name);
    const isText = variable && takesPlainText(variable) && isCollection(input.value);
    const expression = isText ? callOf('jsonencode', input.expression) : input.expression;
    return variable ? [[name, { ...input, expression }] as const] : [];
  });
}

/** Terragrunt writes `null` inputs to a var file, which Terraform loads after `terraform.tfvars` and first of the `*.auto.tfvars`. */
function withNullInputs(
  automatic: FoundFiles,
  inputs: Assignments,
  unit: LoadedUnit | undefined,
): Assignments {
  const files = [...automatic];
  const isAuto = ([file]: [string, unknown]): boolean => /\.auto\.tfvars(\.json)?$/.test(file);
  return [
    ...joined(new Map(files.filter((file) => !isAuto(file)))),
    ...inputs.filter(([name]) => unit?.inputs.get(name)?.value === null),
    ...joined(new Map(files.filter(isAuto))),
  ];
}

function joined(found: FoundFiles): Assignments {
  return [...found.values()].flatMap((assignments) => assignments ?? []);
}

function namesOf(assignments: Assignments): string[] {
  return assignments.map(([name]) => name);
}

function without(variables: readonly string[], assignments: Assignments): string[] {
  const assigned = new Set(namesOf(assignments));
  return variables.filter((name) => !assigned.has(name));
}

function assignmentsIn(body: Body, by: Assignment['by']): Assignments {
  return body.arguments.map(({ name, expression, position }) => [name, { expression, position, by }]);
}

async function readFound(paths: readonly string[], by: Assignment['by'], files: Files): Promise<FoundFiles> {
  const found = new Map<string, Assignments | null>();
  for (const file of paths) {
    const body = await readVarFile(file, files);
    found.set(file, body && assignmentsIn(body, by));
  }
  return found;
}

async function fromFlags(flags: readonly VarFlag[], root: Module | null, files: Files): Promise<Assignments> {
  const assignments: Assignments = [];
  for (const flag of flags) {
    if ('file' in flag)
      assignments.push(...assignmentsIn(await readNamedVarFile(flag.file, files), 'var-file'));
    else if (root)
      assignments.push([flag.name, { expression: await readFlag(flag, root), position: null, by: 'flag' }]);
  }
  return assignments;
}

async function readFlag({ name, value }: { name: string; value: string }, root: Module): Promise<Expression> {
  const variable = root.variables.get(name);
  if (!variable && root.partial) return OPAQUE;
  if (!variable)
    throw new SchedfixError(
      'usage',
      `--var sets "${name}", which the root module does not declare.${didYouMean(name, [...root.variables.keys()])}`,
    );
  const expression = await readText(value, variable);
  if (expression) return expression;
  throw new SchedfixError(
    'usage',
    `The value of --var ${name} could not be parsed. Its type takes HCL, such as --var '${name}={ key = "text" }'.`,
  );
}

async function fromEnvironment(environment: ReadonlyMap<string, string>, root: Module): Promise<Assignments> {
  const assignments: Assignments = [];
  for (const [name, text] of environment) {
    const variable = root.variables.get(name);
    if (!variable) continue;
    const expression = (await readText(text, variable)) ?? OPAQUE;
    assignments.push([name, { expression, position: null, by: 'environment' }]);
  }
  return assignments;
}

/** Whether Terraform takes a value from a flag or the environment as it stands. For any other type it parses HCL. */
function takesPlainText(variable: Body): boolean {
  const type = expressionOf(variable, 'type');
  return !type || ['string', 'number', 'bool'].includes(spell(type) ?? '');
}

async function readText(text: string, variable: Body): Promise<Expression | undefined> {
  if (takesPlainText(variable)) return literal(text);
  const parsed = parseHcl({ file: '', text: `value = (\n${text}\n)\n` }, () => false, await loadParser());
  const expression = 'errorLine' in parsed ? undefined : parsed.arguments[0]?.expression;
  return expression && unplaced(expression);
}

/**
 * A plan's variables. Where a var file sets the same value, the variable gets that position, so that it can be
 * edited there. A var file with a trial edit counts too, although it holds the new value.
 */
function fromPlan(
  variables: Readonly<Record<string, unknown>>,
  written: ReadonlyMap<string, Assignment>,
  { trial }: Files,
): Assignments {
  const spelling = (expression: Expression): string | undefined => formulaOf(evaluate(expression, noNames()));
  return Object.entries(variables).flatMap(([name, value]): Assignments => {
    if (value === undefined) return [...written].filter(([variable]) => variable === name);
    const [expression, inFile] = [fromJson(value), written.get(name)];
    const isSame =
      inFile?.position &&
      (trial?.has(inFile.position.file) || spelling(inFile.expression) === spelling(expression));
    return [[name, isSame ? { ...inFile, by: 'plan' } : { expression, position: null, by: 'plan' }]];
  });
}
