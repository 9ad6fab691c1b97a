import type { core, ZodType } from 'zod';
import { SchedfixError, type ErrorCode } from './errors.js';
import { slipIn } from './slips.js';
import { count } from './text.js';

/** One of the versioned JSON files that schedfix writes and later reads back. */
export interface DocumentSpec<T> {
  /** What messages call the file: its path. */
  readonly name: string;
  /** The value of its `format` key, such as `schedfix-plan`. */
  readonly format: string;
  /** The latest version that `schema` reads. */
  readonly version: number;
  readonly code: ErrorCode;
  readonly schema: ZodType<T>;
  /** A sentence on how to replace a file that cannot be used. */
  readonly remedy?: string;
  /** For a file that people may have to mend: the line of the value at `path`, or of the syntax error. */
  readonly lineOf?: (text: string, path: readonly PropertyKey[]) => number;
}

export const INSTANT_FORM = 'It must be a time in UTC, such as 2031-01-20T08:00:00Z';

/** A place in a document, as `entries[0].steps`. */
export function formatPath(path: readonly PropertyKey[]): string {
  return path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    .join('')
    .replace(/^\./, '');
}

/** No message quotes a value from `text`: the file named by mistake may be a state, full of secrets. */
export function parseDocument<T>(text: string, spec: DocumentSpec<T>): T {
  const { name, code } = spec;
  const noun = nounOf(spec.format);
  const remedy = spec.remedy ?? 'Check the path, or restore the file as schedfix wrote it.';
  const refusal = (cause: string, path: readonly PropertyKey[] = [], why = ''): SchedfixError => {
    const line =
      spec.lineOf && text.trim() && !cause.includes(' at line ') ? ` at line ${spec.lineOf(text, path)}` : '';
    return new SchedfixError(code, `${name} ${cause}${line}. ${why}${remedy}`);
  };

  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch (error) {
    throw refusal(whyNotJson(text, error));
  }

  const { format, version } = Object(document) as { format?: unknown; version?: unknown };
  if (format !== spec.format) {
    const isOurs = typeof format === 'string' && /^schedfix-[a-z]+$/.test(format);
    throw refusal(isOurs ? `is a ${nounOf(format)}, not a ${noun}` : `is not a ${noun}`);
  }
  if (typeof version === 'number' && version > spec.version) {
    throw new SchedfixError(
      code,
      `${name} is a version ${version} ${noun}, and this release reads up to version ${spec.version}. ` +
        'To use it, upgrade schedfix.',
    );
  }

  const parsed = spec.schema.safeParse(document, { error: troubleOf });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.flatMap(withinUnion);
  const [first = '', ...rest] = issues.map(({ path, message }) =>
    path.length === 0 ? message : `${formatPath(path)}: ${message}`,
  );
  const more = rest.length === 0 ? '' : `; ${count(rest.length, 'more problem')}`;
  throw refusal(
    `is not a valid ${noun} (${first}${more})`,
    issues[0]?.path,
    'It has been edited or damaged. ',
  );
}

const TYPE_WORDS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

/** Stands in for the validator's own message, wherever a schema gives none. */
function troubleOf(issue: core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'It is missing';
  if (issue.code === 'unrecognized_keys') return `It has the unknown key ${JSON.stringify(issue.keys[0])}`;
  const type = issue.code === 'invalid_type' && TYPE_WORDS[issue.expected];
  return type ? `It must be ${type}` : 'It has a value that schedfix never writes there';
}

/** For an object that fits no alternative of a union, the issues of the alternative that it comes nearest to. */
function withinUnion(issue: core.$ZodIssue): core.$ZodIssue[] {
  const [nearest] =
    issue.code === 'invalid_union' ? issue.errors.toSorted((a, b) => a.length - b.length) : [];
  if (!nearest?.[0]?.path.length) return [issue];
  return nearest.flatMap((inner) => withinUnion({ ...inner, path: [...issue.path, ...inner.path] }));
}

function nounOf(format: string): string {
  return format.replace('-', ' ');
}

/** Why a file is not JSON, worded to follow the file's name: "is empty". `error` is what `JSON.parse` threw. */
export function whyNotJson(text: string, error: unknown): string {
  if (text.trim() === '') return 'is empty';
  for (const [index, line] of text.split('\n').entries()) {
    const slip = slipIn(line);
    if (slip) return `${slip.trouble} at line ${index + 1}`;
  }

  // The parser's own message quotes the text, so only its position is kept.
  const offset = / at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(String(error))?.[1];
  if (offset === undefined) return 'is not valid JSON';
  return `is not valid JSON at line ${text.slice(0, Number(offset)).split('\n').length}`;
}

/** Spells a document as its file holds it. */
export function formatDocument(document: object): string {
  return `${JSON.stringify(document, null, 2)}\n`;
}
