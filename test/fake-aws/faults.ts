import { AwsError, permissionsOf, type Call } from './call.js';

interface Filter extends Partial<Pick<Call, 'service' | 'operation' | 'iamAction' | 'account' | 'region'>> {
  when?: (call: Call) => boolean;
  /** Begin at this matching call, counted from 1 and from now. */
  nth?: number;
  /** How many calls to affect: by default one with `nth`, else all. */
  times?: number;
}

/** A string names an operation or an IAM action. */
export type Match = Filter | string;

type Refusal =
  | 'throttle'
  | 'deny'
  | 'expired-token'
  | 'invalid-token'
  | 'server-error'
  | 'conflict'
  | { code: string; message?: string; status?: number };
export type Fault =
  Refusal | { body: string; status?: number } | 'drop' | 'hang' | 'drop-after' | 'hang-after';
export type Hook = (call: Call) => unknown;

const FILTERED = ['service', 'operation', 'account', 'region'] as const;

export function filterOf(match: Match): Filter {
  return typeof match === 'string' ? { [match.includes(':') ? 'iamAction' : 'operation']: match } : match;
}

/** Things that wait for certain calls. */
export class Triggers<T> {
  readonly #entries = new Set<{ filter: Filter; value: T; seen: number }>();

  /** Returns the function that removes it again. */
  add(match: Match, value: T): () => void {
    const entry = { filter: filterOf(match), value, seen: 0 };
    this.#entries.add(entry);
    return () => void this.#entries.delete(entry);
  }

  clear(): void {
    this.#entries.clear();
  }

  /** Counts the call, and gives what it sets off. */
  fire(call: Call): T[] {
    return [...this.#entries].flatMap((entry) => {
      const { iamAction, when, nth, times = nth === undefined ? Infinity : 1 } = entry.filter;
      if (FILTERED.some((field) => (entry.filter[field] ?? call[field]) !== call[field])) return [];
      if (iamAction && !permissionsOf(call).includes(iamAction)) return [];
      if (when && !when(call)) return [];
      const position = ++entry.seen - (nth ?? 1);
      return position >= 0 && position < times ? [entry.value] : [];
    });
  }
}

type Codes = Record<Exclude<Extract<Refusal, string>, 'conflict'>, [code: string, status: number]>;

const QUERY_CODES: Codes = {
  throttle: ['Throttling', 400],
  deny: ['AccessDenied', 403],
  'expired-token': ['ExpiredToken', 403],
  'invalid-token': ['InvalidClientTokenId', 403],
  'server-error': ['InternalFailure', 500],
};
const JSON_CODES: Codes = {
  throttle: ['ThrottlingException', 400],
  deny: ['AccessDeniedException', 400],
  'expired-token': ['ExpiredTokenException', 400],
  'invalid-token': ['UnrecognizedClientException', 400],
  'server-error': ['InternalServiceException', 500],
};
const CODES: Record<string, Codes> = {
  'application-autoscaling': JSON_CODES,
  ecs: { ...JSON_CODES, 'server-error': ['ServerException', 500] },
  dynamodb: { ...JSON_CODES, 'server-error': ['InternalServerError', 500] },
  events: { ...JSON_CODES, 'server-error': ['InternalException', 500] },
  scheduler: {
    throttle: ['ThrottlingException', 429],
    deny: ['AccessDeniedException', 403],
    'expired-token': ['ExpiredTokenException', 403],
    'invalid-token': ['UnrecognizedClientException', 403],
    'server-error': ['InternalServerException', 500],
  },
  s3: {
    throttle: ['SlowDown', 503],
    deny: ['AccessDenied', 403],
    'expired-token': ['ExpiredToken', 400],
    'invalid-token': ['InvalidAccessKeyId', 403],
    'server-error': ['InternalError', 500],
  },
};

/** The error with which the call's own service reports this fault. A denial names `action`. */
export function refusalOf(fault: Refusal, call: Call, action = call.iamAction): AwsError {
  if (typeof fault === 'object') return new AwsError(fault.code, fault.message ?? fault.code, fault.status);
  if (fault === 'conflict')
    return new AwsError('ConditionalRequestConflict', 'A conflicting operation occurred.', 409);
  const [code, status] = (CODES[call.service] ?? QUERY_CODES)[fault];
  const resource = call.alsoNeeds?.[action];
  const denied = resource ? `${action} on resource: ${resource}` : action;
  const messages = {
    throttle: 'Rate exceeded',
    deny: `User: ${call.caller} is not authorized to perform: ${denied} because no identity-based policy allows the ${action} action`,
    'expired-token': 'The security token included in the request is expired',
    'invalid-token': 'The security token included in the request is invalid.',
    'server-error': 'An internal error has occurred.',
  };
  return new AwsError(code, messages[fault], status);
}
