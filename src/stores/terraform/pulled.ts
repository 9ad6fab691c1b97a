// The text that `state pull` prints.
import { isDeepStrictEqual } from 'node:util';
import { compareText } from '../../model/text.js';
import { fieldsOf, parseFields, type Fields } from '../json.js';

function sorted(list: readonly unknown[]): unknown[] {
  return list
    .map((item) => ({ item, text: JSON.stringify(item) }))
    .sort((left, right) => compareText(left.text, right.text))
    .map(({ item }) => item);
}

/** Terraform prints `check_results`, the last key, in a new order each time. A plan needs the same bytes. */
export function withStableChecks(state: Buffer): Buffer {
  const start = state.lastIndexOf('"check_results":');
  if (start === -1) return state;
  const tail = state.toString('utf8', start);
  const rest = parseFields(`{${tail}`);
  if (!Array.isArray(rest.check_results) || Object.keys(rest).length > 1) return state;

  const checks = rest.check_results
    .map(fieldsOf)
    .map((check) => (Array.isArray(check.objects) ? { ...check, objects: sorted(check.objects) } : check));
  const text = JSON.stringify({ check_results: sorted(checks) }, null, tail.trimEnd().includes('\n') ? 2 : 0);
  return Buffer.concat([state.subarray(0, start), Buffer.from(`${text.slice(1).trimStart()}\n`)]);
}

/** Whether two states differ in no more than the tool changes on a push: layout, serial and its own version. */
export function sameContent(left: Buffer, right: Buffer): boolean {
  const content = (state: Buffer): Fields => ({
    ...parseFields(withStableChecks(state).toString()),
    serial: null,
    terraform_version: null,
  });
  return left.equals(right) || isDeepStrictEqual(content(left), content(right));
}

/** The format and the writer that the first bytes of a state name, in words. */
export function versionsOf(head: Buffer): string | undefined {
  const [, format, tool] =
    /^\s*\{\s*"version":\s*(\d+),\s*"terraform_version":\s*"([\w.+-]+)"/.exec(
      head.toString('utf8', 0, 200),
    ) ?? [];
  return format && tool && `version ${tool} (format ${format})`;
}
