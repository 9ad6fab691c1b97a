import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { Document, Tags, YAMLError } from 'yaml';
import type { z } from 'zod';
import { formatPath } from '../model/document.js';
import { messageOf, SchedfixError, type ErrorCode } from '../model/errors.js';
import { slipIn } from '../model/slips.js';
import { count, printable, withoutLoneReturns } from '../model/text.js';

type Issue = z.core.$ZodIssue;

const QUOTE_STAR = 'Put a value that starts with * in quotes.';

/** The keys whose values are read as numbers. Digits under any other key stay text. */
const NUMERIC = /^(version|(min|max)Size|desiredCapacity|minAtLeast|maxAtMost)$/;

/** A no-break space in an indent or after a key. It changes the nesting, so the error shows on another line. */
const NO_BREAK_IN_LAYOUT = /^[ -]*([\w'"-]+:)?\u00a0/m;

export interface YamlFormat<T> {
  /** The latest version that `schema` reads. */
  readonly version: number;
  readonly code: ErrorCode;
  readonly schema: z.ZodType<T>;
}

/** Reads a YAML file that people write, and names the line of a mistake. `name` is what messages call the file. */
export function parseYaml<T>(content: string, name: string, format: YamlFormat<T>): T {
  const text = withoutLoneReturns(content);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    schema: 'core',
    customTags: withoutNumbers,
    merge: true,
    lineCounter,
    prettyErrors: false,
    logLevel: 'error',
  });
  const refusal = (offset: number, message: string): SchedfixError => {
    const stray = text.search(NO_BREAK_IN_LAYOUT);
    const { line } = lineCounter.linePos(stray < 0 ? offset : stray);
    const slip = slipIn(text.split('\n')[line - 1]);
    const cause = slip ? `this line ${slip.trouble}. ${slip.remedy}` : message;
    return new SchedfixError(format.code, printable(`${name}:${line}: ${cause}`));
  };

  const [syntaxError] = document.errors;
  if (syntaxError) throw refusal(syntaxError.pos[0], describeSyntax(syntaxError, text));
  visit(document, {
    Pair(_key, { key, value }) {
      const isNumeric = isScalar(key) && NUMERIC.test(String(key.value));
      if (isNumeric && isScalar(value) && /^-?\d*\.?\d+$/.test(String(value.value)))
        value.value = Number(value.value);
    },
    Alias(_key, alias) {
      if (!alias.resolve(document))
        throw refusal(alias.range?.[0] ?? 0, `this alias has no anchor. ${QUOTE_STAR}`);
    },
  });

  const version = Number(document.get('version'));
  if (version > format.version) {
    throw refusal(
      offsetOf(document, ['version']),
      `this file is version ${version}, and this release reads version ${format.version}. To use it, upgrade schedfix.`,
    );
  }

  let data: unknown;
  try {
    data = document.toJS() ?? {};
  } catch (error) {
    throw refusal(0, `its aliases cannot be expanded: ${messageOf(error)}.`);
  }

  const parsed = format.schema.safeParse(data, { reportInput: true });
  if (parsed.success) return parsed.data;

  const issues = parsed.error.issues.flatMap(withinUnion);
  // A mistyped key also makes the right one missing, and the typo is the better thing to hear of.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!issue) throw parsed.error;
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const more = issues.length > 1 ? ` (${count(issues.length, 'problem')} in all)` : '';
  throw refusal(offsetOf(document, path), describeIssue(issue) + more);
}

/** Digits stay text as they were typed, so that an account id keeps its leading zeros. */
function withoutNumbers(tags: Tags): Tags {
  return tags.filter((tag) => typeof tag === 'string' || !/:(int|float)$/.test(tag.tag));
}

function describeSyntax({ code, message, pos }: YAMLError, text: string): string {
  if (code === 'MULTIPLE_DOCS') return 'a second YAML document starts here. Remove the "---" line.';
  if (code === 'DUPLICATE_KEY') return 'this key appears twice. Merge the two, or remove one.';
  if (code === 'TAB_AS_INDENT') return 'YAML does not allow tabs as indentation. Use spaces.';
  if (code === 'BAD_ALIAS' && text[pos[0]] === '*') return `this alias has no name. ${QUOTE_STAR}`;
  return `not valid YAML: ${message}. Check the indentation, and quote values that hold ": " or brackets.`;
}

/** For a failed union, the issues of the alternative whose type matches the value: that is the one which the author meant. */
function withinUnion(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const meant = issue.errors.find((issues) => issues.some(({ path }) => path.length > 0));
  return (
    meant?.flatMap((inner) => withinUnion({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue]
  );
}

function describeIssue({ path, message, input }: Issue): string {
  const subject = formatPath(path) || 'the file';
  return input === undefined ? `${subject} is missing. It ${message}` : `${subject} ${message}`;
}

/** Where the key at `path` stands, or else the nearest thing around it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start) && start.range) offset = start.range[0];
  }
  return offset;
}
