import { TERRAFORM_TYPES } from '../../state/attributes.js';
import type { WithTree } from '../../hcl/parser.js';
import { parseSource } from '../../hcl/read.js';
import type { BlockFilter, Body, Source } from '../../hcl/tree.js';
import type { Files } from './files.js';

const WANTED_BLOCKS = [
  'resource',
  'module',
  'variable',
  'locals',
  'output',
  'provider',
  'moved',
  'removed',
  'terraform',
];

const isJudged: BlockFilter = (type, [label = '']) => type === 'resource' && TERRAFORM_TYPES.has(label);

/** The blocks of a file that could bear on a judged resource, or for a trial all of them. */
export function parseFile(source: Source, files: Files, withTree: WithTree): Body | null {
  const wanted: BlockFilter = (type) => files.trial !== undefined || WANTED_BLOCKS.includes(type);
  const onMistake = (line: number): void => {
    files.noteMistake(source, line);
  };
  const demand = files.trial ? undefined : { isUrgent: isJudged, onMistake };
  return files.parse(source, () => parseSource(source, wanted, withTree, demand));
}
