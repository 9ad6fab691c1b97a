import type { ActionKind, Kind, Named, ResourceOf, Values } from './resource.js';
import type { AppliedChange } from './applied.js';
import type { ActionValues, Instant, LiveParentValues } from './values.js';

/** `unknown` is "not compared": AWS was not asked, did not answer, or the recording does not say. */
export type Live<V> =
  | { readonly status: 'found'; readonly values: V }
  | { readonly status: 'missing' }
  | { readonly status: 'unknown' };

export interface FailedRun {
  readonly at: Instant;
  readonly reason: string;
}

export type Neighbour = Named<ActionKind> & { readonly values: ActionValues };

/** What AWS said about one resource. */
export interface Observation<K extends Kind> {
  readonly live: Live<Values<K>>;
  readonly parent: Live<LiveParentValues>;
  /** All live actions that are known to resize the same thing, by `memberKey`. */
  readonly neighbours?: ReadonlyMap<string, Neighbour>;
  /** When `live` was read. `null` for a recording of unknown age. */
  readonly readAt: Instant | null;
  /** When AWS created the action, where it says so. */
  readonly createdAt?: Instant | undefined;
  /** Set when the action's latest run in the scaling history failed. */
  readonly failedRun?: FailedRun;
  /** The resource has no ARN and nobody named its account, so `place.account` is a guess. */
  readonly accountAssumed?: boolean;
}

export interface SubjectOf<K extends Kind> extends ResourceOf<K>, Observation<K> {
  /** The state that it came from. */
  readonly source: string;
  /** What the runs in the data folder wrote to this resource, the latest first. */
  readonly written?: readonly AppliedChange[];
  /** No state was read for the resource's root module, so `stored: null` does not mean that it was never applied. */
  readonly isStateless?: true;
}

/** A resource with everything that is known about it: what a rule judges. */
export type Subject<K extends Kind = Kind> = { [P in K]: SubjectOf<P> }[K];

/** A scheduled action of any kind. */
export type Action = Subject<ActionKind>;

export function liveValues<V>(live: Live<V>): V | null {
  return live.status === 'found' ? live.values : null;
}
