import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { withoutLoneReturns } from '../../../model/text.js';
import { asText, listOf } from '../convert.js';
import { invalid, undecided } from '../interruptions.js';
import { Mapping, plain, Sequence, sortedMembers, toNumber, Unknown, type Evaluated } from '../value.js';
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

/** Parsed JSON or YAML as a value. */
export function fromData(data: unknown): Evaluated {
  if (typeof data === 'string') return data.normalize();
  if (typeof data === 'number') return toNumber(String(data)) ?? new Unknown('a number of over 15 digits');
  if (typeof data === 'boolean' || data === null || data instanceof Unknown) return data;
  if (Array.isArray(data)) return new Sequence(data.map(fromData));
  const entries = data instanceof Map ? [...(data as Map<unknown, unknown>)] : Object.entries(data as object);
  return new Mapping(new Map(entries.map(([key, member]) => [asText(fromData(key)), fromData(member)])));
}

/** What an unquoted scalar means to Terraform, whose YAML is neither 1.1 nor 1.2. */
function readPlainScalar(text: string): Evaluated {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return true;
  if (/^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return false;
  if (/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(text)) return text;
  if (/^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$/.test(text)) return `${text}T00:00:00Z`;
  const number = /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) ? toNumber(text) : undefined;
  const mayBeConverted = /^[-+.\d][\w.+-]*$|^\d{4}-\d+-\d+/.test(text);
  return (
    number ??
    (mayBeConverted ? new Unknown('quotes around a YAML value that looks like a number or a date') : text)
  );
}

/** Evaluation is synchronous, and few configurations need this package. */
export function yamlPackage(): typeof Yaml {
  return createRequire(import.meta.url)('yaml') as typeof Yaml;
}

/** A document whose scalars have the values that Terraform gives them. `undefined` if those are not known. */
export function parseYaml(text: string): Yaml.Document | undefined {
  const { parseDocument, visit } = yamlPackage();
  const document = parseDocument(withoutLoneReturns(text), {
    schema: 'failsafe',
    merge: true,
    logLevel: 'silent',
  });
  const tags: string[] = [];
  visit(document, {
    Node: (_, { tag }) => void (tag && tags.push(tag)),
    Scalar(_, node) {
      if (node.tag) tags.push(node.tag);
      if (node.type === 'PLAIN' && typeof node.value === 'string') node.value = readPlainScalar(node.value);
    },
  });
  const doubts = document.errors.length + document.warnings.length + tags.length;
  return doubts === 0 && document.contents ? document : undefined;
}

function decodeYaml(text: string): Evaluated {
  const document = parseYaml(text) ?? undecided();
  try {
    return fromData(document.toJS({ mapAsMap: true }));
  } catch {
    // Such as aliases that multiply, or that lead nowhere.
    return undecided();
  }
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
    // A field may be quoted, as a cron expression with commas must be. Only one with a line break is not read.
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
  jsondecode: onText((text) => {
    try {
      return fromData(JSON.parse(text));
    } catch (error) {
      if (error instanceof SyntaxError) invalid();
      throw error;
    }
  }),
  jsonencode: toJson,
  md5: digest('md5', 'hex'),
  sha1: digest('sha1', 'hex'),
  sha256: digest('sha256', 'hex'),
  sha512: digest('sha512', 'hex'),
  urlencode: onText((text) =>
    new URLSearchParams({ '': text }).toString().slice(1).replaceAll('*', '%2A').replaceAll('%7E', '~'),
  ),
  yamldecode(value) {
    this.budget.spend(YAML_STEPS * asText(value).length);
    return decodeYaml(asText(value));
  },
};
