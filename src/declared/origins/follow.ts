// Traces a value back to the expression that wrote it. The evaluator decides each branch and key on the way.
import type { EditSite } from '../../model/block.js';
import { cached, groupBy } from '../../model/collections.js';
import type { Key } from '../address.js';
import { evaluate, fails } from '../evaluate/expression.js';
import { noNames } from '../evaluate/names.js';
import { repetitionOf } from '../evaluate/repetition.js';
import type { ModuleScope } from '../evaluate/scope.js';
import {
  entriesOf,
  formulaOf,
  isCollection,
  Mapping,
  memberOf,
  plain,
  Sequence,
  toBoolean,
  toNumber,
  toText,
  Unknown,
  type Evaluated,
} from '../evaluate/value.js';
import { argumentOf, spell, type Argument, type Expression, type ExpressionOf } from '../../hcl/tree.js';
import {
  callFrame,
  instanceFrame,
  leadTo,
  moduleFrame,
  roundsOf,
  within,
  type Frame,
  type Lead,
  type Path,
} from './frame.js';

/** A missing key, an unset variable or a null, where a value could be written. */
export interface Opening {
  readonly site: EditSite;
  readonly frame: Frame;
  /** The members of the object that lacks the key. */
  readonly beside?: ReadonlyMap<string, Lead>;
  /** For an unset variable: where the trail of its default ends. */
  readonly defaultEnd?: Lead | null;
}

export interface Trail {
  /** A literal, or else the expression that computes the value. `null` where the key is missing. */
  readonly end: Lead | null;
  /** The missing keys and nulls on the way to `end`. A value written at any of them would override `end`. */
  readonly openings: readonly Opening[];
}

const MISSING: Trail = { end: null, openings: [] };

/** Stops a circular trail. */
const MAX_STEPS = 500;

export function follow(lead: Lead): Trail {
  return new Follower().follow(lead);
}

/** Stops at the object, list or `for` that holds the path's last key. */
export function followToOwner(lead: Lead): Lead | null {
  return new Follower(true).follow(lead).end;
}

/** The place of the literal that a trail ends at, if it is in a file of the user's own. */
export function siteOf({ expression, path, file, line, isOptional }: Lead): EditSite | undefined {
  if (expression.type !== 'literal' || !expression.at || path.length > 0 || file === null) return undefined;
  return { file, line, end: expression.at.end, ...(isOptional && { isOptional }) };
}

export function isUnsetLiteral({ expression }: Lead): boolean {
  return expression.type === 'literal' && (expression.value === null || expression.value === '');
}

const valueFrames = new WeakMap<Frame['scope'], Frame>();

/** The frame of a root's variable values, which cannot refer to anything in the module. */
function valueFrame(scope: ModuleScope): Frame {
  return cached(valueFrames, scope, () => ({ ...moduleFrame(scope), names: noNames(scope.environment) }));
}

/** What a root variable is given from outside the module, and else its default. Either may be missing. */
export function rootSources({ scope }: Frame, name: string): Lead[] {
  const frame = valueFrame(scope);
  const assignment = scope.environment.values.assigned.get(name);
  const variable = scope.module.variables.get(name);
  const fallback = variable && argumentOf(variable, 'default');
  const { file = null, line = 1 } = assignment?.position ?? {};
  return [
    ...(assignment
      ? [{ expression: assignment.expression, path: [], frame, file, line, isOptional: true }]
      : []),
    ...(fallback ? [leadTo(fallback, frame)] : []),
  ];
}

class Follower {
  private steps = 0;

  constructor(private readonly stopsAtOwner = false) {}

  follow(lead: Lead): Trail {
    return (++this.steps < MAX_STEPS && this.step(lead)) || { end: lead, openings: [] };
  }

  /** `undefined` where this expression itself computes the value. */
  private step(lead: Lead): Trail | undefined {
    const { expression, path } = lead;
    const [key, ...rest] = path;
    if (this.stopsAtOwner && path.length === 1 && ['tuple', 'object', 'for'].includes(expression.type))
      return undefined;
    switch (expression.type) {
      case 'literal':
        return key !== undefined && expression.value === null ? MISSING : undefined;
      case 'name':
        return this.name(lead, expression.name);
      case 'attribute':
        return this.into(lead, expression.of, [expression.name, ...path]);
      case 'index': {
        const index = toText(valueOf(lead, expression.key));
        return index === undefined ? undefined : this.into(lead, expression.of, [index, ...path]);
      }
      case 'template':
        return expression.parts.length === 1 ? this.into(lead, expression.parts[0]) : undefined;
      case 'tuple':
        return key === undefined ? undefined : this.into(lead, expression.items[Number(key)], rest);
      case 'object':
      case 'for':
        return key === undefined ? undefined : this.member(lead, expression, key, rest);
      case 'conditional':
        return this.conditional(lead, expression);
      case 'call':
        return this.call(lead, expression);
      default:
        return undefined;
    }
  }

