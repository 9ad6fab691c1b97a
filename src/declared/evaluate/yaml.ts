// YAML as Terraform's `yamldecode` reads it. The result is an expression, so that a value can be traced into the file.
import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import {
  literal,
  OPAQUE,
  type Expression,
  type Extent,
  type Primitive,
  type Source,
} from '../../hcl/tree.js';
import { cached } from '../../model/collections.js';
import { withoutLoneReturns } from '../../model/text.js';
import { asText } from './convert.js';
import { undecided } from './interruptions.js';
import { Mapping, Sequence, toNumber, Unknown, type Evaluated } from './value.js';

export const MERGE_KEY = '<<';

/** The offset that identifies a node in a `EditSite`. Nested block mappings all end at one offset, so their start is used. */
export function markOf(node: Yaml.Node): number {
  const [start = 0, end = 0] = node.range ?? [];
  return 'items' in node && !node.flow ? start : end;
}

/** For the `uniqueKeys` option: only `<<` may stand twice in a mapping. */
export function isRepeatedKey(left: Yaml.ParsedNode, right: Yaml.ParsedNode): boolean {
  return 'value' in left && 'value' in right && left.value === right.value && left.value !== MERGE_KEY;
}

/** What an unquoted scalar means to Terraform, whose YAML is neither 1.1 nor 1.2. `undefined` where that is not known here, as for `07`. */
function readPlainScalar(text: string): Primitive | undefined {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return true;
  if (/^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return false;
  if (/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(text)) return text;
  if (/^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$/.test(text)) return `${text}T00:00:00Z`;
  const number = /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) ? toNumber(text) : undefined;
  const mayBeConverted = /^[-+.\d][\w.+-]*$|^\d{4}-\d+-\d+/.test(text);
  return number ?? (mayBeConverted ? undefined : text);
}

function scalarOf({ type, value }: Yaml.Scalar, isTemplate: boolean): Expression {
  const text = String(value);
  if (isTemplate && /[$%]\{/.test(text)) return OPAQUE;
  const read = type === 'PLAIN' ? readPlainScalar(text) : text;
  // The unknown value keeps its text, so that two different scalars still compare as different.
  return read === undefined ? { type: 'call', name: 'yamldecode', operands: [literal(text)] } : literal(read);
}

/** Each `<<` wins over the keys before it. So only the last object, which may be empty, can take a new key. */
function mappingOf(pairs: readonly (readonly [Expression, Expression])[], at: Extent): Expression {
  const operands: Expression[] = [];
  let entries: (readonly [Expression, Expression])[] = [];
  for (const [key, value] of pairs) {
    if (key.type === 'literal' && key.value === MERGE_KEY) {
      operands.push({ type: 'object', entries }, value);
      entries = [];
    } else entries.push([key, value]);
  }
  const last: Expression = { type: 'object', entries, at };
  return operands.length === 0 ? last : { type: 'call', name: 'merge', operands: [...operands, last], at };
}

/**
 * A file that cannot be read gives an opaque expression at the offending line. `isTemplate` is for
 * `templatefile()`, which replaces `${ }` and `%{ }`.
 */
export function readYaml({ file, text }: Source, isTemplate = false): Expression {
  // Evaluation is synchronous, and few configurations need this package.
  const { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } = createRequire(
    import.meta.url,
  )('yaml') as typeof Yaml;
  const lineCounter = new LineCounter();
  // An editor counts offsets from after the byte order mark.
  const { contents, errors, warnings } = parseDocument(withoutLoneReturns(text.replace(/^\uFEFF/, '')), {
    schema: 'failsafe',
    logLevel: 'silent',
    uniqueKeys: isRepeatedKey,
    lineCounter,
  });
  const extent = (start: number, end = start): Extent => ({
    file,
    start,
    end,
    line: lineCounter.linePos(start).line,
  });
  const obstacles = [...errors, ...warnings].map(({ pos: [start] }) => start);

  const anchors = new Map<string, Expression>();
  const read = (node: unknown): Expression => {
    if (!isNode(node)) return literal(null);
    const at = extent(node.range?.[0] ?? 0, markOf(node));
    const made = isAlias(node) ? anchors.get(node.source) : node.tag ? undefined : readUntagged(node, at);
    if (!made) obstacles.push(at.start);
    if (made && node.anchor) anchors.set(node.anchor, made);
    return made ?? OPAQUE;
  };
  const readUntagged = (node: Yaml.Node, at: Extent): Expression | undefined => {
    if (isSeq(node)) return { type: 'tuple', items: node.items.map(read), at };
    if (isScalar(node)) return { ...scalarOf(node, isTemplate), at };
    return isMap(node)
      ? mappingOf(
          node.items.map(({ key, value }) => [read(key), read(value)]),
          at,
        )
      : undefined;
  };
  const root = contents && obstacles.length === 0 ? read(contents) : undefined;
  return root && obstacles.length === 0 ? root : { ...OPAQUE, at: extent(obstacles[0] ?? 0) };
}

export function valueOfYaml(document: Expression): Evaluated {
  // Cached, so that nested aliases are shared and not expanded before the budget checks the result's size.
  const values = new Map<Expression, Evaluated>();
  const membersOf = (value: Evaluated): [string, Evaluated][] =>
    value instanceof Mapping ? [...value.members] : undecided();
  const valueOf = (expression: Expression): Evaluated =>
    cached(values, expression, () => {
      switch (expression.type) {
        case 'literal':
          return typeof expression.value === 'string' ? expression.value.normalize() : expression.value;
        case 'tuple':
          return new Sequence(expression.items.map(valueOf));
        case 'object':
          return new Mapping(
            new Map(expression.entries.map(([key, value]) => [asText(valueOf(key)), valueOf(value)])),
          );
        case 'call':
          return expression.name === 'merge'
            ? new Mapping(new Map(expression.operands.map(valueOf).flatMap(membersOf)))
            : new Unknown('quotes around a YAML value that looks like a number or a date');
        default:
          return undecided();
      }
    });
  return valueOf(document);
}
