// A root that edits are tried in, and its conversion to and from the plain data that a plan stores.
import { readFile } from 'node:fs/promises';
import { isAbsolute, relative, resolve } from 'node:path';
import type { Configuration, Loading } from '../../declared/configuration.js';
import { evaluate } from '../../declared/evaluate/expression.js';
import { noNames } from '../../declared/evaluate/names.js';
import { formulaOf } from '../../declared/evaluate/value.js';
import type { Environment } from '../../environment/open.js';
import { expressionOf, type Expression } from '../../hcl/tree.js';
import type { FolderCoverage, ProofRoot } from '../../model/proof.js';
import type { Resource } from '../../model/resource.js';
import type { VarFlag } from '../../model/variables.js';
import { readState } from '../../state/read.js';
import { renderUnit } from '../../stores/terraform/run.js';

/** A root module with one workspace and one set of variables. */
export interface Root {
  /** The state's source. For a root that was not scanned, words such as `the workspace "staging"`. */
  readonly source: string;
  readonly isScanned: boolean;
  readonly loading: Omit<Loading, 'files'>;
  readonly stored: readonly Resource[];
  readonly coverage?: FolderCoverage;
  /** The file of the Terraform plan that gives its variables. */
  readonly tfPlan?: string;
  /** Variables to take as unknown. */
  readonly doubtful?: readonly string[];
  /** The variables that a `--var` gave when the plan was made, and that nothing gives now. */
  readonly lacking?: readonly string[];
}

export function portable(cwd: string, path: string): string {
  return isAbsolute(path) ? relative(cwd, path) || '.' : path;
}

export function describedRoot(
  { source, loading, stored, coverage, tfPlan }: Root,
  { root, values }: Configuration,
  doubtful: Iterable<string>,
): ProofRoot {
  const { cwd, workspace, unit, tool, given: { flags = [], namesVarFiles, planned } = {} } = loading.options;
  const spelling = (expression?: Expression): unknown =>
    expression && formulaOf(evaluate(expression, noNames()));
  const isAsWritten = (name: string): boolean => {
    const [assigned, variable] = [values.assigned.get(name), root?.variables.get(name)];
    if (!variable || assigned?.position) return true;
    return spelling(assigned?.expression) === spelling(expressionOf(variable, 'default'));
  };
  const inPlan = Object.keys(planned ?? {});
  const inputs = flags.flatMap((flag): ProofRoot['inputs'] => {
    if ('file' in flag) return [{ file: portable(cwd, flag.file) }];
    return values.assigned.get(flag.name)?.by === 'flag' ? [{ name: flag.name }] : [];
  });
  return {
    source,
    dir: portable(cwd, loading.dir),
    ...(workspace !== undefined && { workspace }),
    ...(unit && { unit: portable(cwd, unit.dir) }),
    ...(tool && { tool }),
    inputs: [...inputs, ...inPlan.filter((name) => !isAsWritten(name)).map((name) => ({ name }))],
    ...(namesVarFiles && { namesVarFiles }),
    ...(planned && {
      tfPlan: { ...(tfPlan && { file: portable(cwd, tfPlan) }), asWritten: inPlan.filter(isAsWritten) },
    }),
    doubtful: [...doubtful],
    stored: stored.map(({ address, kind, isCloudControl, identity }) => ({
      address,
      kind,
      ...(isCloudControl && { isCloudControl }),
      identity,
    })),
    ...(coverage && { coverage }),
  };
}

/** A missing plan file gives no variables. The proof then asks for the variables that it needs. */
async function variablesIn(
  cwd: string,
  file: string | undefined,
): Promise<Readonly<Record<string, unknown>>> {
  if (file === undefined) return {};
  return readFile(resolve(cwd, file))
    .then((bytes) => readState(bytes).variables ?? {})
    .catch(() => ({}));
}

export async function restoredRoot(
  {
    source,
    dir,
    workspace,
    unit,
    tool,
    inputs,
    namesVarFiles,
    tfPlan,
    doubtful,
    stored,
    coverage,
  }: ProofRoot,
  { cwd, stores }: Environment,
  vars: readonly VarFlag[],
): Promise<Root> {
  const passed = new Map(vars.flatMap((flag) => ('name' in flag ? [[flag.name, flag] as const] : [])));
  const flags = inputs.flatMap((input): VarFlag | [] =>
    'file' in input ? input : (passed.get(input.name) ?? []),
  );
  const names = inputs.flatMap((input) => ('name' in input ? input.name : []));
  const inPlan = await variablesIn(cwd, tfPlan?.file);
  const lacking = names.filter((name) => !passed.has(name) && !(name in inPlan));
  const planned =
    tfPlan &&
    Object.fromEntries<unknown>([
      ...tfPlan.asWritten.map((name) => [name, undefined] as const),
      ...names.map((name) => [name, passed.has(name) ? undefined : inPlan[name]] as const),
    ]);
  const options = {
    cwd,
    workspace,
    tool,
    given: { flags, namesVarFiles, planned },
    ...(unit !== undefined && {
      unit: { dir: unit, rendered: await renderUnit(unit, stores) },
    }),
  };
  const place = { partition: null, account: null, region: null };
  return {
    source,
    isScanned: true,
    loading: { dir, options },
    stored: stored.map(
      (names) => ({ ...names, tool: 'terraform', place, stored: null, declared: {} }) as Resource,
    ),
    coverage,
    doubtful: [...doubtful, ...lacking],
    lacking,
  };
}
