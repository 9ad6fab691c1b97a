import { messageOf } from '../../model/errors.js';
import { readBareTemplate } from './hcl-expression.js';
import { locateJson, type JsonMember, type JsonNode, type JsonObject } from './json-spans.js';
import type { WithTree } from './parser.js';
import {
  literal,
  OPAQUE,
  type Argument,
  type BlockFilter,
  type Expression,
  type Parsed,
  type Section,
  type Source,
} from './tree.js';

/** JSON cannot tell a block from an argument, so these are the blocks that matter, with their number of labels. */
const TOP_LEVEL = new Map(
  Object.entries({
    resource: 2,
    module: 1,
    variable: 1,
    output: 1,
    provider: 1,
    locals: 0,
    moved: 0,
    terraform: 0,
  }),
);
const NESTED = new Map(
  Object.entries({
    backend: 1,
    cloud: 0,
    deployment_controller: 0,
    dynamic: 1,
    initial_lifecycle_hook: 0,
    instances_distribution: 0,
    lifecycle: 0,
    mixed_instances_policy: 0,
    scalable_target_action: 0,
  }),
);

type ReadString = (text: string) => Expression;

/** Reads a `.tf.json` file. */
export function parseJsonConfiguration(source: Source, wanted: BlockFilter, withTree: WithTree): Parsed {
  const root = parseObject(source.text);
  if ('errorLine' in root) return root;

  const readString = (type: string, name: string): ReadString => {
    if (type !== 'variable') return (text) => parseTemplate(text, withTree);
    return name === 'type' ? (text) => parseTemplate(`\${${text}}`, withTree) : literal;
  };

  const readSections = (type: string, count: number, member: JsonMember, labels: string[]): Section[] =>
    objectsIn(member.value).flatMap((object) => {
      if (labels.length < count) {
        return object.members.flatMap((inner) => readSections(type, count, inner, [...labels, inner.name]));
      }
      if (TOP_LEVEL.has(type) && !wanted(type, labels)) return [];
      const blocks = object.members.flatMap((inner) => {
        const innerCount = NESTED.get(inner.name);
        return innerCount === undefined ? [] : readSections(inner.name, innerCount, inner, []);
      });
      return {
        type,
        labels,
        // Every member is listed here, blocks too, since an edit must know each one's commas.
        arguments: object.members.map((inner) => readArgument(inner, source, readString(type, inner.name))),
        blocks,
        position: { file: source.file, line: member.line },
        start: member.start,
        end: member.value.end,
        verbatim: [],
      };
    });

  const blocks = root.members.flatMap((member) => {
    const count = TOP_LEVEL.get(member.name);
    return count === undefined ? [] : readSections(member.name, count, member, []);
  });
  return { arguments: [], blocks };
}

/** Reads a `.tfvars.json` file, whose strings are never templates. */
export function parseJsonValues(source: Source): Parsed {
  const root = parseObject(source.text);
  if ('errorLine' in root) return root;
  return { arguments: root.members.map((member) => readArgument(member, source, literal)), blocks: [] };
}

function parseObject(text: string): JsonObject | { errorLine: number } {
  try {
    JSON.parse(text);
  } catch (error) {
    const offset = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
    return { errorLine: text.slice(0, offset).split('\n').length };
  }
  const root = locateJson(text);
  return root.type === 'object' ? root : { errorLine: 1 };
}

function objectsIn(node: JsonNode): JsonObject[] {
  return (node.type === 'array' ? node.items : [node]).filter((item) => item.type === 'object');
}

function readArgument(
  { name, start, line, value }: JsonMember,
  { file }: Source,
  read: ReadString,
): Argument {
  const expression = readValue(value, read);
  return { name, expression, position: { file, line }, start, valueStart: value.start, end: value.end };
}

function readValue(node: JsonNode, read: ReadString): Expression {
  switch (node.type) {
    case 'primitive':
      return typeof node.value === 'string' ? read(node.value) : literal(node.value);
    case 'array':
      return { type: 'tuple', items: node.items.map((item) => readValue(item, read)) };
    case 'object':
      return {
        type: 'object',
        entries: node.members.map(({ name, value }) => [read(name), readValue(value, read)]),
      };
  }
}

function parseTemplate(text: string, withTree: WithTree): Expression {
  if (!/[$%]\{/.test(text)) return literal(text);
  return withTree(`_ = <<END_OF_JSON_STRING\n${text}\nEND_OF_JSON_STRING\n`, (root) => {
    const [heredoc] = root.hasError ? [] : root.descendantsOfType('heredoc_template');
    return heredoc ? readBareTemplate(heredoc) : OPAQUE;
  });
}