  private into(lead: Lead, expression: Expression | undefined, path = lead.path): Trail {
    return expression ? this.follow(within(lead, expression, path)) : MISSING;
  }

  /**
   * Follows the alternative that won, as in `try(a, b)`. `passed` are the earlier alternatives, where a
   * value could still be written.
   */
  private fallBack(passed: readonly Trail[], lead: Lead | undefined): Trail {
    const isFallback = passed.length > 0 && lead?.expression.type === 'literal';
    const { end, openings } = lead ? this.follow({ ...lead, isFallback }) : MISSING;
    return { end, openings: [...passed.flatMap(openingsOf), ...openings] };
  }

  private member(
    lead: Lead,
    expression: ExpressionOf<'object' | 'for'>,
    key: string,
    path: Path,
  ): Trail | undefined {
    const members = membersOf(lead, expression);
    if (!members) return undefined;
    const member = members.get(key);
    if (member) return this.follow({ ...member, path });
    const { file, line } = lead;
    if (expression.type === 'for' || !expression.at || path.length > 0 || file === null) return MISSING;
    return {
      end: null,
      openings: [{ site: { file, line, end: expression.at.end, key }, beside: members, frame: lead.frame }],
    };
  }

  private conditional(lead: Lead, { test, yes, no }: ExpressionOf<'conditional'>): Trail | undefined {
    const holds = toBoolean(valueOf(lead, test));
    if (holds === undefined) return undefined;
    const [taken, other] = holds ? [yes, no] : [no, yes];
    // As in `v.zone != null ? v.zone : "UTC"`, where setting the key would change the branch.
    const passed = other.type === 'attribute' && lead.path.length === 0 ? [this.into(lead, other)] : [];
    return this.fallBack(
      passed.filter((trail) => openingsOf(trail).length > 0),
      within(lead, taken, lead.path),
    );
  }

  private call(lead: Lead, call: ExpressionOf<'call'>): Trail | undefined {
    const { name, operands, expandsLast } = call;
    const { path, frame } = lead;
    const [key] = path;
    const firstWhere = (choices: readonly Expression[], gives: (operand: Expression) => boolean): Trail => {
      const index = choices.findIndex(gives);
      const passed = choices.slice(0, index < 0 ? undefined : index).map((choice) => this.into(lead, choice));
      return this.fallBack(passed, choices[index] && within(lead, choices[index], path));
    };
    const result = valueOf(lead, call);
    if (expandsLast) return this.rearranged(lead, call, result);

    if (name === 'lookup') {
      const [map, wanted, fallback] = operands;
      const [value, text] = [map && valueOf(lead, map), wanted && toText(valueOf(lead, wanted))];
      if (!(value instanceof Mapping) || text === undefined) return undefined;
      const trail = this.into(lead, map, [text, ...path]);
      return value.members.has(text)
        ? trail
        : this.fallBack([trail], fallback && within(lead, fallback, path));
    }
    if (name === 'yamldecode' || name === 'jsondecode') return this.decoded(lead, operands[0], result);
    if (plain(result) instanceof Unknown) return undefined;
    if (name === 'try') return firstWhere(operands, (operand) => !fails(operand, frame.names));
    if (name === 'coalesce')
      return firstWhere(operands, (operand) => ![null, ''].includes(valueOf(lead, operand) as string));
    if (name === 'merge' && key !== undefined)
      return firstWhere(
        operands.toReversed(),
        (operand) => memberOf(valueOf(lead, operand), key) !== undefined,
      );
    if (name === 'element' && operands[0] && operands[1]) {
      const [list, index] = [valueOf(lead, operands[0]), toNumber(valueOf(lead, operands[1]))];
      if (!(list instanceof Sequence) || index === undefined) return undefined;
      return this.into(lead, operands[0], [String(index % list.items.length), ...path]);
    }
    return CONVERSIONS.includes(name) ? this.into(lead, operands[0]) : this.rearranged(lead, call, result);
  }

