// The code that declares an action as AWS has it, in each tool's language.
import { actionSpec, SPECS } from '../kinds/index.js';
import type { Adoptee } from '../model/adoption.js';
import { groupBy } from '../model/collections.js';
import type { ActionKind, Named, ParentKind } from '../model/resource.js';
import { printable } from '../model/text.js';
import { concealed, type ActionValues, type Field, type FieldValues, type Value } from '../model/values.js';
import { parseExpression } from '../schedule/expression.js';
import { fieldAttributes, identityAttributes } from '../state/attributes.js';
import { withoutKeys } from '../state/formats/address.js';

export interface AdoptedResource extends Pick<Adoptee, 'kind' | 'tool'> {
  /** The resource's name in the code. */
  readonly label: string;
  /** The parts of its identity, in the order of its kind's attributes. */
  readonly names: readonly string[];
  readonly values: ActionValues;
  readonly ignored?: readonly Field[];
  /** The comment above the resource. */
  readonly remark: string;
}

type NestedArgument = readonly [path: readonly string[], value: Value];

export function namesOf(parent: Named<ParentKind>, name: string): string[] {
  const parts: Readonly<Record<string, string>> = parent.identity;
  return [...identityAttributes(parent).map(([part]) => parts[part] ?? ''), name];
}

/** Gives each name a label that none of the `addresses` has, and that it has not given before. */
export function labeller(addresses: readonly string[]): (name: string) => string {
  const taken = new Set(addresses.map((address) => withoutKeys(address).replace(/^.*(\.|::)/s, '')));
  return (name) => {
    const stem = name.replace(/\W+/g, '_').replace(/^(?=\d)/, '_');
    let label = stem;
    for (let copy = 2; taken.has(label); copy++) label = `${stem}_${copy}`;
    taken.add(label);
    return label;
  };
}

export function placeWords({ account, region }: Adoptee): string {
  return [account, region].filter(Boolean).join(', ');
}

/** Leaves out a start that AWS advances, which would go stale in the source. An import keeps the live start, and any pause. */
export function declaredValues(kind: ActionKind, values: ActionValues): ActionValues {
  // A one-off's start is its only run.
  return values.schedule === null ? values : concealed(values, SPECS[kind].volatile);
}

function argumentsOf({ kind, tool, names, values }: AdoptedResource): NestedArgument[] {
  const { unsetSize } = actionSpec(kind);
  const declared: FieldValues = declaredValues(kind, values);
  return [
    ...identityAttributes({ kind }).map(([, attribute], index): NestedArgument => [
      attribute[tool],
      names[index] ?? '',
    ]),
    ...fieldAttributes(kind).map(([field, attribute]): NestedArgument => [
      attribute[tool],
      declared[field] ?? (attribute.type === 'size' && unsetSize === -1 ? -1 : null),
    ]),
  ].filter(([, value]) => value !== null);
}

function ignoredPaths({ kind, tool, ignored = [] }: AdoptedResource): (readonly string[])[] {
  return fieldAttributes(kind).flatMap(([field, attribute]) =>
    ignored.includes(field) ? [attribute[tool]] : [],
  );
}

/** Lines for plain arguments, then for each nested block, as `line` and `block` spell them. */
function body(
  all: readonly NestedArgument[],
  line: (name: string, value: Value, width: number) => string,
  block: (name: string) => [string, string],
): string[] {
  const plain = all
    .filter(([path]) => path.length === 1)
    .map(([[name = ''], value]) => [name, value] as const);
  const width = Math.max(...plain.map(([name]) => name.length));
  const nested = groupBy(
    all.filter(([path]) => path.length > 1),
    ([[name = '']]) => name,
  );
  return [
    ...plain.map(([name, value]) => line(name, value, width)),
    ...[...nested].flatMap(([name, inner]) => {
      const [opening, closing] = block(name);
      return [
        opening,
        ...body(
          inner.map(([[, ...path], value]) => [path, value]),
          line,
          block,
        ),
        closing,
      ];
    }),
  ].map((text) => `  ${text}`);
}

function hclValue(value: Value): string {
  if (typeof value !== 'string') return String(value);
  return `"${printable(value.replace(/["\\]/g, '\\$&')).replace(/([$%])\{/g, '$1$1{')}"`;
}

function comment({ kind, remark }: AdoptedResource): string {
  const overwrites = ' It has no import: creating it overwrites the action in AWS with the same values.';
  return printable(remark) + (actionSpec(kind).hasImport ? '' : overwrites);
}

export function toHcl(declaration: AdoptedResource): string {
  const { kind, label, names } = declaration;
  const type = SPECS[kind].terraform;
  const lines = body(
    argumentsOf(declaration),
    (name, value, width) => `${name.padEnd(width)} = ${hclValue(value)}`,
    (name) => [`${name} {`, '}'],
  );
  const ignored = ignoredPaths(declaration).map((path) => path.join('[0].'));
  const importing = ['', 'import {', `  to = ${type}.${label}`, `  id = ${hclValue(names.join('/'))}`, '}'];
  return [
    `# ${comment(declaration)}`,
    `resource "${type}" "${label}" {`,
    ...lines,
    ...(ignored.length > 0 ? ['  lifecycle {', `    ignore_changes = [${ignored.join(', ')}]`, '  }'] : []),
    '}',
    ...(actionSpec(kind).hasImport ? importing : []),
  ].join('\n');
}

export function toTypeScript(declaration: AdoptedResource): string {
  const { kind, label, names } = declaration;
  const constructor = SPECS[kind].pulumi.replace(/\/\w+/, '').replaceAll(':', '.');
  const literal = (value: unknown): string => printable(JSON.stringify(value));
  const lines = body(
    argumentsOf(declaration),
    (name, value) => `${name}: ${literal(value)},`,
    (name) => [`${name}: {`, '},'],
  );
  const ignored = ignoredPaths(declaration).map((path) => literal(path.join('.')));
  const options = [
    ...(actionSpec(kind).hasImport ? [`import: ${literal(names.join('/'))}`] : []),
    ...(ignored.length > 0 ? [`ignoreChanges: [${ignored.join(', ')}]`] : []),
  ];
  return [
    `// ${comment(declaration)}`,
    `new ${constructor}("${label}", {`,
    ...lines,
    options.length > 0 ? `}, { ${options.join(', ')} });` : '});',
  ].join('\n');
}

export function toImportFile(declarations: readonly AdoptedResource[]): string {
  const resources = declarations.map(({ kind, label, names }) => ({
    type: SPECS[kind].pulumi,
    name: label,
    id: names.join('/'),
  }));
  return JSON.stringify({ resources }, null, 2);
}

/** Why no generated code can adopt the action without changing its runs. `null` if some can. */
export function whyNoCode(
  kind: ActionKind,
  names: readonly string[],
  { schedule, startTime }: ActionValues,
): string | null {
  if (actionSpec(kind).hasImport)
    return names.some((name) => name.includes('/'))
      ? 'The provider cannot import a name with a slash. Declare it by hand, with the start of any pause: creating it overwrites the action.'
      : null;
  return schedule !== null && parseExpression(kind, schedule).type === 'rate' && startTime === null
    ? 'Its rate() counts from when it was put, so putting it again would move its runs.'
    : null;
}
