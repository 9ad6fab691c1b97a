import { memo } from '../../model/collections.js';
import { TERRAFORM_TYPES } from '../../state/attributes.js';
import { parseHclOnDemand } from '../../hcl/hcl-on-demand.js';
import { parseHcl } from '../../hcl/hcl.js';
import { parseJsonConfiguration } from '../../hcl/json.js';
import type { WithTree } from '../../hcl/parser.js';
import { skim, type SkimmedBody } from '../../hcl/skim.js';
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
  'terraform',
];

const isJudged: BlockFilter = (type, [label = '']) => type === 'resource' && TERRAFORM_TYPES.has(label);

/** By text: a repository's roots call the same few modules, and often hold copies of one file. */
const recent = memo<SkimmedBody | null>(1000);

/** The blocks of a file that could bear on a judged resource, or for a trial all of them. */
export function parseFile(source: Source, files: Files, withTree: WithTree): Body | null {
  const { file, text } = source;
  const wanted: BlockFilter = (type) => files.trial !== undefined || WANTED_BLOCKS.includes(type);
  return files.parse(source, () => {
    if (file.endsWith('.json')) return parseJsonConfiguration(source, wanted, withTree);
    const skimmed = files.trial ? null : recent(text, () => skim(text));
    if (!skimmed) return parseHcl(source, wanted, withTree);
    const onMistake = (line: number): void => {
      files.noteMistake(source, line);
    };
    const blocks = skimmed.blocks.filter(({ type, labels }) => wanted(type, labels));
    return parseHclOnDemand(source, { ...skimmed, blocks }, { isUrgent: isJudged, onMistake }, withTree);
  });
}
