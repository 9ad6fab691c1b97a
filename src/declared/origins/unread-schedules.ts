// Finds schedules that are passed to a module which never reads them. Terraform creates no action, and gives no warning.
import { childrenOf, argumentOf, spell, type Argument, type Expression } from '../../hcl/tree.js';
import type { UnreadSchedules } from '../../model/block.js';
import { groupBy, memo } from '../../model/collections.js';
import type { Configuration } from '../configuration.js';
import type { Module, ModuleCall } from '../module.js';
import { resembles } from './misspelling.js';

/** An expression, in the call whose module holds it. */
interface Written {
  readonly expression: Expression;
  readonly file: string;
  readonly line: number;
  /** `undefined` for a root variable's value, which can refer to nothing. */
  readonly within: ModuleCallSite | undefined;
}

/** A module call, regardless of its instances. The root counts as a call whose arguments are its variable values. */
interface ModuleCallSite {
  /** Such as `module.cluster.module.pool`, and empty for the root. */
  readonly address: string;
  readonly callee: Pick<ModuleCall, 'module' | 'helper' | 'passesSchedule'>;
  readonly caller: ModuleCallSite | undefined;
  readonly arguments: readonly Pick<Argument, 'name' | 'expression' | 'position'>[];
}

const NAMES = ['schedules', 'scheduled_actions', 'scheduled_scaling', 'scheduled_scaling_actions'];
const TIMING_KEY = /recurrence|schedule|cron/i;
const SIZE_KEY = /^(min|max|desired)|size|capacity/i;

const verdicts = memo<boolean>(10_000);

function isNameOfSchedules(key: string): boolean {
  return verdicts(key, () =>
    NAMES.some((name) => resembles(key.replace(/^(auto_?scaling|scaling|asg)_?/i, ''), name)),
  );
}

function withCallsBelow(call: ModuleCallSite): ModuleCallSite[] {
  const below = [...(call.callee.module?.calls ?? [])].flatMap(([name, callee]) =>
    withCallsBelow({
      address: call.address ? `${call.address}.${name}` : name,
      callee,
      caller: call,
      arguments: callee.body.arguments,
    }),
  );
  return [call, ...below];
}

function mayHoldKeys({ type }: Expression): boolean {
  return type !== 'literal';
}

/** An expression's children, or the definition of the local or variable that it refers to. */
function partsOf(written: Written): Written[] {
  const { expression, file, line, within } = written;
  const root = expression.type === 'attribute' && spell(expression.of);
  const module = within?.callee.module;
  if (expression.type !== 'attribute' || !module || (root !== 'local' && root !== 'var'))
    return childrenOf(expression)
      .filter(mayHoldKeys)
      .map((child) => ({ expression: child, file, line, within }));
  const passed = root === 'var' && within.arguments.find(({ name }) => name === expression.name);
  if (passed) return [{ expression: passed.expression, ...passed.position, within: within.caller }];
  const variable = module.variables.get(expression.name);
  const own =
    root === 'local'
      ? argumentOf(module.locals, expression.name)
      : variable && argumentOf(variable, 'default');
  return own ? [{ expression: own.expression, ...own.position, within }] : [];
}

/** Visits all that a value may be made from. `visit` gives the parts to go on with. */
function walk<T extends Written>(
  start: T,
  visit: (written: T) => readonly T[],
  seen = new Set<Expression>(),
): void {
  const waiting = [start];
  for (const written of waiting) {
    if (seen.has(written.expression)) continue;
    seen.add(written.expression);
    for (const part of visit(written)) waiting.push(part);
  }
}

/** Needs both a time and a size, since the schedule of a backup or a job has a time too. */
function holdsScalingSchedules(value: Written): boolean {
  let missing = [TIMING_KEY, SIZE_KEY];
  walk(value, (written) => {
    const { expression } = written;
    const keys = expression.type === 'object' ? expression.entries.map(([key]) => spell(key) ?? '') : [];
    missing = missing.filter((pattern) => !keys.some((key) => pattern.test(key)));
    return missing.length > 0 ? partsOf(written) : [];
  });
  return missing.length === 0;
}

interface FoundSchedules extends UnreadSchedules {
  readonly call: ModuleCallSite;
}

