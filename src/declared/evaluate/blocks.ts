// The arguments and nested blocks of a resource, with `dynamic` blocks expanded.
import {
  expressionOf,
  generatedType,
  spell,
  type Body,
  type Expression,
  type Section,
} from '../../hcl/tree.js';
import { evaluate } from './expression.js';
import { withName, type Names } from './names.js';
import { entriesOf, Mapping, Unknown, unknownIn, type Evaluated } from './value.js';

/** A block, with the names that its expressions can use. */
export interface NamedBody {
  readonly body: Body;
  readonly names: Names;
}

export function nestedBlocks({ body, names }: NamedBody, type: string): NamedBody[] | Unknown {
  const sections = body.blocks.filter((block) => generatedType(block) === type);
  if (sections.length === 0 && expressionOf(body, type))
    return new Unknown(`${type} to be written as a block`);
  const blocks = sections.flatMap<NamedBody | Unknown>((section) =>
    section.type === 'dynamic' ? expand(section, names) : { body: section, names },
  );
  return blocks.find((block) => block instanceof Unknown) ?? (blocks as NamedBody[]);
}

function expand(dynamic: Section, names: Names): NamedBody[] | Unknown {
  const forEach = expressionOf(dynamic, 'for_each');
  const content = dynamic.blocks.find(({ type }) => type === 'content');
  const collection = forEach ? evaluate(forEach, names) : null;
  const entries = entriesOf(collection);
  if (!entries || !content) return unknownIn(collection) ?? new Unknown('a valid dynamic block');
  const iterator = spell(expressionOf(dynamic, 'iterator')) ?? generatedType(dynamic) ?? null;
  return entries.map(([key, value]) => ({
    body: content,
    names: withName(names, iterator, new Mapping(new Map(Object.entries({ key, value })))),
  }));
}

/** The argument at a path of single nested blocks. `null` if the argument or any of those blocks is missing. */
export function argumentAt(block: NamedBody, [name = '', ...rest]: readonly string[]): Evaluated {
  if (rest.length === 0) {
    const expression = expressionOf(block.body, name);
    return expression ? evaluate(expression, block.names) : null;
  }
  const blocks = nestedBlocks(block, name);
  if (blocks instanceof Unknown) return blocks;
  const [only, second] = blocks;
  if (second) return new Unknown(`a single ${name} block`);
  return only ? argumentAt(only, rest) : null;
}

/** Whether `ignore_changes` covers the argument at a path. An entry that cannot be read is taken to cover everything. */
export function ignoresChanges(resource: Body, path: readonly string[]): boolean {
  const lifecycle = resource.blocks.find(({ type }) => type === 'lifecycle');
  const list = lifecycle && expressionOf(lifecycle, 'ignore_changes');
  if (!list) return false;
  const entries = list.type === 'tuple' ? list.items.map(ignoredPath) : [[]];
  return entries.some((entry) => path.every((name, at) => name === (entry[at] ?? name)));
}

/** An entry's names without its indexes. `all` and `"*"` give an empty path, which matches every argument. */
function ignoredPath(entry: Expression): string[] {
  const text = spell(entry) ?? '';
  return text === 'all' ? [] : text.split(/\[.*?\]|\./).filter((name) => /^[a-z_]/i.test(name));
}
