import { parseHclOnDemand, type ParserRequest } from './hcl-on-demand.js';
import { parseHcl } from './hcl.js';
import { parseJsonConfiguration, parseJsonValues } from './json.js';
import { loadParser, type WithTree } from './parser.js';
import { skim } from './skim.js';
import { loneReturnIn, type BlockFilter, type Body, type Parsed, type Source } from './tree.js';

/** Reads a file in either syntax. Without a `demand`, every expression is parsed at once. */
export function parseSource(
  source: Source,
  wanted: BlockFilter,
  withTree: WithTree,
  demand?: ParserRequest,
): Parsed {
  if (source.file.endsWith('.tfvars.json')) return parseJsonValues(source);
  if (source.file.endsWith('.json')) return parseJsonConfiguration(source, wanted, withTree);
  const skimmed = demand && skim(source.text);
  if (!skimmed) return parseHcl(source, wanted, withTree);
  const blocks = skimmed.blocks.filter(({ type, labels }) => wanted(type, labels));
  return parseHclOnDemand(source, { ...skimmed, blocks }, demand, withTree);
}

/** Parses an HCL file. Gives `null` if its blocks are broken, as by a missing brace. A mistake within an expression only leaves that value unknown. */
export async function readBody(source: Source): Promise<Body | null> {
  const withTree = await loadParser();
  try {
    const parsed = parseSource(source, () => true, withTree, { isUrgent: () => false });
    if ('errorLine' in parsed) return null;
    // Where lines end with CR alone, a comment at the top swallows the whole file.
    return parsed.arguments.length + parsed.blocks.length === 0 && loneReturnIn(source) >= 0 ? null : parsed;
  } catch (error) {
    // The file is nested deeper than the stack allows.
    if (error instanceof RangeError) return null;
    throw error;
  }
}