/** The arguments of a call that hold scaling schedules, and such keys within its other arguments. */
function schedulesPassedBy(call: ModuleCallSite): FoundSchedules[] {
  const found: FoundSchedules[] = [];
  const take = (path: readonly string[], value: Written): boolean => {
    if (!isNameOfSchedules(path.at(-1) ?? '') || !holdsScalingSchedules(value)) return false;
    const { file, line, within } = value;
    if (!within?.callee.module?.downloaded)
      found.push({ call, module: call.address, path, position: { file, line } });
    return true;
  };
  const seen = new Set<Expression>();
  for (const { name, expression: given, position } of call.arguments) {
    const value = { expression: given, ...position, within: call.caller };
    if (take([name], value)) continue;
    walk(
      { ...value, path: [name] },
      (written) => {
        const { expression, path } = written;
        if (expression.type !== 'object') return partsOf(written).map((part) => ({ path, ...part }));
        return expression.entries
          .filter(([, member]) => mayHoldKeys(member))
          .map(([key, member]) => ({
            ...written,
            expression: member,
            line: key.at?.line ?? written.line,
            path: [...path, spell(key) ?? '*'],
          }))
          .filter((member) => !take(member.path, member));
      },
      seen,
    );
  }
  return found;
}

function callersOf({ caller }: ModuleCallSite): ModuleCallSite[] {
  return caller ? [caller, ...callersOf(caller)] : [];
}

function moduleOf({ callee }: ModuleCallSite): Module | null {
  return callee.module ?? callee.helper?.() ?? null;
}

/** Whether a called module may use the argument or key at `path`. A module with a file that does not parse may use any. */
function mayRead({ call, path }: Pick<FoundSchedules, 'call' | 'path'>): boolean {
  const module = moduleOf(call);
  if (!module || module.partial) return true;
  const [argument = '', key = ''] = [path[0], path.at(-1)].map((name) => name?.replace(/\W/g, '\\$&'));
  if (path.length === 1) return new RegExp(String.raw`\bvar(\.|\[")${argument}(?![\w-])`).test(module.code());

  const byName = String.raw`(?<!\b(var|local))\.${key}(?![\w-])|"${key}\\?"(?!\s*[:=])`;
  const asWhole = String.raw`(json|yaml)encode\(\s*(each\.value|var\.${argument})\s*\)`;
  const reads = new RegExp(`${byName}|${asWhole}`);
  return [...callersOf(call), ...withCallsBelow(call)].some((other) =>
    reads.test(moduleOf(other)?.code() ?? ''),
  );
}

/** Whether a call may ignore its schedules, judged by text alone so that most calls' arguments need no parsing. */
function mayOverlook(call: ModuleCallSite, inValues: readonly string[]): boolean {
  const written = callersOf(call).flatMap((caller) => moduleOf(caller)?.assignedNames() ?? []);
  const paths = [
    ...call.arguments.map(({ name }) => [name]),
    ...[...written, ...inValues].map((key) => ['*', key]),
  ];
  return paths.some((path) => isNameOfSchedules(path.at(-1) ?? '') && !mayRead({ call, path }));
}

function placeOf({ position, path }: FoundSchedules): string {
  return JSON.stringify([position, path.at(-1)]);
}

/** `holdsJudged` picks the calls to check even if their text shows no schedule, since the schedule may be in a var file. */
export function unreadSchedules(
  { root, values: { assigned }, inputs }: Configuration,
  holdsJudged: (call: string) => boolean,
): UnreadSchedules[] {
  if (!root) return [];
  // A var file or an included file may serve other roots too, with other variables.
  const given = new Map([...inputs, ...[...assigned].filter(([name]) => root.variables.has(name))]);
  const values = [...given].flatMap(([name, { expression, position }]) =>
    position ? { name, expression, position } : [],
  );
  const top: ModuleCallSite = {
    address: '',
    callee: { module: root, passesSchedule: () => true },
    caller: undefined,
    arguments: values,
  };
  const calls = withCallsBelow(top);
  const inFiles = schedulesPassedBy(top);
  const inValues = inFiles.flatMap(({ path }) => path.slice(-1));
  const suspects = calls
    .filter(({ callee, caller }) => (callee.module ?? callee.helper) && !caller?.callee.module?.downloaded)
    .filter(({ address, callee }) => holdsJudged(address) || callee.passesSchedule())
    .flatMap((call) => (call === top ? inFiles : mayOverlook(call, inValues) ? schedulesPassedBy(call) : []))
    .filter((found) => !mayRead(found));
  if (suspects.length === 0) return [];

  // One local can be given to several modules, and a module can hand what it is given to another.
  const receivers = groupBy(calls.flatMap(schedulesPassedBy), placeOf);
  return Array.from(groupBy(suspects, placeOf))
    .filter(([place]) => !receivers.get(place)?.some(mayRead))
    .map(([, [first, ...others]]) => {
      const { module, path, position } = (first.module === '' ? others[0] : undefined) ?? first;
      return { module, path, position };
    });
}
