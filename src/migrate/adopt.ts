// Code that takes over the actions which only AWS has, and changes none of their runs.
import type { Forecast } from '../forecast/forecast.js';
import { actionSpec, SPECS } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import type { ActionKind, Tool } from '../model/resource.js';
import { liveValues } from '../model/subject.js';
import { printable } from '../model/text.js';
import { concealed, type ActionValues, type FieldValues, type Instant, type Value } from '../model/values.js';
import { parseExpression } from '../schedule/expression.js';
import { fieldAttributes, identityAttributes } from '../state/attributes.js';

/** One unmanaged action. */
export interface Adoptee {
  /** The state that holds its group or target, or another action on that. */
  readonly source: string;
  readonly tool: Tool;
  readonly kind: ActionKind;
  readonly name: string;
  readonly target: string;
  readonly account: string | null;
  readonly region: string | null;
  /** Why it gets no code. */
  readonly skipped: string | null;
}

/** The text of one file: Terraform's blocks, a file for `pulumi import --file`, or TypeScript for a Pulumi program. */
export interface AdoptionFile {
  readonly language: 'hcl' | 'pulumi-import' | 'typescript';
  readonly text: string;
}

interface Candidate {
  readonly adoptee: Adoptee;
  /** The parts of its identity, in the order of its kind's attributes. */
  readonly names: readonly string[];
  readonly values: ActionValues;
}

interface Labelled extends Candidate {
  readonly label: string;
}

type Argument = readonly [path: readonly string[], value: Value];

function whySkipped(
  kind: ActionKind,
  { schedule, startTime, endTime }: ActionValues,
  now: Instant,
): string | null {
  const type = schedule === null ? 'at' : parseExpression(kind, schedule).type;
  if (type === 'at') return 'It runs only once.';
  if (endTime !== null && endTime <= now) return 'It has ended.';
  return type === 'rate' && startTime === null
    ? 'Its rate() counts from when it was put, so putting it again would move its runs.'
    : null;
}

function candidatesOn({ family, members, parent, now }: Forecast): Candidate[] {
  const { kind, named, resource, actions } = family;
  const holder = resource ?? actions[0];
  if (!named || !holder) return [];
  const parts: Readonly<Record<string, string>> = named.identity;
  const parentNames = identityAttributes(named).map(([part]) => parts[part] ?? '');
  return members.flatMap(({ name, subjects, live }) => {
    const values = subjects.length === 0 && liveValues(live);
    if (!values) return [];
    const { account, region } = parent;
    const skipped = whySkipped(kind, values, now);
    const adoptee = {
      source: holder.source,
      tool: holder.tool,
      kind,
      name,
      target: parent.name ?? '',
      account,
      region,
      skipped,
    };
    return { adoptee, names: [...parentNames, name], values };
  });
}

function argumentsOf({ adoptee: { kind, tool }, names, values }: Candidate): Argument[] {
  const { unsetSize } = actionSpec(kind);
  // A start that AWS moves on would go stale in the source. An import keeps the live one, a pause included.
  const declared: FieldValues = concealed(values, SPECS[kind].volatile);
  return [
    ...identityAttributes({ kind }).map(([, attribute], index): Argument => [
      attribute[tool],
      names[index] ?? '',
    ]),
    ...fieldAttributes(kind).map(([field, attribute]): Argument => [
      attribute[tool],
      declared[field] ?? (attribute.type === 'size' && unsetSize === -1 ? -1 : null),
    ]),
  ].filter(([, value]) => value !== null);
}

/** Lines for plain arguments, then for each nested block, as `line` and `block` spell them. */
function body(
  all: readonly Argument[],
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

function whereabouts({ source, account, region }: Adoptee): string {
  return printable(`For ${source}, in ${[account, region].filter(Boolean).join(', ')}.`);
}

function toHcl(candidate: Labelled): string {
  const { adoptee, label, names } = candidate;
  const type = SPECS[adoptee.kind].terraform;
  const lines = body(
    argumentsOf(candidate),
    (name, value, width) => `${name.padEnd(width)} = ${hclValue(value)}`,
    (name) => [`${name} {`, '}'],
  );
  const importing = ['', 'import {', `  to = ${type}.${label}`, `  id = ${hclValue(names.join('/'))}`, '}'];
  const { hasImport } = actionSpec(adoptee.kind);
  return [
    `# ${whereabouts(adoptee)}${hasImport ? '' : ' It has no import: creating it overwrites the action in AWS with the same values.'}`,
    `resource "${type}" "${label}" {`,
    ...lines,
    '}',
    ...(hasImport ? importing : []),
  ].join('\n');
}

function toTypeScript(candidate: Labelled): string {
  const { adoptee, label } = candidate;
  const constructor = SPECS[adoptee.kind].pulumi.replace(/\/\w+/, '').replaceAll(':', '.');
  const lines = body(
    argumentsOf(candidate),
    (name, value) => `${name}: ${printable(JSON.stringify(value))},`,
    (name) => [`${name}: {`, '},'],
  );
  return [
    `// ${whereabouts(adoptee)} It has no import: creating it overwrites the action in AWS with the same values.`,
    `new ${constructor}("${label}", {`,
    ...lines,
    '});',
  ].join('\n');
}

function toImportFile(candidates: readonly Labelled[]): string {
  const resources = candidates.map(({ adoptee, label, names }) => ({
    type: SPECS[adoptee.kind].pulumi,
    name: label,
    id: names.join('/'),
  }));
  return JSON.stringify({ resources }, null, 2);
}

function languageOf({ adoptee: { tool, kind } }: Candidate): AdoptionFile['language'] {
  if (tool === 'terraform') return 'hcl';
  return actionSpec(kind).hasImport ? 'pulumi-import' : 'typescript';
}

/** `addresses` are those of the scanned resources, whose names are taken. */
export function adoption(
  forecasts: readonly Forecast[],
  isWanted: (name: string) => boolean,
  addresses: readonly string[],
): { actions: Adoptee[]; files: AdoptionFile[] } {
  const candidates = forecasts.flatMap(candidatesOn).filter(({ adoptee }) => isWanted(adoptee.name));
  const taken = new Set(
    addresses.map((address) => address.replace(/\[.*\]$/s, '').replace(/^.*(\.|::)/s, '')),
  );
  const labelled = candidates
    .filter(({ adoptee }) => adoptee.skipped === null)
    .map((candidate) => {
      const stem = candidate.adoptee.name.replace(/\W+/g, '_').replace(/^(?=\d)/, '_');
      let label = stem;
      for (let copy = 2; taken.has(label); copy++) label = `${stem}_${copy}`;
      taken.add(label);
      return { ...candidate, label };
    });
  const files = Array.from(groupBy(labelled, languageOf), ([language, own]) => {
    const parts =
      language === 'pulumi-import' ? [toImportFile(own)] : own.map(language === 'hcl' ? toHcl : toTypeScript);
    return { language, text: `${parts.join('\n\n')}\n` };
  });
  return { actions: candidates.map(({ adoptee }) => adoptee), files };
}
