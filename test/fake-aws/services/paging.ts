import { AwsError } from '../call.js';
import type { Behaviour } from '../options.js';

export function pageLength(asked: number, { pageSize, shortPages }: Behaviour): number {
  return Math.ceil(Math.min(asked, pageSize) / (shortPages ? 2 : 1));
}

export function page<T>(
  all: readonly T[],
  token: string | undefined,
  asked: number,
  behaviour: Behaviour,
): { items: T[]; NextToken?: string } {
  if (!token && behaviour.shortPages) return { items: [], NextToken: 'from-0' };
  const start = token ? Number(/^from-(\d+)$/.exec(token)?.[1]) : 0;
  if (Number.isNaN(start)) throw new AwsError('InvalidNextToken', `The token '${token}' is invalid.`);
  const end = start + pageLength(asked, behaviour);
  const afterLast = behaviour.endlessPages ? 'from-0' : undefined;
  return { items: all.slice(start, end), NextToken: end < all.length ? `from-${end}` : afterLast };
}

/** An absent or empty filter lets everything through. */
export function among(filter: readonly string[] | undefined, value: string): boolean {
  return !filter?.length || filter.includes(value);
}
