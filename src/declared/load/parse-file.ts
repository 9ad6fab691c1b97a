import { memo } from '../../schedule/memo.js';
import { TERRAFORM_TYPES } from '../../state/attributes.js';
import { NAMING_ATTRIBUTES } from '../module.js';
import { parseHcl } from '../syntax/hcl.js';
import { parseJsonConfiguration } from '../syntax/json.js';
import type { WithTree } from '../syntax/parser.js';
import type { BlockFilter, Parsed, Source } from '../syntax/tree.js';

const OTHER_BLOCKS = ['module', 'variable', 'locals', 'output', 'provider', 'moved', 'terraform'];

const isWanted: BlockFilter = (type, [label = '']) =>
  type === 'resource'
    ? NAMING_ATTRIBUTES.has(label) || TERRAFORM_TYPES.has(label)
    : OTHER_BLOCKS.includes(type);

/** The blocks of a file that could bear on a judged resource, or with `isWhole` all of them. */
export function parseFile(source: Source, isWhole: boolean, withTree: WithTree): Parsed {
  const parse = source.file.endsWith('.json') ? parseJsonConfiguration : parseHcl;
  return parse(source, isWhole ? () => true : isWanted, withTree);
}

const recent = memo<Parsed>(200);

/** For a called module's file. A fleet's roots call the same few, and parsing is most of what they cost. */
export function parseShared(source: Source, isWhole: boolean, withTree: WithTree): Parsed {
  return recent(`${String(isWhole)}\0${source.file}\0${source.text}`, () =>
    parseFile(source, isWhole, withTree),
  );
}