  /** Continues the trail in the YAML or JSON file that `text` is read from. */
  private decoded(lead: Lead, text: Expression | undefined, result: Evaluated): Trail | undefined {
    const { end } = this.into(lead, text, []);
    const read = end?.path.length === 0 && end.expression.type === 'call' ? end.expression : undefined;
    if (!end || !read?.operands[0] || !['file', 'templatefile'].includes(read.name)) return undefined;
    const { scope } = lead.frame;
    const path = toText(valueOf(end, read.operands[0]));
    const data = path === undefined ? undefined : scope.environment.readData?.(path, read.name !== 'file');
    // A file that cannot be read has no parts to follow, but the offending line is worth naming.
    if (data?.type === 'opaque')
      return { end: { ...lead, file: data.at?.file ?? null, line: data.at?.line ?? 1 }, openings: [] };
    if (!data || plain(result) instanceof Unknown) return undefined;
    return this.into({ ...lead, frame: moduleFrame(scope) }, data);
  }

  /**
   * Functions such as flatten() and values() only move items, so a result that equals exactly one part
   * of the operands is that part.
   */
  private rearranged(lead: Lead, call: ExpressionOf<'call'>, result: Evaluated): Trail | undefined {
    if (!REARRANGEMENTS.includes(call.name)) return undefined;
    // The instances of a block that call values() on one map all get one result.
    const parts = cached(partsByFormula, isCollection(result) ? result : lead, () =>
      groupBy(
        call.operands.flatMap((operand) => partsOf(within(lead, operand), valueOf(lead, operand))),
        ({ formula }) => formula,
      ),
    );
    let value: Evaluated | undefined = result;
    for (let depth = 0; value !== undefined; value = memberOf(value, lead.path[depth++] ?? null)) {
      const formula = formulaOf(value);
      const [only, second] = (formula !== undefined && parts.get(formula)) || [];
      if (only && !second)
        return this.follow({ ...only.lead, path: [...only.lead.path, ...lead.path.slice(depth)] });
    }
    return undefined;
  }

  private name(lead: Lead, root: string): Trail | undefined {
    const { frame } = lead;
    const bound = frame.bound.get(root);
    if (bound) return this.onTo(bound(lead.path));
    const [name, ...path] = lead.path;
    if (name === undefined) return undefined;
    if (root === 'var') return this.variable(frame, name, path);
    if (root !== 'local') return this.onTo(attributeOf(frame, `${root}.${name}`, path));
    const local = argumentOf(frame.scope.module.locals, name);
    return this.onTo(local && leadTo(local, moduleFrame(frame.scope), path));
  }

  private onTo(lead: Lead | undefined): Trail | undefined {
    return lead && this.follow(lead);
  }

  private variable(frame: Frame, name: string, path: Path): Trail | undefined {
    const { scope } = frame;
    const { caller, module, environment } = scope;
    const variable = module.variables.get(name);
    if (!variable || (!caller && environment.values.doubtful.has(name))) return undefined;

    const inModule = (argument: Argument | undefined): Lead | undefined =>
      argument && leadTo(argument, moduleFrame(scope));
    const passed = caller && argumentOf(caller.body, name);
    const [source] = caller
      ? [
          passed
            ? { isOptional: true, ...leadTo(passed, callFrame(scope, caller)) }
            : inModule(argumentOf(variable, 'default')),
        ]
      : rootSources(frame, name);
    if (!source) return undefined;

    const written = this.follow({ ...source, path });
    const type = inModule(argumentOf(variable, 'type'));
    const trail = written.end || !type ? written : this.fallBack([written], optionalDefault(type, path));
    const site =
      path.length === 0 && !passed && (caller ? argumentSite(caller, name) : assignmentSite(scope, name));
    if (!site) return trail;
    const opening = { site, frame: moduleFrame(caller?.scope ?? scope), defaultEnd: trail.end };
    return { ...trail, openings: [opening, ...trail.openings] };
  }
}

/** Where a module call could pass a variable. */
function argumentSite(
  { scope: { module }, step }: NonNullable<ModuleScope['caller']>,
  key: string,
): EditSite | undefined {
  const call = module.downloaded ? undefined : module.calls.get(step.name);
  return call && { ...call.position, end: call.end, key };
}

/** Where a root variable that nothing sets could be set: in a unit's `inputs`, or beside the last variable that a file does set. */
function assignmentSite(scope: ModuleScope, key: string): EditSite | undefined {
  const { assigned, inputs } = scope.environment.values;
  if (assigned.has(key)) return undefined;
  const lead = inputs && { expression: inputs, path: [key], frame: valueFrame(scope), file: null, line: 1 };
  const [opening] = lead ? follow(lead).openings : [];
  if (opening) return opening.site;
  const { position, expression } = [...assigned.values()].findLast((last) => last.expression.at) ?? {};
  return position && expression?.at
    ? { ...position, end: expression.at.end, key, isBeside: true }
    : undefined;
}

