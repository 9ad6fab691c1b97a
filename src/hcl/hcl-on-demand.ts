// Parses expressions lazily. Parsing is most of the cost of a scan, and a schedule depends on few expressions.
import { cached } from '../model/collections.js';
import { endWithComment, parseHcl } from './hcl.js';
import type { WithTree } from './parser.js';
import type { SkimmedArgument, SkimmedBlock, SkimmedBody } from './skim.js';
import {
  OPAQUE,
  type Argument,
  type BlockFilter,
  type Expression,
  type Parsed,
  type Section,
  type Source,
} from './tree.js';

export interface ParserRequest {
  /** The top-level blocks to parse at once. A syntax error in such a block makes the whole file unusable. */
  readonly isUrgent: BlockFilter;
  /** Called for a syntax error in any other expression, when it is used. The expression is then unknown. */
  readonly onMistake?: (line: number) => void;
}

/** An expression, or the line of the mistake in it. */
type ExpressionOrErrorLine = Expression | number;

/** Files with equal text share one skim result, and so share the parsed expressions too. */
const outcomes = new WeakMap<SkimmedArgument, ExpressionOrErrorLine>();

export function parseHclOnDemand(
  source: Source,
  skimmed: SkimmedBody,
  { isUrgent, onMistake }: ParserRequest,
  withTree: WithTree,
): Parsed {
  const { file, text } = source;
  const parse = (part: SkimmedArgument): ExpressionOrErrorLine =>
    cached(outcomes, part, () => parseArgument(source, part, withTree));

  const expressionOf = (part: SkimmedArgument): Expression => {
    const outcome = parse(part);
    if (typeof outcome !== 'number') return outcome;
    onMistake?.(outcome);
    return OPAQUE;
  };

  const toArgument = (part: SkimmedArgument): Argument => ({
    name: part.name,
    start: part.start,
    position: { file, line: part.line },
    get expression() {
      return expressionOf(part);
    },
  });

  const toSection = (part: SkimmedBlock): Section => {
    let members: Argument[] | undefined;
    let blocks: Section[] | undefined;
    return {
      type: part.type,
      labels: part.labels,
      position: { file, line: part.line },
      start: part.start,
      end: endWithComment(text, part.end),
      get arguments() {
        return (members ??= part.arguments.map(toArgument));
      },
      get blocks() {
        return (blocks ??= part.blocks.map(toSection));
      },
    };
  };

  const errorLine = skimmed.blocks
    .filter(({ type, labels }) => isUrgent(type, labels))
    .flatMap(allArguments)
    .map(parse)
    .find((outcome) => typeof outcome === 'number');
  if (errorLine !== undefined) return { errorLine };
  return { arguments: skimmed.arguments.map(toArgument), blocks: skimmed.blocks.map(toSection) };
}

function allArguments(body: SkimmedBody): SkimmedArgument[] {
  return [...body.arguments, ...body.blocks.flatMap(allArguments)];
}

function parseArgument(source: Source, part: SkimmedArgument, withTree: WithTree): ExpressionOrErrorLine {
  try {
    const parsed = parseHcl(source, () => true, withTree, part);
    if ('errorLine' in parsed) return parsed.errorLine;
    const [only, other] = [...parsed.arguments, ...parsed.blocks];
    return only && 'expression' in only && !other ? only.expression : part.line;
  } catch (error) {
    // The expression is nested deeper than the stack allows.
    if (error instanceof RangeError) return part.line;
    throw error;
  }
}
