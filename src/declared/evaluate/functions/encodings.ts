import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { asText, listOf } from '../convert.js';
import { invalid, undecided } from '../interruptions.js';
import { Mapping, plain, Sequence, sortedMembers, toNumber, Unknown, type Evaluated } from '../value.js';
import { readYaml, valueOfYaml } from '../yaml.js';
import { onText, type Functions, type Implementation } from './define.js';

/** What reading one character of YAML costs the budget. */
const YAML_STEPS = 10;

export function toJson(value: Evaluated): string {
  const bare = plain(value);
  if (bare instanceof Sequence) return `[${bare.items.map(toJson).join()}]`;
  if (bare instanceof Mapping)
    return `{${sortedMembers(bare)
      .map(([key, member]) => `${toJson(key)}:${toJson(member)}`)
      .join()}}`;
  if (typeof bare !== 'string') return bare === null ? 'null' : asText(bare);
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(bare).replace(/[<>&\u2028\u2029]/g, escape);
}

/** Parsed JSON as a value. */
export function fromData(data: unknown): Evaluated {
  if (typeof data === 'string') return data.normalize();
  if (typeof data === 'number') return toNumber(String(data)) ?? new Unknown('a number of over 15 digits');
  if (typeof data === 'boolean' || data === null || data instanceof Unknown) return data;
  if (Array.isArray(data)) return new Sequence(data.map(fromData));
  return new Mapping(
    new Map(Object.entries(data as object).map(([key, member]) => [key.normalize(), fromData(member)])),
  );
}

function digest(algorithm: string, encoding: 'hex' | 'base64'): Implementation {
  return onText((text) => hash(algorithm, text, encoding));
}

export const ENCODING_FUNCTIONS: Functions = {
  base64decode: onText((text) => {
    const bytes = Buffer.from(text, 'base64');
    return bytes.toString('base64') === text && isUtf8(bytes) ? bytes.toString() : undecided();
  }),
  base64encode: onText((text) => Buffer.from(text).toString('base64')),
  base64sha256: digest('sha256', 'base64'),
  base64sha512: digest('sha512', 'base64'),
  csvdecode: onText((text) => {
    // A field may be quoted, as a cron expression with commas must be. A field with a line break is not supported.
    const fieldsOf = (line: string): string[] => {
      const fields = [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^",]*)),/gy)];
      if (fields.map(([whole]) => whole).join('') !== `${line},`) undecided();
      return fields.map(([, quoted, bare = '']) => quoted?.replaceAll('""', '"') ?? bare);
    };
    const [names = invalid(), ...rows] = text.split(/\r?\n/).filter(Boolean).map(fieldsOf);
    if (new Set(names).size < names.length || rows.some(({ length }) => length !== names.length)) invalid();
    return listOf(
      rows.map((row) => new Mapping(new Map(names.map((name, index) => [name, row[index] ?? ''])))),
    );
  }),
  jsondecode(value) {
    const text = asText(value);
    try {
      return fromData(JSON.parse(text));
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      const offset = Number(/position (\d+)/.exec(error.message)?.[1] ?? 0);
      this.onUndecoded?.(text, text.slice(0, offset).split('\n').length, 'is not valid JSON');
      return invalid();
    }
  },
  jsonencode: toJson,
  md5: digest('md5', 'hex'),
  sha1: digest('sha1', 'hex'),
  sha256: digest('sha256', 'hex'),
  sha512: digest('sha512', 'hex'),
  urlencode: onText((text) =>
    new URLSearchParams({ '': text }).toString().slice(1).replaceAll('*', '%2A').replaceAll('%7E', '~'),
  ),
  yamldecode(value) {
    const text = asText(value);
    this.budget.spend(YAML_STEPS * text.length);
    const document = readYaml({ file: '', text });
    if (document.type === 'opaque')
      this.onUndecoded?.(
        text,
        document.at?.line ?? 1,
        'is empty, or has a syntax error, a tag or a repeated key',
      );
    return valueOfYaml(document);
  },
};