const CONVERSIONS = ['nonsensitive', 'tobool', 'tolist', 'tomap', 'tonumber', 'tostring'];
const REARRANGEMENTS = [
  'coalescelist',
  'concat',
  'distinct',
  'flatten',
  'merge',
  'one',
  'reverse',
  'setproduct',
  'slice',
  'values',
  'zipmap',
];

function openingsOf({ end, openings }: Trail): Opening[] {
  const unset = end && isUnsetLiteral(end) && siteOf(end);
  return [...openings, ...(unset ? [{ site: unset, frame: end.frame }] : [])];
}

/** Cached, since every instance of a block asks the same questions of the expressions that they share. */
type Kept<T> = WeakMap<Frame, Map<Expression, T>>;
const values: Kept<Evaluated> = new WeakMap();
const membersByKey: Kept<Map<string, Lead> | undefined> = new WeakMap();
const partsByFormula = new WeakMap<object, Map<string | undefined, TemplatePiece[]>>();

function inFrame<T>(
  kept: Kept<T>,
  { frame, expression }: Pick<Lead, 'frame' | 'expression'>,
  make: () => T,
): T {
  return cached(
    cached(kept, frame, () => new Map<Expression, T>()),
    expression,
    make,
  );
}

export function valueOf({ frame }: Pick<Lead, 'frame'>, expression: Expression): Evaluated {
  return inFrame(values, { frame, expression }, () => evaluate(expression, frame.names));
}

/** `undefined` where the keys are not known. */
export function membersOf(
  lead: Lead,
  expression: ExpressionOf<'object' | 'for'>,
): Map<string, Lead> | undefined {
  return inFrame(membersByKey, lead, () => {
    if (valueOf(lead, expression) instanceof Unknown) return undefined;
    const text = (key: Expression, { names }: Frame): string => toText(evaluate(key, names)) ?? '';
    if (expression.type === 'object')
      return new Map(
        expression.entries.map(([key, value]) => [
          text(key, lead.frame),
          { isOptional: true, ...within(lead, value) },
        ]),
      );
    const { key, value, condition, grouped } = expression;
    if (grouped) return undefined;
    return new Map(
      roundsOf(lead, expression)
        .filter(({ names }) => !condition || toBoolean(evaluate(condition, names)))
        .map((frame, index) => [key ? text(key, frame) : String(index), within({ ...lead, frame }, value)]),
    );
  });
}

interface TemplatePiece {
  readonly lead: Lead;
  readonly formula: string | undefined;
}

/** A value and everything in it. */
function partsOf(lead: Lead, value: Evaluated): TemplatePiece[] {
  const entries = (value instanceof Sequence && value.isSet ? undefined : entriesOf(value)) ?? [];
  const inner = entries.flatMap(([key, item]) =>
    partsOf({ ...lead, path: [...lead.path, toText(key) ?? ''] }, item),
  );
  return [{ lead, formula: formulaOf(value) }, ...inner];
}

/** The output of a module or the argument of a resource that a reference such as `module.app["a"].zone` names. */
function attributeOf({ scope }: Frame, name: string, steps: Path): Lead | undefined {
  const body = scope.bodyOf(name);
  if (!body) return undefined;
  const repetition = repetitionOf(body);
  const index = repetition === 'single' ? undefined : steps[0];
  const [attribute, ...path] = repetition === 'single' ? steps : steps.slice(1);
  if (attribute === undefined) return undefined;
  const key: Key = repetition === 'count' ? Number(index) : index;
  if (!scope.module.calls.has(name)) {
    const argument = argumentOf(body, attribute);
    return (
      argument &&
      leadTo(
        argument,
        instanceFrame(scope, body, key, () => scope.instances(name)),
        path,
      )
    );
  }
  const child = scope.child({ name, key });
  const output = child?.module.outputs.get(attribute);
  const value = output && argumentOf(output, 'value');
  return child && value && leadTo(value, moduleFrame(child), path);
}

/** What `optional(TYPE, DEFAULT)` in a variable's type gives at a path where the value has nothing. */
function optionalDefault(lead: Lead, path: Path): Lead | undefined {
  const { expression: type } = lead;
  const [key, ...rest] = path;
  if (type.type === 'template' && type.parts[0]) return optionalDefault(within(lead, type.parts[0]), path);
  if (type.type !== 'call') return undefined;
  const [inner, fallback] = type.operands;
  if (type.name === 'optional')
    return (
      (inner && optionalDefault(within(lead, inner), path)) ?? (fallback && within(lead, fallback, path))
    );
  const member = inner?.type === 'object' ? inner.entries.find(([name]) => spell(name) === key)?.[1] : inner;
  return member && key !== undefined ? optionalDefault(within(lead, member), rest) : undefined;
}
