import { parse, type MemberNode, type Node, type ObjectNode, type ValueNode } from '@humanwhocodes/momoa';
import { readBareTemplate } from './hcl-expression.js';
import type { WithTree } from './parser.js';
import {
  literal,
  OPAQUE,
  unplaced,
  type Argument,
  type BlockFilter,
  type Expression,
  type Extent,
  type Parsed,
  type Section,
  type Source,
} from './tree.js';

/** JSON cannot tell a block from an argument, so these are the blocks that matter, with their number of labels. */
const TOP_LEVEL = new Map(
  Object.entries({
    resource: 2,
    data: 2,
    ephemeral: 2,
    import: 0,
    include: 0,
    module: 1,
    variable: 1,
    output: 1,
    provider: 1,
    locals: 0,
    moved: 0,
    removed: 0,
    terraform: 0,
  }),
);
const NESTED = new Map(
  Object.entries({
    backend: 1,
    cloud: 0,
    content: 0,
    deployment_controller: 0,
    dynamic: 1,
    initial_lifecycle_hook: 0,
    instances_distribution: 0,
    lifecycle: 0,
    mixed_instances_policy: 0,
    scalable_target_action: 0,
    scaling_config: 0,
  }),
);

/** In a body, a member named `//` is a comment. As a label, or as a key of an object value, it is not. */
export const JSON_COMMENT = '//';

type ReadString = (text: string) => Expression;

/** Reads a `.tf.json` file. */
export function parseJsonConfiguration(source: Source, wanted: BlockFilter, withTree: WithTree): Parsed {
  const root = parseObject(source.text);
  if ('errorLine' in root) return root;

  const readString = (type: string, name: string): ReadString => {
    if (type !== 'variable') return (text) => parseTemplate(text, withTree);
    return name === 'type' ? (text) => parseTemplate(`\${${text}}`, withTree) : literal;
  };

  const readSections = (type: string, count: number, member: MemberNode, labels: string[]): Section[] =>
    objectsIn(member.value).flatMap((object) => {
      if (labels.length < count) {
        return object.members.flatMap((inner) =>
          readSections(type, count, inner, [...labels, nameOf(inner)]),
        );
      }
      if (TOP_LEVEL.has(type) && type !== 'resource' && !wanted(type, labels)) return [];
      const blocks = object.members.flatMap((inner) => {
        const innerCount = NESTED.get(nameOf(inner));
        return innerCount === undefined ? [] : readSections(nameOf(inner), innerCount, inner, []);
      });
      return {
        type,
        labels,
        // A block that is not among the known ones is read as an argument.
        arguments: object.members
          .filter((inner) => nameOf(inner) !== JSON_COMMENT)
          .map((inner) => readArgument(inner, source, readString(type, nameOf(inner)))),
        blocks,
        position: { file: source.file, line: member.loc.start.line },
        start: member.loc.start.offset,
        end: member.loc.end.offset,
      };
    });

  const blocks = root.members.flatMap((member) => {
    const count = TOP_LEVEL.get(nameOf(member));
    return count === undefined ? [] : readSections(nameOf(member), count, member, []);
  });
  return { arguments: [], blocks };
}

/** Reads a `.tfvars.json` file, whose strings are never templates. */
export function parseJsonValues(source: Source): Parsed {
  const root = parseObject(source.text);
  if ('errorLine' in root) return root;
  return { arguments: root.members.map((member) => readArgument(member, source, literal)), blocks: [] };
}

function parseObject(text: string): ObjectNode | { errorLine: number } {
  try {
    const { body } = parse(text);
    return body.type === 'Object' ? body : { errorLine: 1 };
  } catch (error) {
    if (error instanceof Error && 'line' in error) return { errorLine: Number(error.line) };
    throw error;
  }
}

function nameOf({ name }: MemberNode): string {
  return name.type === 'String' ? name.value : name.name;
}

function extentOf({ loc: { start, end } }: Node): Extent {
  return { start: start.offset, end: end.offset, line: start.line };
}

function objectsIn(node: ValueNode): ObjectNode[] {
  const items = node.type === 'Array' ? node.elements.map(({ value }) => value) : [node];
  return items.filter((item) => item.type === 'Object');
}

function readArgument(member: MemberNode, { file }: Source, read: ReadString): Argument {
  const { start, line } = extentOf(member);
  return { name: nameOf(member), expression: readValue(member.value, read), position: { file, line }, start };
}

function readValue(node: ValueNode, read: ReadString): Expression {
  const at = extentOf(node);
  if (node.type === 'Array')
    return { type: 'tuple', items: node.elements.map(({ value }) => readValue(value, read)), at };
  if (node.type === 'Object') {
    const entries = node.members.map((member): [Expression, Expression] => [
      { ...read(nameOf(member)), at: extentOf(member.name) },
      readValue(member.value, read),
    ]);
    return { type: 'object', entries, at };
  }
  return {
    ...(node.type === 'String' ? read(node.value) : literal('value' in node ? node.value : null)),
    at,
  };
}

/** Reads a template that stands alone, as a JSON string or the file of a `templatefile()` does. */
export function parseTemplate(text: string, withTree: WithTree): Expression {
  if (!/[$%]\{/.test(text)) return literal(text);
  if (text.includes('END_OF_JSON_STRING')) return OPAQUE;
  return withTree(`_ = <<END_OF_JSON_STRING\n${text}\nEND_OF_JSON_STRING\n`, (root) => {
    const [heredoc] = root.hasError ? [] : root.descendantsOfType('heredoc_template');
    return heredoc ? unplaced(readBareTemplate(heredoc)) : OPAQUE;
  });
}
